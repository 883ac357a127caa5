#pragma once

#include "compiler/host/kernel/divergence.h"

/* The kernel's arguments that only scale the index of a work-item, as `increment` does in x[offset + id * increment].
 * They are mostly 1, and the lanes' addresses are then adjacent. Each item is a parameter of `function`. */
struct array find_increments(const struct divergence *divergence, LLVMValueRef function);
