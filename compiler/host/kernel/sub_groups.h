/* Sub-groups: HOST_SUB_GROUP_SIZE work-items with neighbouring linear ids, however the kernel is built.
 *
 * The built-in functions (kernels/host/lanes.cl) leave three kinds of call to the compiler:
 *
 *   gather(value, other)  a vector with the value of each active lane, and `other` for the rest
 *   ballot(predicate)     a bit for each active lane in which the predicate holds
 *   pick(vector, index)   an element of a vector that all active lanes share, at the index modulo its length
 *
 * A pick is a call so that LLVM leaves the arithmetic before it beside its gather, where it is done once for all lanes.
 *
 * A region with such calls runs in lockstep, as vector code with a lane for each work-item of a sub-group
 * (vector/lockstep.h). Where that cannot be, the whole kernel runs in rounds (rounds.h). */
#pragma once

#include "compiler/host/kernel/kernel.h"
#include "kernels/abi/host_kernel.h"

#define LANES_PREFIX "__tandem_lanes_"
#define LANES_GATHER LANES_PREFIX "gather"
#define LANES_BALLOT LANES_PREFIX "ballot"
#define LANES_PICK LANES_PREFIX "pick"

bool program_has_sub_groups(void);
bool works_across_lanes(LLVMValueRef function);

/* Makes the sizes of sub-groups constants. Returns whether it found any. */
bool assume_whole_sub_group(LLVMValueRef function);

/* In the work-item function, or the copy of it, that is being built. */
LLVMValueRef current_item(enum item_value value);
LLVMValueRef build_items_in_group(void);

/* Before the work-item function is simplified: finds out whether it calls any sub-group function. */
void kernel_find_sub_groups(struct kernel *kernel);
/* After that, if it does. Gives each loop one entry, and says why it needs rounds if that is plain already. */
bool kernel_plan_sub_groups(struct kernel *kernel, bool lets_sub_groups_wait);
