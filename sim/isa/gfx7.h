/* LLVM assembles gfx7 but does not disassemble it. gfx10 went back to nearly the same opcodes, so an instruction is
 * turned into its gfx10 likeness, LLVM prints that, and the differences are put back into the text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The chip whose wave64 disassembler prints the likenesses. */
#define GFX7_LIKENESS_CHIP "gfx1010"

struct gfx7_likeness {
	uint32_t code[3];
	int extra_bytes;       /* by which it is longer than the original */
	const char *from, *to; /* a part of the text that is replaced, if any */
	bool drops_operand;    /* its last */
	char added_operand[16];
};

enum gfx7_verdict {
	GFX7_TRANSLATED,
	GFX7_LEFT_OUT, /* graphics, images, and opcodes that no compiler uses or that do not exist */
	GFX7_ILLEGAL,
};

enum gfx7_verdict gfx7_translate(const uint32_t code[2], struct gfx7_likeness *likeness);

/* Makes gfx7's text of what LLVM has printed for the likeness. False if it names a register that is left out. */
bool gfx7_respell(const struct gfx7_likeness *likeness, char *text, size_t capacity);
