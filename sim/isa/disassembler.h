/* LLVM's AMDGPU disassembler, loaded on first use and hidden from the rest of the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct disassembler;

/* On failure returns NULL and writes a sentence to `why`. */
struct disassembler *disassembler_create(const char *chip, bool wave32, char *why, size_t why_capacity);
void disassembler_destroy(struct disassembler *disassembler);

/* Returns the size of the instruction in bytes, or 0 if there is none. One of gfx7 that is left out comes
 * as `.long` and its first dword. */
size_t disassemble(struct disassembler *disassembler, const void *code, size_t code_bytes, char *text,
                   size_t text_capacity);
