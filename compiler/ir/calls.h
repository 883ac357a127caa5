#pragma once

#include <llvm-c/Core.h>

/* Casts the pointers of each call that has them in other address spaces than its function. SPIR-V's calls do, and so do
 * those with an event_t, which is a private pointer for the device libraries and a generic one for newer clangs. */
void cast_pointers_of_calls(LLVMModuleRef module);
