#pragma once

#include "compiler/ir/cfg.h"

/* A loop that is written for a GPU often steps through a buffer by the size of the whole grid. The processor does not
 * foresee such steps, so this asks for the memory of a later turn. */
void prefetch_long_steps(const struct cfg *cfg);
