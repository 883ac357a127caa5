/* Turns each line of scalar_ops.def into a function and an entry of the decoder's table. */
#include <stdlib.h>
#include <string.h>

#include "sim/isa/c_types.h"
#include "sim/isa/decode.h"
#include "sim/isa/wave.h"

#define OP(name, R, A, B, expression, new_scc)                                                                         \
	static void name(struct wave *wave, const struct instruction *instruction)                                     \
	{                                                                                                              \
		DECLARE_OPERAND(A, a, read_scalar(wave, &instruction->sources[0]));                                    \
		DECLARE_OPERAND(B, b, read_scalar(wave, &instruction->sources[1]));                                    \
		DECLARE_OPERAND(U32, scc, wave->sgprs[REG_SCC]);                                                       \
		DECLARE_OPERAND(R, old, read_scalar(wave, &instruction->result));                                      \
		DECLARE_OPERAND(R, r, expression);                                                                     \
		if (TYPE_##R != TYPE_NONE)                                                                             \
			write_scalar(wave, &instruction->result, (uint64_t)r);                                         \
		wave->sgprs[REG_SCC] = (new_scc);                                                                      \
	}

#define EXEC_OP(name, T, expression, kept)                                                                             \
	static void name(struct wave *wave, const struct instruction *instruction)                                     \
	{                                                                                                              \
		DECLARE_OPERAND(T, a, read_scalar(wave, &instruction->sources[0]));                                    \
		DECLARE_OPERAND(T, b, read_pair(wave, REG_EXEC));                                                      \
		DECLARE_OPERAND(T, r, expression);                                                                     \
		write_scalar(wave, &instruction->result, kept);                                                        \
		memcpy(&wave->sgprs[REG_EXEC], &r, sizeof(r));                                                         \
		wave->sgprs[REG_SCC] = r != 0;                                                                         \
	}

#include "sim/isa/scalar_ops.def"
#undef OP
#undef EXEC_OP

static const struct scalar_op {
	const char *name;
	execute_fn *execute;
	enum type result, sources[2];
} scalar_ops[] = {
#define OP(name, R, A, B, expression, new_scc) { #name, name, TYPE_##R, { TYPE_##A, TYPE_##B } },
#define EXEC_OP(name, T, expression, kept) OP(name, T, T, NONE, , )
#include "sim/isa/scalar_ops.def"
};

bool decode_scalar(struct decoder *decoder)
{
	if (!after_prefix(decoder->syntax.mnemonic, "s_"))
		return false;
	for (const struct scalar_op *op = scalar_ops; op < scalar_ops + ARRAY_SIZE(scalar_ops); op++) {
		if (!strcmp(op->name, decoder->syntax.mnemonic)) {
			decode_operands(decoder, op->result, op->sources, ARRAY_SIZE(op->sources));
			decoder->instruction->execute = op->execute;
			return true;
		}
	}
	return false;
}
