/* Private variables that stay in memory, for many work-items at once. */
#pragma once

#include "compiler/ir/stack.h"

struct array variables_of(LLVMValueRef function);

/* Replaces the alloca `variable` by copy number `index` of `count` copies, which lie at `copies` and take
 * variable_bytes() each. The builder must be in the entry block, ahead of all uses.
 *
 * With `interleave` the copies share out their memory element by element where nothing could tell, so that
 * work-items which use the same element use adjacent addresses. */
void replicate_variable(LLVMValueRef variable, LLVMValueRef copies, unsigned count, LLVMValueRef index,
                        bool interleave);
