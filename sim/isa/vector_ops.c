/* Turns each line of vector_ops.def into a loop over lanes and an entry of the decoder's table. */
#include "sim/isa/vector_ops.h"

#include <string.h>

#include "sim/isa/c_types.h"
#include "sim/isa/float_math.h"
#include "sim/isa/integer_math.h"
#include "util/macros.h"

enum {
	FIRST_SIGNED = 1,
	SECOND_SIGNED = 2,
	BOTH_SIGNED = FIRST_SIGNED | SECOND_SIGNED,
};

/* Selectors 0 to 7 pick a byte, the next four the sign of a word, then come zero and all ones. */
static uint32_t permuted_bytes(uint64_t bytes, uint32_t selectors)
{
	enum {
		FIRST_SIGN = 8,
		ZERO = 12
	};
	uint32_t result = 0;
	for (unsigned shift = 0; shift < 32; shift += 8) {
		uint8_t selector = selectors >> shift;
		uint8_t byte = selector == ZERO ? 0 : UINT8_MAX;
		if (selector < FIRST_SIGN)
			byte = bytes >> selector * 8;
		else if (selector < ZERO)
			byte = signed_bit_field((int64_t)bytes, (selector - FIRST_SIGN) * 16 + 15, 1);
		result |= (uint32_t)byte << shift;
	}
	return result;
}

static uint32_t averaged_bytes(uint32_t a, uint32_t b, uint32_t round_up)
{
	uint32_t result = 0;
	for (unsigned shift = 0; shift < 32; shift += 8)
		result |= (bit_field(a, shift, 8) + bit_field(b, shift, 8) + bit_field(round_up, shift, 1)) / 2
		          << shift;
	return result;
}

static uint32_t nonzero_bytes(uint32_t value)
{
	uint32_t mask = 0;
	for (unsigned shift = 0; shift < 32; shift += 8)
		if (bit_field(value, shift, 8))
			mask |= (uint32_t)UINT8_MAX << shift;
	return mask;
}

static uint32_t summed_distances(uint32_t a, uint32_t b, unsigned bits)
{
	uint32_t sum = 0;
	for (unsigned shift = 0; shift < 32; shift += bits)
		sum += distance(bit_field(a, shift, bits), bit_field(b, shift, bits));
	return sum;
}

static int64_t element(uint32_t value, unsigned shift, unsigned bits, bool is_signed)
{
	return is_signed ? signed_bit_field(value, shift, bits) : (int64_t)bit_field(value, shift, bits);
}

static int64_t dot(uint32_t a, uint32_t b, unsigned bits, uint32_t signs)
{
	int64_t sum = 0;
	for (unsigned shift = 0; shift < 32; shift += bits)
		sum += element(a, shift, bits, signs & FIRST_SIGNED) * element(b, shift, bits, signs & SECOND_SIGNED);
	return sum;
}

static double summed_half_products(uint32_t a, uint32_t b)
{
	return (double)as_half(a) * as_half(b) + (double)as_half(a >> 16) * as_half(b >> 16);
}

static float dot_halves(uint32_t a, uint32_t b, float sum)
{
	return flushed((float)(summed_half_products(a, b) + flushed(sum)));
}

static int32_t truncated(float value, double lowest, double highest)
{
	return (int32_t)saturated(value, lowest, highest);
}

static uint32_t saturated_byte(double value)
{
	return (uint32_t)saturated(value, 0, UINT8_MAX);
}

static int32_t normalised(float value, double lowest, double scale)
{
	return (int32_t)roundeven(saturated(value, lowest, 1) * scale);
}

#define LOAD_NONE(row) 0
#define LOAD_U16(row) (uint16_t)(row)[lane]
#define LOAD_I16(row) (int16_t)(row)[lane]
#define LOAD_F16(row) as_half((row)[lane])
#define LOAD_H16(row) LOAD_U16(row)
#define LOAD_U32(row) (row)[lane]
#define LOAD_I32(row) LOAD_U32(row)
#define LOAD_F32(row) as_float((row)[lane])
#define LOAD_H32(row) LOAD_U32(row)
#define LOAD_U64(row) join_dwords((row)[lane], (row)[ISA_MAX_LANES + lane])
#define LOAD_I64(row) LOAD_U64(row)
#define LOAD_F64(row) as_double(LOAD_U64(row))
#define LOAD_MASK(row) LOAD_U32(row)

static inline void store_bits(uint32_t *result, size_t lane, enum type type, uint64_t bits)
{
	result[lane] = (uint32_t)bits;
	if (type_bits(type) == 64)
		result[ISA_MAX_LANES + lane] = (uint32_t)(bits >> 32);
}

/* Declares `r` as the value of the expression, for a flag to use. */
#define STORE_BITS(type, expression, bits)                                                                             \
	DECLARE_OPERAND(type, r, expression);                                                                          \
	store_bits(result, lane, TYPE_##type, (uint64_t)(bits))
#define STORE_NONE(expression) (void)result
#define STORE_U16(expression) STORE_BITS(U16, expression, (uint16_t)r)
#define STORE_I16(expression) STORE_BITS(I16, expression, (uint16_t)r)
#define STORE_F16(expression) result[lane] = half_bits(expression)
#define STORE_U32(expression) STORE_BITS(U32, expression, r)
#define STORE_I32(expression) STORE_BITS(I32, expression, r)
#define STORE_F32(expression) STORE_BITS(F32, expression, float_bits(r))
#define STORE_U64(expression) STORE_BITS(U64, expression, r)
#define STORE_I64(expression) STORE_BITS(I64, expression, r)
#define STORE_F64(expression) STORE_BITS(F64, expression, double_bits(r))

#define OP1(name, R, A, expression) OP4(name, R, A, NONE, NONE, NONE, expression)
#define OP2(name, R, A, B, expression) OP4(name, R, A, B, NONE, NONE, expression)
#define OP3(name, R, A, B, C, expression) OP4(name, R, A, B, C, NONE, expression)
#define OP4(name, R, A, B, C, D, expression) ANY_OP(name, R, A, B, C, D, expression, false, false)
#define FLAG_OP(name, R, A, B, C, expression, flag) ANY_OP(name, R, A, B, C, NONE, expression, true, flag)

#define ANY_OP(name, R, A, B, C, D, expression, has_flags, flag)                                                       \
	VECTORISED static void name(const struct lane_rows *shared_rows)                                               \
	{                                                                                                              \
		const struct lane_rows rows = *shared_rows;                                                            \
		uint32_t *result = rows.result;                                                                        \
		for_lanes_below (lane, rows.count) {                                                                   \
			DECLARE_OPERAND(A, a, LOAD_##A(rows.sources[0]));                                              \
			DECLARE_OPERAND(B, b, LOAD_##B(rows.sources[1]));                                              \
			DECLARE_OPERAND(C, c, LOAD_##C(rows.sources[2]));                                              \
			DECLARE_OPERAND(D, d, LOAD_##D(rows.sources[3]));                                              \
			STORE_##R(expression);                                                                         \
			if (has_flags)                                                                                 \
				rows.flags[lane] = (flag) ? UINT32_MAX : 0;                                            \
		}                                                                                                      \
	}
#include "sim/isa/vector_ops.def"
#undef ANY_OP

static const struct vector_op vector_ops[] = {
#define ANY_OP(name, R, A, B, C, D, expression, has_flags, flag)                                                       \
	{ #name, name, TYPE_##R, { TYPE_##A, TYPE_##B, TYPE_##C, TYPE_##D }, has_flags },
#include "sim/isa/vector_ops.def"
};

const struct vector_op *vector_op_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(vector_ops); i++)
		if (!strcmp(vector_ops[i].name, name))
			return &vector_ops[i];
	return NULL;
}
