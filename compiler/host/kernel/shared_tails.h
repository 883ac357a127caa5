#pragma once

#include "compiler/ir/edit.h"

/* Adds barriers before code that would otherwise be copied into several regions. The work-item function must have been
 * through CFG_PASSES. */
void cut_off_shared_tails(LLVMValueRef function);
