#include "sim/isa/operand.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/isa/float_math.h"
#include "sim/isa/syntax.h"
#include "util/macros.h"

static const struct {
	const char *name;
	uint16_t index;
} named_registers[] = {
	{ "vcc", REG_VCC },
	{ "vcc_lo", REG_VCC },
	{ "vcc_hi", REG_VCC + 1 },
	{ "exec", REG_EXEC },
	{ "exec_lo", REG_EXEC },
	{ "exec_hi", REG_EXEC + 1 },
	{ "m0", REG_M0 },
	{ "src_scc", REG_SCC },
	{ "flat_scratch", REG_FLAT_SCRATCH },
	{ "flat_scratch_lo", REG_FLAT_SCRATCH },
	{ "flat_scratch_hi", REG_FLAT_SCRATCH + 1 },
	{ "xnack_mask", REG_XNACK_MASK },
	{ "xnack_mask_lo", REG_XNACK_MASK },
	{ "xnack_mask_hi", REG_XNACK_MASK + 1 },
	{ "src_shared_base", REG_SHARED_BASE },
	{ "src_shared_limit", REG_SHARED_LIMIT },
	{ "src_private_base", REG_PRIVATE_BASE },
	{ "src_private_limit", REG_PRIVATE_LIMIT },
};

static const struct register_file {
	const char *prefix;
	enum operand_kind kind;
	uint16_t first, count;
} register_files[] = {
	{ "v", OPERAND_VECTOR, 0, MAX_VGPRS },
	{ "s", OPERAND_SCALAR, 0, GENERAL_SGPRS },
	{ "ttmp", OPERAND_SCALAR, REG_TTMP, REG_M0 - REG_TTMP },
};

/* Removes `open` and `close` from around the text, if they are there. */
static bool unwrap(char **text, const char *open, char close)
{
	size_t length = strlen(*text);
	if (!after_prefix(*text, open) || length <= strlen(open) || (*text)[length - 1] != close)
		return false;
	(*text)[length - 1] = '\0';
	*text += strlen(open);
	return true;
}

static char *parse_modifiers(struct operand *operand, char *text)
{
	bool is_number = text[0] == '-' && text[1] >= '0' && text[1] <= '9';
	if (text[0] == '-' && !is_number) {
		operand->flipped = sign_bit(operand->type);
		text++;
	}
	if (unwrap(&text, "neg(", ')'))
		operand->flipped = sign_bit(operand->type);
	if (unwrap(&text, "|", '|'))
		operand->cleared = sign_bit(operand->type);
	operand->field.sign_extends = unwrap(&text, "sext(", ')');
	unwrap(&text, "lit(", ')');
	return text;
}

/* What follows the file's prefix: 3, 3.l, 3.h or [4:7]. */
static bool parse_numbered_register(struct operand *operand, const struct register_file *file, const char *text)
{
	char *end;
	bool is_range = *text == '[';
	unsigned long first = strtoul(text + is_range, &end, 10);
	unsigned long last = first;
	if (end == text + is_range)
		return false;
	if (is_range && *end == ':')
		last = strtoul(end + 1, &end, 10);
	if (!strcmp(end, ".h"))
		operand->field = HIGH_WORD;
	else if (*end && strcmp(end, is_range ? "]" : ".l") != 0)
		return false;
	operand->kind = file->kind;
	operand->index = file->first + first;
	operand->dwords = MAX(last - first + 1, operand->dwords);
	return first + operand->dwords <= file->count;
}

static bool parse_register(struct operand *operand, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_registers); i++) {
		if (!strcmp(text, named_registers[i].name)) {
			operand->kind = OPERAND_SCALAR;
			operand->index = named_registers[i].index;
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(register_files); i++) {
		const char *number = after_prefix(text, register_files[i].prefix);
		if (number)
			return parse_numbered_register(operand, &register_files[i], number);
	}
	return false;
}

/* Spelled out, because strtod() would follow the application's locale. */
static bool parse_inline_float(struct operand *operand, const char *text)
{
	static const struct {
		const char *text;
		double value;
	} constants[] = {
		{ "0.5", 0.5 }, { "1.0", 1 }, { "2.0", 2 }, { "4.0", 4 }, { "0.15915494", 0x1.45f306dc9c882p-3 },
	};
	bool negative = *text == '-';
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++) {
		if (!after_prefix(text + negative, constants[i].text))
			continue;
		double value = negative ? -constants[i].value : constants[i].value;
		if (operand->type == TYPE_F16 || operand->type == TYPE_H16 || operand->type == TYPE_H32)
			operand->constant = half_bits(value);
		else
			operand->constant = operand->dwords == 2 ? double_bits(value) : float_bits((float)value);
		return true;
	}
	return false;
}

/* LLVM prints the inline integers in decimal, and a 32-bit literal in hexadecimal. */
static bool parse_integer(struct operand *operand, const char *text)
{
	char *end;
	uint64_t value = strtoull(text, &end, 0);
	bool is_literal = after_prefix(text, "0x") && value <= UINT32_MAX;
	if (is_literal && operand->type == TYPE_F64)
		value <<= 32;
	else if (is_literal && operand->type == TYPE_I64)
		value = (uint64_t)(int32_t)value;
	operand->constant = value;
	return end != text && !*end;
}

bool operand_parse(struct operand *operand, const char *text, enum type type, unsigned mask_dwords)
{
	*operand = (struct operand){ .type = type, .dwords = type_bits(type) == 64 ? 2 : 1 };
	if (type == TYPE_MASK)
		operand->dwords = mask_dwords;
	char copy[MAX_TEXT_BYTES];
	snprintf(copy, sizeof(copy), "%s", text);
	const char *bare = parse_modifiers(operand, copy);
	if (!strcmp(bare, "null") || !strcmp(bare, "off"))
		return true;
	return parse_register(operand, bare) || parse_inline_float(operand, bare) || parse_integer(operand, bare);
}
