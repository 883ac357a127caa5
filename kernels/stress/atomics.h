/* What an atomic operation must do, and how host and kernel keep account of theirs.
 *
 * If every operation on a word is atomic, each reads what exactly one other wrote. So over all of them, the sum of
 * fingerprint(written) - fingerprint(read) comes to fingerprint(last) - fingerprint(first). A lost update, a torn value
 * or a wrong result upsets that. */
#pragma once

#include "kernels/stress/shared.h"

enum operation {
	OPERATION_ADD,
	OPERATION_SUB,
	OPERATION_AND,
	OPERATION_OR,
	OPERATION_XOR,
	OPERATION_MIN,
	OPERATION_MAX,
	OPERATION_EXCHANGE,
	OPERATION_SWAP_STRONG,
	OPERATION_SWAP_WEAK,
	OPERATION_COUNT,
};

/* A value of a narrower type is widened as that type would be. */
static inline tandem_ulong outcome(enum operation operation, bool is_signed, tandem_ulong old, tandem_ulong operand)
{
	bool is_less = is_signed ? (long)operand < (long)old : operand < old;
	switch (operation) {
	case OPERATION_ADD:
		return old + operand;
	case OPERATION_SUB:
		return old - operand;
	case OPERATION_AND:
		return old & operand;
	case OPERATION_OR:
		return old | operand;
	case OPERATION_XOR:
		return old ^ operand;
	case OPERATION_MIN:
		return is_less ? operand : old;
	case OPERATION_MAX:
		return is_less ? old : operand;
	default:
		return operand;
	}
}

static inline tandem_uint fingerprint(tandem_ulong value)
{
	return scramble(scramble(value >> 32) + value);
}

/* Every other step is an exchange, or `and`, `or`, `min` and `max` would soon stop changing the word. */
static inline enum operation operation_at(enum operation tested, tandem_uint step)
{
	return step % 2 ? OPERATION_EXCHANGE : tested;
}

static inline tandem_ulong next_operand(tandem_ulong operand)
{
	return operand << 32 | scramble(operand);
}
