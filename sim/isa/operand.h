#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_VGPRS 256

/* Places in a wave's scalar file, after the general registers. */
enum scalar_register {
	GENERAL_SGPRS = 106,
	REG_VCC = GENERAL_SGPRS,
	REG_TTMP = REG_VCC + 2,
	REG_M0 = REG_TTMP + 16,
	REG_SCC,
	REG_EXEC,
	REG_FLAT_SCRATCH = REG_EXEC + 2,
	REG_XNACK_MASK = REG_FLAT_SCRATCH + 2,
	REG_SHARED_BASE = REG_XNACK_MASK + 2,
	REG_SHARED_LIMIT = REG_SHARED_BASE + 2,
	REG_PRIVATE_BASE = REG_SHARED_LIMIT + 2,
	REG_PRIVATE_LIMIT = REG_PRIVATE_BASE + 2,
	REG_DISCARD = REG_PRIVATE_LIMIT + 2, /* takes what is written to `null` */
	SCALAR_REGISTERS = REG_DISCARD + 2,
};

/* How an instruction reads or writes an operand. */
enum type {
	TYPE_NONE,
	TYPE_U16,
	TYPE_I16,
	TYPE_F16,
	TYPE_H16, /* the bits of a half, whatever the denormal mode */
	TYPE_U32,
	TYPE_I32,
	TYPE_F32,
	TYPE_H32, /* the bits of two halves */
	TYPE_U64,
	TYPE_I64,
	TYPE_F64,
	TYPE_MASK, /* a bit for each lane */
};

static inline unsigned type_bits(enum type type)
{
	if (type >= TYPE_U64)
		return type == TYPE_MASK ? 32 : 64;
	return type >= TYPE_U32 ? 32 : 16;
}

static inline bool type_is_float(enum type type)
{
	return type == TYPE_F16 || type == TYPE_F32 || type == TYPE_F64;
}

enum operand_kind {
	OPERAND_CONSTANT, /* an absent operand is the constant 0 */
	OPERAND_SCALAR,
	OPERAND_VECTOR,
};

/* A byte or word of a register. With no bits it is the whole register. */
struct field {
	uint8_t shift, bits;
	bool sign_extends;
};

#define LOW_WORD ((struct field){ .shift = 0, .bits = 16 })
#define HIGH_WORD ((struct field){ .shift = 16, .bits = 16 })

struct operand {
	enum operand_kind kind;
	enum type type;
	uint16_t index, dwords;
	struct field field;
	uint8_t crossed_words;     /* of a pair: bit 0 puts the high word low, bit 1 the low word high */
	bool widens;               /* a half that the instruction takes as a float */
	uint32_t cleared, flipped; /* sign bits in the top dword, for |x| and -x */
	uint64_t constant;
};

static inline uint32_t sign_bit(enum type type)
{
	return type_bits(type) == 16 ? UINT32_C(1) << 15 : UINT32_C(1) << 31;
}

static inline bool operand_has_modifier(const struct operand *operand)
{
	return operand->field.bits || operand->crossed_words || operand->cleared || operand->flipped;
}

/* A mask takes `mask_dwords` registers. False for text that is not understood. */
bool operand_parse(struct operand *operand, const char *text, enum type type, unsigned mask_dwords);
