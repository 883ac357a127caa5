#include "sim/isa/malformed.h"

#include "sim/isa/integer_math.h"

enum {
	SOURCE_SDWA = 0xf9,
	SOURCE_LITERAL = 0xff,
	RESERVED_SELECTOR = 7,
	RESERVED_FILL = 3,
};

/* The top bits of the first dword: seven for the comparisons, else six. */
enum {
	ENCODING_VOPC = 0x3e,
	ENCODING_VOP3 = 0x34,
	ENCODING_MUBUF = 0x38,
	ENCODING_MTBUF = 0x3a,
};

static bool has_reserved_sdwa_selector(const uint32_t code[2])
{
	if (bit_field(code[0], 31, 1) || bit_field(code[0], 0, 9) != SOURCE_SDWA)
		return false;
	if (bit_field(code[1], 16, 3) == RESERVED_SELECTOR || bit_field(code[1], 24, 3) == RESERVED_SELECTOR)
		return true;
	return bit_field(code[0], 25, 7) != ENCODING_VOPC &&
	       (bit_field(code[1], 8, 3) == RESERVED_SELECTOR || bit_field(code[1], 11, 2) == RESERVED_FILL);
}

/* Up to gfx9, no literal may follow a 64-bit encoding. */
static bool has_literal_after_two_dwords(const uint32_t code[2])
{
	uint64_t encoding = bit_field(code[0], 26, 6);
	if (encoding == ENCODING_MUBUF || encoding == ENCODING_MTBUF)
		return bit_field(code[1], 24, 8) == SOURCE_LITERAL;
	for (unsigned source = 0; encoding == ENCODING_VOP3 && source < 3; source++)
		if (bit_field(code[1], source * 9, 9) == SOURCE_LITERAL)
			return true;
	return false;
}

bool is_malformed(enum family family, const uint32_t code[2])
{
	if (family == GFX7)
		return false; /* gfx7.c passes none of them on */
	return has_reserved_sdwa_selector(code) || (family <= GFX9 && has_literal_after_two_dwords(code));
}
