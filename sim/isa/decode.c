#include "sim/isa/decode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/isa/integer_math.h"
#include "sim/isa/trap.h"
#include "sim/isa/vector.h"
#include "sim/isa/wave.h"

struct rename {
	const char *from, *to;
};

/* The tables know each operation by one name, mostly that of gfx9. These parts of a mnemonic are replaced in turn. */
static const struct rename renames[] = {
	/* The encoding shows in the operands and modifiers. */
	{ "_e32", "" },
	{ "_e64", "" },
	{ "_sdwa", "" },
	{ "_dpp", "" },
	{ "v_dual_", "v_" },
	/* So does where the addend of a multiply-add comes from. */
	{ "_fmaak_", "_fma_" },
	{ "_fmamk_", "_fma_" },
	{ "_fmac_", "_fma_" },
	{ "_madak_", "_mad_" },
	{ "_madmk_", "_mad_" },
	{ "_mac_", "_mad_" },
	{ "_dot2c_", "_dot2_" },
	{ "_dot2acc_", "_dot2_" },
	{ "_dot4c_", "_dot4_" },
	/* gfx10 */
	{ "v_mul_lo_i32", "v_mul_lo_u32" },
	{ "_nc_", "_" },
	{ "_add_co_ci_", "_addc_co_" },
	{ "_sub_co_ci_", "_subb_co_" },
	{ "_subrev_co_ci_", "_subbrev_co_" },
	/* gfx11 */
	{ "_and_not0_", "_andn1_" },
	{ "_and_not1_", "_andn2_" },
	{ "_or_not0_", "_orn1_" },
	{ "_or_not1_", "_orn2_" },
	{ "s_ctz_", "s_ff1_" },
	{ "s_clz_i32_u", "s_flbit_i32_b" },
	{ "s_cls_", "s_flbit_" },
	{ "v_ctz_i32_", "v_ffbl_" },
	{ "v_clz_i32_", "v_ffbh_" },
	{ "v_cls_", "v_ffbh_" },
	{ "_dx9_zero_", "_legacy_" },
	{ "_cvt_floor_", "_cvt_flr_" },
	{ "_cvt_nearest_", "_cvt_rpi_" },
	{ "_cvt_pk_rtz_", "_cvt_pkrtz_" },
	{ "_cvt_pk_norm_", "_cvt_pknorm_" },
};

static const struct rename gfx7_renames[] = {
	{ "v_add_i32", "v_add_u32" },
	{ "v_sub_i32", "v_sub_u32" },
	{ "v_subrev_i32", "v_subrev_u32" },
	/* They differ only in an exception that is not raised. */
	{ "v_cmps", "v_cmp" },
};

/* Up to gfx8 every 32-bit addition has a carry. */
static const struct rename gfx8_renames[] = {
	{ "v_add_u32", "v_add_co_u32" },       { "v_addc_u32", "v_addc_co_u32" },
	{ "v_sub_u32", "v_sub_co_u32" },       { "v_subb_u32", "v_subb_co_u32" },
	{ "v_subrev_u32", "v_subrev_co_u32" }, { "v_subbrev_u32", "v_subbrev_co_u32" },
};

static void apply_renames(struct syntax *syntax, const struct rename *table, size_t count)
{
	for (size_t i = 0; i < count; i++)
		syntax_rename(syntax, table[i].from, table[i].to);
}

int condition_outcomes(const char *text)
{
	/* In the order of their outcome bits. Integers are never unordered. */
	static const char *const conditions[] = { "f_", "lt_",  "eq_",  "le_",  "gt_",  "lg_",  "ge_",  "o_",
		                                  "u_", "nge_", "nlg_", "ngt_", "nle_", "neq_", "nlt_", "tru_" };
	if (after_prefix(text, "ne_"))
		text = "lg_";
	else if (after_prefix(text, "t_"))
		text = "tru_";
	for (size_t i = 0; i < ARRAY_SIZE(conditions); i++)
		if (after_prefix(text, conditions[i]))
			return (int)i;
	return -1;
}

void decoder_refuse(struct decoder *decoder, const char *part)
{
	if (!decoder->refused)
		decoder->refused = part;
}

bool decoder_has_operand(const struct decoder *decoder)
{
	return decoder->syntax.operands_taken < decoder->syntax.operand_count;
}

struct operand decode_source(struct decoder *decoder, enum type type)
{
	struct operand operand;
	const char *text = take_operand(&decoder->syntax);
	if (!text || !operand_parse(&operand, text, type, decoder->lanes / 32)) {
		decoder_refuse(decoder, text ? text : "so few operands");
		return (struct operand){ .type = type };
	}
	uint32_t *needed = &decoder->instruction->vgprs_needed;
	if (operand.kind == OPERAND_VECTOR)
		*needed = MAX(*needed, (uint32_t)operand.index + operand.dwords);
	return operand;
}

struct operand decode_result(struct decoder *decoder, enum type type)
{
	struct operand operand = decode_source(decoder, type);
	if (operand.kind == OPERAND_CONSTANT) {
		operand.kind = OPERAND_SCALAR;
		operand.index = REG_DISCARD;
	}
	return operand;
}

void decode_operands(struct decoder *decoder, enum type result, const enum type *sources, unsigned source_count)
{
	struct instruction *instruction = decoder->instruction;
	if (result != TYPE_NONE)
		instruction->result = decode_result(decoder, result);
	for (unsigned i = 0; i < source_count && sources[i] != TYPE_NONE; i++)
		instruction->sources[instruction->source_count++] = decode_source(decoder, sources[i]);
}

static void execute_unsupported(struct wave *wave, const struct instruction *instruction)
{
	wave_stop(wave, ISA_WAVE_UNSUPPORTED, "%s", instruction->problem);
}

static void execute_illegal(struct wave *wave, const struct instruction *instruction)
{
	(void)instruction;
	raise_exception(wave, EXCEPTION_ILLEGAL_INSTRUCTION, "illegal instruction");
}

static bool is_illegal(const char *text)
{
	/* LLVM marks an operand that the instruction cannot have with a comment. */
	return !text || strstr(text, "/*") || after_prefix(text, "v_illegal") || after_prefix(text, "s_code_end");
}

/* Returns the part of `text` that is not modelled, or NULL. */
static const char *decode_one(struct decoder *decoder, struct instruction *instruction, char *text)
{
	decoder->instruction = instruction;
	if (after_prefix(text, "image_") || strstr(text, "_format_"))
		return "textures";
	if (!syntax_parse(&decoder->syntax, text))
		return "so many operands";
	apply_renames(&decoder->syntax, renames, ARRAY_SIZE(renames));
	if (decoder->family == GFX7)
		apply_renames(&decoder->syntax, gfx7_renames, ARRAY_SIZE(gfx7_renames));
	if (decoder->family <= GFX8)
		apply_renames(&decoder->syntax, gfx8_renames, ARRAY_SIZE(gfx8_renames));
	if (!decode_control(decoder) && !decode_scalar(decoder) && !decode_cross_lane(decoder) &&
	    !decode_gws(decoder) && !decode_matrix(decoder) && !decode_memory(decoder) && !decode_vector(decoder))
		return text;
	return decoder->refused ? decoder->refused : syntax_leftover(&decoder->syntax);
}

static const char *decode_dual(struct decoder *decoder, struct instruction *first, char *first_text, char *second_text)
{
	first->partner = calloc(1, sizeof(*first));
	if (!first->partner)
		return "dual issue without memory";
	const char *refused = decode_one(decoder, first, first_text);
	if (!refused)
		refused = decode_one(decoder, first->partner, second_text);
	first->execute = executor_for_pair(first);
	first->vgprs_needed = MAX(first->vgprs_needed, first->partner->vgprs_needed);
	return refused;
}

struct instruction *instruction_decode(enum family family, unsigned lanes, const char *text, uint32_t first_dword)
{
	static const char dual_separator[] = " :: ";
	struct instruction *instruction = calloc(1, sizeof(*instruction));
	if (!instruction)
		return NULL;
	instruction->immediate = (uint16_t)first_dword;
	if (is_illegal(text)) {
		instruction->execute = execute_illegal;
		return instruction;
	}

	struct decoder decoder = { .family = family, .lanes = lanes };
	char copy[MAX_TEXT_BYTES];
	snprintf(copy, sizeof(copy), "%s", text);
	char *separator = strstr(copy, dual_separator);
	if (separator)
		*separator = '\0';
	const char *refused = separator ? decode_dual(&decoder, instruction, copy, separator + strlen(dual_separator))
	                                : decode_one(&decoder, instruction, copy);
	if (!refused)
		return instruction;

	instruction->execute = execute_unsupported;
	instruction->vgprs_needed = 0;
	if (asprintf(&instruction->problem, "the virtual APU does not model %s, in `%s`", refused, text) >= 0)
		return instruction;
	instruction->problem = NULL;
	instruction_destroy(instruction);
	return NULL;
}

void instruction_destroy(struct instruction *instruction)
{
	free(instruction->partner);
	free(instruction->problem);
	free(instruction);
}
