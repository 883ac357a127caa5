/* The math functions that come from glibc's vector library, libmvec, and not from libclc.
 *
 * Until the end they are calls of placeholders, which take vectors of any length. A single value goes to the vector
 * function too, so that a result does not depend on which version of a region computed it. */
#pragma once

#include "compiler/ir/edit.h"

/* Turns the declarations of those functions into placeholders, before libclc is linked. */
void claim_math_functions(LLVMModuleRef module);

bool is_math_call(LLVMValueRef value);
LLVMValueRef math_function_for(LLVMValueRef placeholder, LLVMTypeRef type);

/* Turns pow(x, 2) and its like into products. */
void multiply_small_powers(void);

void lower_math_calls(void);
