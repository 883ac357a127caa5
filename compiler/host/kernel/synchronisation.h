/* Where work-items may learn of each other, or of the host, with no barrier between. */
#pragma once

#include "compiler/ir/edit.h"

/* Whether an instruction, which may be in a loop, could be part of a wait for another work-item. */
bool may_wait(LLVMValueRef instruction, bool in_loop);

/* The set of the loads that may follow an atomic or volatile read before the next barrier. A work-item may hold a lock
 * there, so without any race each may find another value at the same address. */
const struct map *find_synchronised_loads(LLVMValueRef function);
