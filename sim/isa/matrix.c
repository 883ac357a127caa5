/* gfx11's products of 16 by 16 matrices, D = A B + C. In each 16 lanes, lane n holds row n of A and column n of B. The
 * rows of C and D are dealt out in turn to those groups of lanes, and then to the next register. EXEC plays no part. */
#include <string.h>

#include "sim/isa/decode.h"
#include "sim/isa/float_math.h"
#include "sim/isa/wave.h"

#define SIDE 16
#define BFLOAT_SHIFT 16

enum {
	MATRIX_A,
	MATRIX_B,
	MATRIX_C,
};

enum element {
	ELEMENT_INT4,
	ELEMENT_INT8,
	ELEMENT_INT32,
	ELEMENT_HALF,
	ELEMENT_BFLOAT,
	ELEMENT_FLOAT,
};

static const unsigned element_bits[] = { 4, 8, 32, 16, 16, 32 };

static const struct matrix_op {
	const char *name;
	enum element factor, sum;
} matrix_ops[] = {
	{ "v_wmma_f32_16x16x16_f16", ELEMENT_HALF, ELEMENT_FLOAT },
	{ "v_wmma_f32_16x16x16_bf16", ELEMENT_BFLOAT, ELEMENT_FLOAT },
	{ "v_wmma_f16_16x16x16_f16", ELEMENT_HALF, ELEMENT_HALF },
	{ "v_wmma_bf16_16x16x16_bf16", ELEMENT_BFLOAT, ELEMENT_BFLOAT },
	{ "v_wmma_i32_16x16x16_iu8", ELEMENT_INT8, ELEMENT_INT32 },
	{ "v_wmma_i32_16x16x16_iu4", ELEMENT_INT4, ELEMENT_INT32 },
};

/* A double holds each kind of element exactly, and every sum of integers. */
static double value_of(uint32_t bits, enum element element, bool is_signed)
{
	if (element == ELEMENT_HALF)
		return as_half((uint16_t)bits);
	if (element >= ELEMENT_BFLOAT)
		return as_float(element == ELEMENT_BFLOAT ? bits << BFLOAT_SHIFT : bits);
	unsigned width = element_bits[element];
	return is_signed ? (double)signed_bit_field(bits, 0, width) : (double)bit_field(bits, 0, width);
}

static uint32_t bits_of(double value, enum element element, bool clamps)
{
	if (element == ELEMENT_INT32)
		return (uint32_t)(clamps ? clamped((int64_t)value, INT32_MIN, INT32_MAX) : (int64_t)value);
	if (element == ELEMENT_HALF)
		return half_bits(value);
	uint32_t bits = float_bits((float)value);
	if (element == ELEMENT_FLOAT)
		return bits;
	uint32_t to_nearest_even = isnan(value) ? 0 : INT16_MAX + (bits >> BFLOAT_SHIFT & 1);
	return (bits + to_nearest_even) >> BFLOAT_SHIFT;
}

static uint32_t dword_of(const struct wave *wave, const struct operand *operand, unsigned dword, unsigned lane)
{
	return operand->kind == OPERAND_VECTOR ? wave->vgprs[operand->index + dword][lane]
	                                       : (uint32_t)operand->constant;
}

/* neg_lo says that integers are signed. Of floats it negates those in low halves, and neg_hi the others. */
static void read_factor(const struct wave *wave, const struct instruction *instruction, unsigned source,
                        double values[ISA_MAX_LANES][SIDE])
{
	const struct matrix_details *details = &instruction->matrix;
	enum element element = details->op->factor;
	for (unsigned k = 0; k < SIDE; k++) {
		unsigned bit = k * element_bits[element];
		bool negates = element >= ELEMENT_HALF && (k % 2 ? details->neg_hi : details->neg_lo)[source];
		for (unsigned lane = 0; lane < wave->lanes; lane++) {
			uint32_t bits = dword_of(wave, &instruction->sources[source], bit / 32, lane) >> bit % 32;
			double value = value_of(bits, element, details->neg_lo[source]);
			values[lane][k] = negates ? -value : value;
		}
	}
}

/* For a float, neg_hi takes the absolute value and neg_lo negates. */
static double read_addend(const struct wave *wave, const struct instruction *instruction, unsigned dword, unsigned lane)
{
	const struct matrix_details *details = &instruction->matrix;
	const struct operand *addend = &instruction->sources[MATRIX_C];
	unsigned shift = addend->kind == OPERAND_VECTOR ? details->sum_shift : 0;
	double value = value_of(dword_of(wave, addend, dword, lane) >> shift, details->op->sum, true);
	if (details->op->sum == ELEMENT_INT32)
		return value;
	value = details->neg_hi[MATRIX_C] ? fabs(value) : value;
	return details->neg_lo[MATRIX_C] ? -value : value;
}

static void multiply(struct wave *wave, const struct instruction *instruction)
{
	const struct matrix_details *details = &instruction->matrix;
	double rows[ISA_MAX_LANES][SIDE], columns[ISA_MAX_LANES][SIDE];
	read_factor(wave, instruction, MATRIX_A, rows);
	read_factor(wave, instruction, MATRIX_B, columns);
	unsigned groups = wave->lanes / SIDE;
	for (unsigned dword = 0; dword < SIDE / groups; dword++) {
		for (unsigned lane = 0; lane < wave->lanes; lane++) {
			const double *row_values = rows[lane - lane % SIDE + dword * groups + lane / SIDE];
			double sum = read_addend(wave, instruction, dword, lane);
			for (unsigned k = 0; k < SIDE; k++)
				sum += row_values[k] * columns[lane][k];
			uint32_t *result = &wave->vgprs[instruction->result.index + dword][lane];
			*result = with_bit_field(*result, details->sum_shift, element_bits[details->op->sum],
			                         bits_of(sum, details->op->sum, details->clamps));
		}
	}
}

static bool is_run_of(const struct operand *operand, unsigned dwords)
{
	return operand->kind == OPERAND_VECTOR && operand->dwords == dwords;
}

static void decode_matrix_op(struct decoder *decoder, const struct matrix_op *op)
{
	struct instruction *instruction = decoder->instruction;
	struct matrix_details *details = &instruction->matrix;
	const enum type types[] = { TYPE_U32, TYPE_U32, op->sum == ELEMENT_HALF ? TYPE_F16 : TYPE_F32 };
	decode_operands(decoder, TYPE_U32, types, ARRAY_SIZE(types));
	instruction->execute = multiply;
	details->op = op;
	details->clamps = op->sum == ELEMENT_INT32 && take_flag(&decoder->syntax, "clamp");
	take_list(&decoder->syntax, "neg_lo", details->neg_lo, ARRAY_SIZE(details->neg_lo));
	take_list(&decoder->syntax, "neg_hi", details->neg_hi, ARRAY_SIZE(details->neg_hi));
	uint8_t high[ARRAY_SIZE(types)] = { 0 };
	take_list(&decoder->syntax, "op_sel", high, ARRAY_SIZE(high));
	take_modifier(&decoder->syntax, "op_sel_hi");
	details->sum_shift = element_bits[op->sum] == 16 && high[MATRIX_C] ? 16 : 0;

	struct operand *sources = instruction->sources;
	if (op->sum == ELEMENT_BFLOAT && sources[MATRIX_C].constant > UINT16_MAX)
		sources[MATRIX_C].constant >>= BFLOAT_SHIFT; /* it was read as a float */
	unsigned factor_dwords = SIDE * element_bits[op->factor] / 32, sum_dwords = SIDE * SIDE / decoder->lanes;
	if (!is_run_of(&sources[MATRIX_A], factor_dwords) || !is_run_of(&sources[MATRIX_B], factor_dwords) ||
	    !is_run_of(&instruction->result, sum_dwords) ||
	    !(sources[MATRIX_C].kind == OPERAND_CONSTANT || is_run_of(&sources[MATRIX_C], sum_dwords)))
		decoder_refuse(decoder, "such operands");
}

bool decode_matrix(struct decoder *decoder)
{
	for (size_t i = 0; i < ARRAY_SIZE(matrix_ops); i++) {
		if (!strcmp(decoder->syntax.mnemonic, matrix_ops[i].name)) {
			decode_matrix_op(decoder, &matrix_ops[i]);
			return true;
		}
	}
	return false;
}
