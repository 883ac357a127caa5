/* One instruction as LLVM prints it: `mnemonic operand, operand modifier modifier:value`. A decoder takes the parts
 * that it understands, and whatever is left over makes the instruction unsupported. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_TEXT_BYTES 256
#define MAX_MNEMONIC_BYTES 48
#define MAX_OPERANDS 8
#define MAX_MODIFIERS 12

struct modifier {
	const char *name;
	const char *value; /* empty for a plain flag */
	bool taken;
};

struct syntax {
	char mnemonic[MAX_MNEMONIC_BYTES];
	const char *operands[MAX_OPERANDS];
	unsigned operand_count, operands_taken;
	struct modifier modifiers[MAX_MODIFIERS];
	unsigned modifier_count;
};

/* Cuts up `text`, which must outlive `syntax`. False if it has too many parts. */
bool syntax_parse(struct syntax *syntax, char *text);

/* Each replaces the first `from`, in the text or the mnemonic, and says whether there was one. */
bool text_replace(char *text, size_t capacity, const char *from, const char *to);
bool syntax_rename(struct syntax *syntax, const char *from, const char *to);

/* Each returns NULL, false or `absent` if the instruction has no such part. */
const char *take_operand(struct syntax *syntax);
const char *take_modifier(struct syntax *syntax, const char *name);
bool take_flag(struct syntax *syntax, const char *name);
int64_t take_number(struct syntax *syntax, const char *name, int64_t absent);

/* For `name:[1,0,3]`. Returns how many items it stored. */
unsigned take_list(struct syntax *syntax, const char *name, uint8_t *items, unsigned capacity);

void take_everything(struct syntax *syntax);

/* The first operand or modifier that nobody took, or NULL. */
const char *syntax_leftover(const struct syntax *syntax);

/* What follows `prefix` in `text`, or NULL if it starts otherwise. */
const char *after_prefix(const char *text, const char *prefix);
