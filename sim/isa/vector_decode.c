/* Decodes the instructions of vector_ops.def, with the modifiers of all their encodings. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/isa/decode.h"
#include "sim/isa/dpp.h"
#include "sim/isa/vector.h"
#include "sim/isa/vector_ops.h"
#include "util/macros.h"

#define MAX_WRITTEN_SOURCES 3

/* What the mnemonic says beyond the operation. */
struct form {
	const struct vector_op *op;
	bool is_scalar, is_packed, is_mixed, is_dot;
	bool is_legacy; /* a 16-bit instruction of gfx9 that behaves as on gfx8 */
	bool writes_exec, clamps;
	int outcomes; /* of a comparison, else -1 */
	unsigned written_sources;
};

/* A flag for each source. In op_sel, one for the result follows. */
struct flag_list {
	uint8_t set[MAX_WRITTEN_SOURCES + 1];
	unsigned count;
};

static struct flag_list take_flag_list(struct decoder *decoder, const char *name, bool absent)
{
	struct flag_list list;
	memset(list.set, absent, sizeof(list.set));
	list.count = take_list(&decoder->syntax, name, list.set, ARRAY_SIZE(list.set));
	return list;
}

static bool ends_with(const char *text, const char *suffix)
{
	return strlen(text) >= strlen(suffix) && !strcmp(text + strlen(text) - strlen(suffix), suffix);
}

/* Leaves v_cmp_f32 of v_cmp_lt_f32. */
static int take_condition(struct syntax *syntax)
{
	const char *condition = after_prefix(syntax->mnemonic, "v_cmp_");
	int outcomes = condition ? condition_outcomes(condition) : -1;
	if (outcomes >= 0) {
		const char *type = strchr(condition, '_') + 1;
		memmove(syntax->mnemonic + (condition - syntax->mnemonic), type, strlen(type) + 1);
	}
	return outcomes;
}

static bool find_form(struct syntax *syntax, struct form *form)
{
	*form = (struct form){ .is_scalar = syntax->mnemonic[0] == 's' };
	if (form->is_scalar && !strstr(syntax->mnemonic, "_f16") && !strstr(syntax->mnemonic, "_f32"))
		return false;
	if (form->is_scalar)
		syntax->mnemonic[0] = 'v';
	form->is_packed = syntax_rename(syntax, "v_pk_", "v_");
	form->is_mixed = strstr(syntax->mnemonic, "_mix") != NULL;
	/* The dot product into a half has the modifiers of an ordinary instruction. */
	form->is_dot = after_prefix(syntax->mnemonic, "v_dot") && !after_prefix(syntax->mnemonic, "v_dot2_f16");
	form->is_legacy = ends_with(syntax->mnemonic, "16") && syntax_rename(syntax, "_legacy_", "_");
	form->writes_exec = syntax_rename(syntax, "v_cmpx_", "v_cmp_");
	form->outcomes = take_condition(syntax);
	form->op = vector_op_find(syntax->mnemonic);
	return form->op != NULL;
}

static void decode_clamp(struct decoder *decoder, struct form *form)
{
	if (!take_flag(&decoder->syntax, "clamp"))
		return;
	form->clamps = type_is_float(form->op->result);
	if (form->clamps)
		return;
	char name[MAX_MNEMONIC_BYTES + sizeof("_clamp")];
	snprintf(name, sizeof(name), "%s_clamp", form->op->name);
	const struct vector_op *saturating = vector_op_find(name);
	if (saturating)
		form->op = saturating;
	else
		decoder_refuse(decoder, "clamp");
}

static void decode_results(struct decoder *decoder, const struct form *form)
{
	struct instruction *instruction = decoder->instruction;
	struct vector_details *vector = &instruction->vector;
	if (form->op->result != TYPE_NONE) {
		instruction->result = decode_result(decoder, form->op->result);
		if (instruction->result.kind != (form->is_scalar ? OPERAND_SCALAR : OPERAND_VECTOR))
			decoder_refuse(decoder, "such a result");
	}
	vector->has_flags = form->op->has_flags;
	vector->writes_exec = form->writes_exec;
	if (form->is_scalar || (form->writes_exec && decoder->family >= GFX10))
		vector->flags = (struct operand){ .kind = OPERAND_SCALAR, .index = REG_DISCARD, .dwords = 1 };
	else if (vector->has_flags)
		vector->flags = decode_result(decoder, TYPE_MASK);

	vector->clamps = form->clamps;
	vector->output_exponent =
	        (int8_t)(take_number(&decoder->syntax, "mul", 0) / 2 - take_flag(&decoder->syntax, "div"));
	if (vector->output_exponent && !type_is_float(form->op->result))
		decoder_refuse(decoder, "an output multiplier");
}

static struct operand implied_source(const struct decoder *decoder, const struct form *form, unsigned index)
{
	enum type type = form->op->sources[index];
	if (type == TYPE_MASK)
		return (struct operand){
			.kind = OPERAND_SCALAR, .type = type, .index = REG_VCC, .dwords = decoder->lanes / 32
		};
	if (form->outcomes >= 0)
		return (struct operand){ .type = type, .dwords = 1, .constant = form->outcomes };
	if (index == MAX_WRITTEN_SOURCES)
		return (struct operand){ .type = type, .dwords = 1 };
	return decoder->instruction->result;
}

static void decode_sources(struct decoder *decoder, struct form *form)
{
	struct instruction *instruction = decoder->instruction;
	struct flag_list halves = { 0 };
	if (form->is_mixed)
		halves = take_flag_list(decoder, "op_sel_hi", false);
	for (unsigned i = 0; i < MAX_SOURCES && form->op->sources[i] != TYPE_NONE; i++) {
		struct operand *source = &instruction->sources[instruction->source_count++];
		if (!decoder_has_operand(decoder)) {
			*source = implied_source(decoder, form, i);
			continue;
		}
		form->written_sources++;
		*source = decode_source(decoder, halves.set[i] ? TYPE_F16 : form->op->sources[i]);
		if (halves.set[i]) {
			source->widens = true;
			source->field = LOW_WORD;
		}
		if (source->dwords > 2)
			decoder_refuse(decoder, "so wide a source");
	}
}

static void decode_word_selection(struct decoder *decoder, const struct form *form)
{
	struct instruction *instruction = decoder->instruction;
	struct flag_list high = take_flag_list(decoder, "op_sel", false);
	bool selects_result = !form->is_mixed && high.count > form->written_sources;
	if ((selects_result && high.set[high.count - 1]) || strstr(form->op->name, "_mixhi_")) {
		if (type_bits(instruction->result.type) == 16)
			instruction->result.field = HIGH_WORD;
		else
			decoder_refuse(decoder, "op_sel");
	}
	for (unsigned i = 0; i < MIN(instruction->source_count, MAX_WRITTEN_SOURCES); i++) {
		struct operand *source = &instruction->sources[i];
		if (i >= form->written_sources && source->kind == OPERAND_VECTOR)
			source->field = instruction->result.field;
		else if (i < form->written_sources && high.set[i] && type_bits(source->type) == 16)
			source->field = HIGH_WORD;
		else if (i < form->written_sources && high.set[i] && !form->is_mixed)
			decoder_refuse(decoder, "op_sel");
	}
}

/* gfx8 clears the other half of a 16-bit result, gfx10 keeps it, and gfx9 keeps it in the encodings that have op_sel.
 */
static bool keeps_other_word(const struct decoder *decoder, const struct form *form)
{
	if (decoder->family != GFX9)
		return decoder->family > GFX9 && !form->is_scalar;
	bool is_signed_sum = after_prefix(form->op->name, "v_add_i16") || after_prefix(form->op->name, "v_sub_i16");
	return !form->is_legacy && (decoder->instruction->source_count == 3 || is_signed_sum);
}

static void decode_result_word(struct decoder *decoder, const struct form *form)
{
	struct instruction *instruction = decoder->instruction;
	enum type type = instruction->result.type;
	if (type == TYPE_NONE || type_bits(type) != 16 || !keeps_other_word(decoder, form))
		return;
	instruction->vector.keeps_other_bits = true;
	if (!instruction->result.field.bits)
		instruction->result.field = LOW_WORD;
}

static void decode_selector(struct decoder *decoder, const char *name, struct field *field)
{
	const char *selector = take_modifier(&decoder->syntax, name);
	if (!selector)
		return;
	const char *byte = after_prefix(selector, "BYTE_");
	const char *word = after_prefix(selector, "WORD_");
	field->bits = field->shift = 0;
	if (byte || word) {
		field->bits = byte ? 8 : 16;
		field->shift = (*(byte ? byte : word) - '0') * field->bits;
	}
}

static void decode_sdwa(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	decode_selector(decoder, "src0_sel", &instruction->sources[0].field);
	decode_selector(decoder, "src1_sel", &instruction->sources[1].field);
	decode_selector(decoder, "dst_sel", &instruction->result.field);
	const char *unused = take_modifier(&decoder->syntax, "dst_unused");
	if (unused) {
		instruction->vector.keeps_other_bits = !strcmp(unused, "UNUSED_PRESERVE");
		instruction->result.field.sign_extends = !strcmp(unused, "UNUSED_SEXT");
	}
}

static void decode_dot_signs(struct decoder *decoder, const struct form *form)
{
	struct instruction *instruction = decoder->instruction;
	if (form->op->result == TYPE_F32) {
		struct flag_list low = take_flag_list(decoder, "neg_lo", false);
		struct flag_list high = take_flag_list(decoder, "neg_hi", false);
		for (unsigned i = 0; i < 2; i++)
			instruction->sources[i].flipped =
			        low.set[i] * sign_bit(TYPE_F16) | high.set[i] * sign_bit(TYPE_F32);
		instruction->sources[2].flipped = low.set[2] * sign_bit(TYPE_F32);
	} else if (strstr(form->op->name, "_iu")) {
		struct flag_list is_signed = take_flag_list(decoder, "neg_lo", false);
		instruction->sources[MAX_WRITTEN_SOURCES].constant = is_signed.set[0] | is_signed.set[1] << 1;
	}
}

static void decode_dot_words(struct decoder *decoder)
{
	struct flag_list low = take_flag_list(decoder, "op_sel", false);
	struct flag_list high = take_flag_list(decoder, "op_sel_hi", true);
	for (unsigned i = 0; i < 2; i++)
		decoder->instruction->sources[i].crossed_words = low.set[i] | !high.set[i] << 1;
}

static void decode_packed_half(struct decoder *decoder, struct instruction *half, bool is_high)
{
	struct flag_list high = take_flag_list(decoder, is_high ? "op_sel_hi" : "op_sel", is_high);
	struct flag_list negated = take_flag_list(decoder, is_high ? "neg_hi" : "neg_lo", false);
	for (unsigned i = 0; i < half->source_count; i++) {
		half->sources[i].field = high.set[i] ? HIGH_WORD : LOW_WORD;
		half->sources[i].flipped = negated.set[i] * sign_bit(TYPE_F16);
	}
	half->result.field = is_high ? HIGH_WORD : LOW_WORD;
	half->vector.keeps_other_bits = true;
}

static void decode_packed(struct decoder *decoder)
{
	struct instruction *low = decoder->instruction;
	struct instruction *high = malloc(sizeof(*high));
	if (!high) {
		decoder_refuse(decoder, "packed arithmetic without memory");
		return;
	}
	*high = *low;
	decode_packed_half(decoder, low, false);
	decode_packed_half(decoder, high, true);
	low->partner = high;
	low->execute = executor_for_pair(low);
}

static void summarise(struct instruction *instruction)
{
	struct vector_details *vector = &instruction->vector;
	uint32_t types = 1 << instruction->result.type;
	vector->is_plain =
	        !vector->has_dpp && !vector->clamps && !vector->output_exponent && !instruction->result.field.bits;
	for (unsigned i = 0; i < instruction->source_count; i++) {
		const struct operand *source = &instruction->sources[i];
		types |= 1 << source->type;
		if (operand_has_modifier(source))
			vector->is_plain = false;
	}
	vector->float_types = types & (1 << TYPE_F16 | 1 << TYPE_F32 | 1 << TYPE_F64);
}

bool decode_vector(struct decoder *decoder)
{
	struct instruction *instruction = decoder->instruction;
	struct form form;
	if (!find_form(&decoder->syntax, &form))
		return false;
	decode_clamp(decoder, &form);
	instruction->vector.compute = form.op->compute;
	instruction->execute = form.is_scalar ? execute_vector_on_scalars : execute_vector;
	decode_results(decoder, &form);
	decode_sources(decoder, &form);
	instruction->vector.has_dpp = decode_dpp(decoder, &instruction->vector.dpp);
	if (form.is_packed) {
		decode_packed(decoder);
		return true;
	}
	if (form.is_dot) {
		decode_dot_words(decoder);
		decode_dot_signs(decoder, &form);
	} else {
		decode_word_selection(decoder, &form);
	}
	decode_result_word(decoder, &form);
	decode_sdwa(decoder);
	summarise(instruction);
	return true;
}
