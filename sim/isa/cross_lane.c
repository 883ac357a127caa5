/* Vector instructions that move values between lanes, or between registers that are chosen at run time. */
#include <string.h>

#include "sim/isa/decode.h"
#include "sim/isa/dpp.h"
#include "sim/isa/wave.h"

#define HALF_WAVE_LANES 32

static uint32_t lane_value(const struct wave *wave, const struct instruction *instruction, unsigned source,
                           unsigned lane)
{
	return (uint32_t)read_lane(wave, &instruction->sources[source], lane);
}

static unsigned chosen_lane(const struct wave *wave, const struct instruction *instruction)
{
	return lane_value(wave, instruction, 1, 0) % wave->lanes;
}

static void read_first_lane(struct wave *wave, const struct instruction *instruction)
{
	uint64_t active = active_lanes(wave);
	write_scalar(wave, &instruction->result, lane_value(wave, instruction, 0, active ? lowest_one(active) : 0));
}

static void read_one_lane(struct wave *wave, const struct instruction *instruction)
{
	write_scalar(wave, &instruction->result, lane_value(wave, instruction, 0, chosen_lane(wave, instruction)));
}

static void write_one_lane(struct wave *wave, const struct instruction *instruction)
{
	wave->vgprs[instruction->result.index][chosen_lane(wave, instruction)] = lane_value(wave, instruction, 0, 0);
}

static void write_lanes(struct wave *wave, const struct instruction *instruction, const row values, uint64_t lanes)
{
	for_each_lane (lane, lanes)
		wave->vgprs[instruction->result.index][lane] = values[lane];
}

static void gather(struct wave *wave, const struct instruction *instruction, unsigned source, struct dpp *pattern)
{
	row in, out;
	for (unsigned lane = 0; lane < wave->lanes; lane++)
		in[lane] = lane_value(wave, instruction, source, lane);
	pattern->written_lanes = wave->all_lanes;
	write_lanes(wave, instruction, out, dpp_gather(pattern, in, active_lanes(wave), out));
}

static void permute_rows(struct wave *wave, const struct instruction *instruction, unsigned other_row)
{
	uint64_t places = join_dwords(lane_value(wave, instruction, 1, 0), lane_value(wave, instruction, 2, 0));
	struct dpp pattern = instruction->vector.dpp;
	for (unsigned lane = 0; lane < wave->lanes; lane++)
		pattern.source_lanes[lane] =
		        ((lane & -ROW_LANES) ^ other_row) + bit_field(places, lane % ROW_LANES * 4, 4);
	gather(wave, instruction, 0, &pattern);
}

static void permute_within_rows(struct wave *wave, const struct instruction *instruction)
{
	permute_rows(wave, instruction, 0);
}

static void permute_across_rows(struct wave *wave, const struct instruction *instruction)
{
	permute_rows(wave, instruction, ROW_LANES);
}

static void swap_wave_halves(struct wave *wave, const struct instruction *instruction)
{
	if (wave->lanes == HALF_WAVE_LANES)
		return;
	struct dpp pattern = { .reads_inactive = true };
	for (unsigned lane = 0; lane < wave->lanes; lane++)
		pattern.source_lanes[lane] = lane ^ HALF_WAVE_LANES;
	gather(wave, instruction, 0, &pattern);
}

/* The lane that a byte address names. From gfx10 on it is within the same half of a wave64. */
static unsigned addressed_lane(const struct wave *wave, const struct instruction *instruction, unsigned lane)
{
	unsigned span = wave->group->family >= GFX10 ? HALF_WAVE_LANES : wave->lanes;
	uint32_t address = lane_value(wave, instruction, 0, lane) + instruction->immediate;
	return lane - lane % span + address / sizeof(uint32_t) % span;
}

static void permute_backward(struct wave *wave, const struct instruction *instruction)
{
	struct dpp pattern = { .missing_is_zero = true };
	for_each_lane (lane, active_lanes(wave))
		pattern.source_lanes[lane] = addressed_lane(wave, instruction, lane);
	gather(wave, instruction, 1, &pattern);
}

static void permute_forward(struct wave *wave, const struct instruction *instruction)
{
	row out = { 0 };
	for_each_lane (lane, active_lanes(wave))
		out[addressed_lane(wave, instruction, lane)] = lane_value(wave, instruction, 1, lane);
	write_lanes(wave, instruction, out, active_lanes(wave));
}

enum {
	SWIZZLE_QUADS = 0x8000,
	SWIZZLE_ROTATE_OR_FFT = 0xc000,
};

static unsigned swizzled_lane(uint32_t control, unsigned lane)
{
	if (control & SWIZZLE_QUADS)
		return lane - lane % 4 + bit_field(control, lane % 4 * 2, 2);
	unsigned kept = bit_field(control, 0, 5) | HALF_WAVE_LANES;
	unsigned set = bit_field(control, 5, 5);
	unsigned flipped = bit_field(control, 10, 5);
	return ((lane & kept) | set) ^ flipped;
}

static void swizzle(struct wave *wave, const struct instruction *instruction)
{
	struct dpp pattern = { .missing_is_zero = true };
	for (unsigned lane = 0; lane < wave->lanes; lane++)
		pattern.source_lanes[lane] = swizzled_lane(instruction->immediate, lane);
	gather(wave, instruction, 0, &pattern);
}

static void swap_registers(struct wave *wave, const struct instruction *instruction)
{
	const struct operand *first = &instruction->result;
	const struct operand *second = &instruction->sources[0];
	unsigned bits = type_bits(first->type);
	for_each_lane (lane, active_lanes(wave)) {
		uint32_t *a = &wave->vgprs[first->index][lane];
		uint32_t *b = &wave->vgprs[second->index][lane];
		uint32_t from_a = *a >> first->field.shift;
		*a = with_bit_field(*a, first->field.shift, bits, *b >> second->field.shift);
		*b = with_bit_field(*b, second->field.shift, bits, from_a);
	}
}

static void move_relative(struct wave *wave, const struct instruction *instruction, uint32_t source_offset,
                          uint32_t result_offset)
{
	struct operand source = instruction->sources[0];
	uint64_t result = (uint64_t)instruction->result.index + result_offset;
	if (!active_lanes(wave) || !wave_check_vgprs(wave, result + 1))
		return;
	if (source.kind == OPERAND_VECTOR) {
		if (!wave_check_vgprs(wave, (uint64_t)source.index + source_offset + 1))
			return;
		source.index += source_offset;
	}
	for_each_lane (lane, active_lanes(wave))
		wave->vgprs[result][lane] = (uint32_t)read_lane(wave, &source, lane);
}

static void move_from_relative(struct wave *wave, const struct instruction *instruction)
{
	move_relative(wave, instruction, wave->sgprs[REG_M0], 0);
}

static void move_to_relative(struct wave *wave, const struct instruction *instruction)
{
	move_relative(wave, instruction, 0, wave->sgprs[REG_M0]);
}

static void move_both_relative(struct wave *wave, const struct instruction *instruction)
{
	move_relative(wave, instruction, wave->sgprs[REG_M0], wave->sgprs[REG_M0]);
}

static const struct cross_lane_op {
	const char *name;
	execute_fn *execute;
	enum operand_kind result_kind;
	enum type type;
	unsigned source_count;
} cross_lane_ops[] = {
	{ "v_readfirstlane_b32", read_first_lane, OPERAND_SCALAR, TYPE_U32, 1 },
	{ "v_readlane_b32", read_one_lane, OPERAND_SCALAR, TYPE_U32, 2 },
	{ "v_writelane_b32", write_one_lane, OPERAND_VECTOR, TYPE_U32, 2 },
	{ "v_permlane16_b32", permute_within_rows, OPERAND_VECTOR, TYPE_U32, 3 },
	{ "v_permlanex16_b32", permute_across_rows, OPERAND_VECTOR, TYPE_U32, 3 },
	{ "v_permlane64_b32", swap_wave_halves, OPERAND_VECTOR, TYPE_U32, 1 },
	{ "ds_bpermute_b32", permute_backward, OPERAND_VECTOR, TYPE_U32, 2 },
	{ "ds_permute_b32", permute_forward, OPERAND_VECTOR, TYPE_U32, 2 },
	{ "ds_swizzle_b32", swizzle, OPERAND_VECTOR, TYPE_U32, 1 },
	{ "v_swap_b32", swap_registers, OPERAND_VECTOR, TYPE_U32, 1 },
	{ "v_swap_b16", swap_registers, OPERAND_VECTOR, TYPE_U16, 1 },
	{ "v_movrels_b32", move_from_relative, OPERAND_VECTOR, TYPE_U32, 1 },
	{ "v_movreld_b32", move_to_relative, OPERAND_VECTOR, TYPE_U32, 1 },
	{ "v_movrelsd_b32", move_both_relative, OPERAND_VECTOR, TYPE_U32, 1 },
};

static void decode_cross_lane_op(struct decoder *decoder, const struct cross_lane_op *op)
{
	struct instruction *instruction = decoder->instruction;
	const enum type sources[] = { op->type, op->type, op->type };
	instruction->execute = op->execute;
	decode_operands(decoder, op->type, sources, op->source_count);
	if (instruction->result.kind != op->result_kind ||
	    (op->execute == swap_registers && instruction->sources[0].kind != OPERAND_VECTOR))
		decoder_refuse(decoder, "such operands");

	if (after_prefix(op->name, "ds_"))
		take_modifier(&decoder->syntax, "offset"); /* it is the immediate */
	if (op->execute == swizzle && instruction->immediate >= SWIZZLE_ROTATE_OR_FFT)
		decoder_refuse(decoder, "the rotate and FFT modes");
	if (op->execute == permute_within_rows || op->execute == permute_across_rows) {
		uint8_t flags[2] = { 0 };
		take_list(&decoder->syntax, "op_sel", flags, ARRAY_SIZE(flags));
		instruction->vector.dpp = (struct dpp){ .reads_inactive = flags[0], .missing_is_zero = flags[1] };
	}
}

bool decode_cross_lane(struct decoder *decoder)
{
	for (size_t i = 0; i < ARRAY_SIZE(cross_lane_ops); i++) {
		if (!strcmp(decoder->syntax.mnemonic, cross_lane_ops[i].name)) {
			decode_cross_lane_op(decoder, &cross_lane_ops[i]);
			return true;
		}
	}
	return false;
}
