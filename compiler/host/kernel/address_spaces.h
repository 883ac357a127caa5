/* Which memory a pointer leads to. To x86 all address spaces are one, so LLVM does not know by itself. */
#pragma once

#include "compiler/ir/edit.h"

/* All that `pointer` may come from by offsets, casts and choices. With `while_generic`, the search ends at the first
 * pointers that name their address space. */
struct array pointer_origins(LLVMValueRef pointer, bool while_generic);
LLVMValueRef parameter_behind(LLVMValueRef pointer); /* NULL unless that is its only origin */
bool is_restricted(LLVMValueRef parameter);

bool is_in_buffer(LLVMValueRef pointer); /* for sure */
/* Whether two pointers of a region are sure to lead to different memory, by their address spaces or by `restrict`. */
bool are_apart(LLVMValueRef a, LLVMValueRef b);
/* Tells LLVM that local memory is no buffer, so that a sum in one can stay in a register while a loop reads the other.
 */
void separate_address_spaces(LLVMValueRef function);
