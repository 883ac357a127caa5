/* Objects and libraries that a Tandem with an older LLVM made. LLVM reads their bitcode; this does the rest. */
#pragma once

#include <llvm-c/Core.h>

/* Before any bitcode is read. */
void accept_older_bitcode(void);

/* Gives overloaded functions the symbols of the newest clang. The GPU's device libraries need this too. */
void modernize_symbols(LLVMModuleRef module);

/* In a whole program, serves the calls of a kernel that was compiled to be called in another way. */
void connect_kernel_calls(LLVMModuleRef module);
