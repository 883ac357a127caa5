/* What the GPU has no memory for. Each check says why in the build log, and returns false. */
#pragma once

#include <stdbool.h>

/* LLVM refuses what is merely too large, but counts in 32 bits. Before the optimiser, which does too, and after it. */
bool check_variable_sizes(void);

/* A work-item's private memory is set aside before the launch, so its need must be known. After the optimiser, which
 * turns some recursion into loops. */
bool check_stacks_are_bounded(void);
