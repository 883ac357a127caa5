#pragma once

#include <llvm-c/Core.h>

/* LLVM 22's InstCombine folds a select into the masked load that feeds it by making a new load where the select is,
 * even below a store to the same memory. This puts a freeze behind each masked load and gather, which costs no
 * instruction, and which no fold sees through. To be called after whatever makes them, before InstCombine. */
void pin_masked_loads(LLVMValueRef function);
