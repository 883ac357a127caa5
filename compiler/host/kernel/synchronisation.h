/* Where work-items may learn of each other, or of the host, with no barrier between. */
#pragma once

#include "compiler/ir/edit.h"

/* Whether an instruction, which may be in a loop, could be part of a wait for another work-item. */
bool may_wait(LLVMValueRef instruction, bool in_loop);
