/* A kernel whose sub-groups run one work-item at a time, in the rounds of kernels/host/rounds.h.
 *
 * A work-item stops at each gather and ballot, at the end of each turn of a loop that has one, and in each wait. A stop
 * is cut like a barrier, but each work-item has its own next region, and they share no values. */
#pragma once

#include "compiler/host/kernel/kernel.h"

/* Builds a stop at which the work-item gives a 64-bit word. Returns the address of its sub-group's gathering. */
typedef LLVMValueRef stop_builder(uint32_t number, LLVMValueRef word);

/* For a kernel that kernel_plan_sub_groups() has seen. */
void add_stops(LLVMValueRef item_function, stop_builder *build_stop, bool pauses_in_waits);

/* Before and after the kernel is split at its barriers. */
void kernel_add_stops(struct kernel *kernel);
void kernel_run_in_rounds(struct kernel *kernel);
