/* Which loads give every work-item of a group the same value, if they have the same address.
 *
 * That a kernel is free of races is not enough. The optimiser turns `id == 0 ? cell[0] : 0` into a load that all
 * work-items make and one uses. Work-item 0 may then write the cell, and those that run after it load the new value.
 * So a load is stable only if nothing between the same two barriers can change its memory. */
#pragma once

#include "compiler/ir/edit.h"

/* The set of the other loads of a work-item function, which still has its barriers. */
const struct map *find_unstable_loads(LLVMValueRef function);
