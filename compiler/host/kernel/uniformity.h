#pragma once

#include "compiler/host/kernel/divergence.h"

/* Analyses a work-item function with the whole group for lanes. False if its control flow is irreducible. */
bool analyse_group(struct divergence *divergence, LLVMValueRef function, const struct map *unstable_loads);

/* Whether a region uses no id, and does nothing but compute the group's next state. */
bool only_advances_state(LLVMValueRef region);
