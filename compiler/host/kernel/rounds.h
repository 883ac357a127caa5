/* A kernel whose sub-groups run one work-item at a time, in the rounds of kernels/host/rounds.h.
 *
 * A work-item stops at each gather and ballot, at the end of each turn of a loop that has one, and in each wait. A stop
 * is cut like a barrier, but each work-item has its own next region, and they share no values. */
#pragma once

#include "compiler/host/kernel/kernel.h"

/* Before and after the kernel is split at its barriers. */
void kernel_add_stops(struct kernel *kernel);
void kernel_run_in_rounds(struct kernel *kernel);
