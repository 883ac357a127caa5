/* Naming a kernel in a report, from nothing but the code object that a loader has put in GPU memory. */
#pragma once

#include "sim/memory/memory.h"

/* Writes the symbol's name, or else the descriptor's address. */
void kernel_name_find(struct memory *memory, uint64_t descriptor, char *name, size_t capacity);
