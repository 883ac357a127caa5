/* Tells gdb and lldb of the host code objects that are loaded, through gdb's interface for JIT compilers. */
#pragma once

#include "util/macros.h"

struct debug_entry;

/* `file` is a checked code object whose image is at `base`. NULL, and no harm done, if memory is short. */
struct debug_entry *debugger_announce(const void *file, size_t file_bytes, uint64_t base);
void debugger_withdraw(struct debug_entry *entry);
