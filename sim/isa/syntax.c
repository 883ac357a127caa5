#include "sim/isa/syntax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Spaces and commas within brackets belong to the word. */
static char *end_of_word(char *word)
{
	int depth = 0;
	for (; *word && (depth || (*word != ' ' && *word != ',')); word++) {
		if (*word == '(' || *word == '[')
			depth++;
		else if (*word == ')' || *word == ']')
			depth--;
	}
	return word;
}

static bool add_operand(struct syntax *syntax, const char *word)
{
	if (syntax->operand_count == MAX_OPERANDS)
		return false;
	syntax->operands[syntax->operand_count++] = word;
	return true;
}

static bool add_modifier(struct syntax *syntax, char *word)
{
	if (syntax->modifier_count == MAX_MODIFIERS)
		return false;
	const char *name = strsep(&word, ":");
	syntax->modifiers[syntax->modifier_count++] = (struct modifier){ .name = name, .value = word ? word : "" };
	return true;
}

bool syntax_parse(struct syntax *syntax, char *text)
{
	*syntax = (struct syntax){ 0 };
	snprintf(syntax->mnemonic, sizeof(syntax->mnemonic), "%s", strsep(&text, " "));
	bool is_operand = true;
	while (text && *(text += strspn(text, " "))) {
		char *word = text;
		char *end = end_of_word(word);
		bool comma_follows = *end == ',';
		text = *end ? end + 1 : NULL;
		*end = '\0';
		if (!(is_operand ? add_operand(syntax, word) : add_modifier(syntax, word)))
			return false;
		is_operand = comma_follows;
	}
	return true;
}

bool text_replace(char *text, size_t capacity, const char *from, const char *to)
{
	char *found = strstr(text, from);
	if (!found)
		return false;
	char rest[MAX_TEXT_BYTES];
	snprintf(rest, sizeof(rest), "%s", found + strlen(from));
	return snprintf(found, capacity - (found - text), "%s%s", to, rest) >= 0;
}

bool syntax_rename(struct syntax *syntax, const char *from, const char *to)
{
	return text_replace(syntax->mnemonic, sizeof(syntax->mnemonic), from, to);
}

const char *take_operand(struct syntax *syntax)
{
	return syntax->operands_taken < syntax->operand_count ? syntax->operands[syntax->operands_taken++] : NULL;
}

const char *take_modifier(struct syntax *syntax, const char *name)
{
	for (unsigned i = 0; i < syntax->modifier_count; i++) {
		struct modifier *modifier = &syntax->modifiers[i];
		if (!strcmp(modifier->name, name)) {
			modifier->taken = true;
			return modifier->value;
		}
	}
	return NULL;
}

bool take_flag(struct syntax *syntax, const char *name)
{
	return take_modifier(syntax, name) != NULL;
}

int64_t take_number(struct syntax *syntax, const char *name, int64_t absent)
{
	const char *value = take_modifier(syntax, name);
	return value ? strtoll(value, NULL, 0) : absent;
}

unsigned take_list(struct syntax *syntax, const char *name, uint8_t *items, unsigned capacity)
{
	const char *at = take_modifier(syntax, name);
	unsigned count = 0;
	while (at && (*at == '[' || *at == ',') && count < capacity) {
		char *end;
		items[count++] = (uint8_t)strtoul(at + 1, &end, 0);
		at = end;
	}
	return count;
}

void take_everything(struct syntax *syntax)
{
	syntax->operands_taken = syntax->operand_count;
	for (unsigned i = 0; i < syntax->modifier_count; i++)
		syntax->modifiers[i].taken = true;
}

const char *syntax_leftover(const struct syntax *syntax)
{
	if (syntax->operands_taken < syntax->operand_count)
		return syntax->operands[syntax->operands_taken];
	for (unsigned i = 0; i < syntax->modifier_count; i++)
		if (!syntax->modifiers[i].taken)
			return syntax->modifiers[i].name;
	return NULL;
}

const char *after_prefix(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);
	return strncmp(text, prefix, length) ? NULL : text + length;
}
