#pragma once

#include "compiler/ir/edit.h"

/* Makes a function take the item values that it reads as further parameters, and its callers read them. */
void pass_item_values(LLVMValueRef function);
