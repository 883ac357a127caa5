/* The address of a variable in local memory is a constant to LLVM, and so is what is computed from it. */
#pragma once

#include "compiler/ir/edit.h"

/* Whether `value` is such a variable, or a constant made from one. */
bool refers_to_local_variable(LLVMValueRef value);

/* Builds an instruction that gives the address of `variable`. */
typedef LLVMValueRef address_builder(LLVMValueRef variable, void *context);

/* Replaces those constants in `function` by instructions at its start. */
void expand_local_constants(LLVMValueRef function, address_builder *build_address, void *context);
