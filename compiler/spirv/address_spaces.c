/* LLVM-C cannot change the type of a value, so the address spaces are renumbered in the module's text. */
#include <ctype.h>
#include <llvm-c/IRReader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/spirv/spirv.h"

#define SPACE_KEYWORD "addrspace("
#define CAST_KEYWORD "addrspacecast "

static unsigned renumber(unsigned long space, bool local_becomes_generic)
{
	if (space == SPIR_CONSTANT_SPACE)
		return CONSTANT_ADDRESS_SPACE;
	bool is_generic = space == SPIR_GENERIC_SPACE || (space == LOCAL_ADDRESS_SPACE && local_becomes_generic);
	return is_generic ? GENERIC_ADDRESS_SPACE : space;
}

static bool is_in_word(char letter)
{
	return isalnum((unsigned char)letter) || (letter && strchr("-$._%@!#", letter));
}

/* A token is a string, a comment, a word, a name with its sigil, or any other letter. No string has a quote in it. */
static const char *after_token(const char *text)
{
	if (*text == '"') {
		const char *end = strchrnul(text + 1, '"');
		return *end ? end + 1 : end;
	}
	if (*text == ';')
		return strchrnul(text, '\n');
	if (!is_in_word(*text))
		return text + 1;
	while (is_in_word(*text))
		text++;
	return text;
}

/* Of the pointer type, or the vector of pointers, that is next in the text. */
static unsigned long next_space(const char *text)
{
	text = strstr(text, "ptr") + strlen("ptr");
	return text_starts_with(text, " " SPACE_KEYWORD) ? strtoul(text + strlen(" " SPACE_KEYWORD), NULL, 10) : 0;
}

/* `operands` is "TYPE VALUE to TYPE", in parentheses if the cast is a constant. */
static bool cast_becomes_needless(const char *operands, bool local_becomes_generic)
{
	const char *at = operands + (*operands == '(');
	for (int depth = 0; depth || !text_starts_with(at, " to "); at = after_token(at))
		depth += (*at == '(') - (*at == ')');
	return renumber(next_space(operands), local_becomes_generic) == renumber(next_space(at), local_becomes_generic);
}

static void write_renumbered(FILE *stream, const char *text, bool local_becomes_generic)
{
	for (const char *end; *text; text = end) {
		end = after_token(text);
		if (text_starts_with(text, SPACE_KEYWORD)) {
			unsigned long space = strtoul(text + strlen(SPACE_KEYWORD), (char **)&end, 10);
			fprintf(stream, SPACE_KEYWORD "%u", renumber(space, local_becomes_generic));
		} else if (text_starts_with(text, CAST_KEYWORD) &&
		           cast_becomes_needless(text + strlen(CAST_KEYWORD), local_becomes_generic)) {
			fputs("bitcast", stream);
		} else {
			fwrite_unlocked(text, 1, end - text, stream);
		}
	}
}

LLVMModuleRef renumber_address_spaces(LLVMModuleRef module, bool local_becomes_generic)
{
	LLVMContextRef context = LLVMGetModuleContext(module);
	char *original = LLVMPrintModuleToString(module), *text, *message;
	LLVMDisposeModule(module);
	size_t size;
	FILE *stream = must_have(open_memstream(&text, &size));
	write_renumbered(stream, original, local_becomes_generic);
	must_have(fclose(stream) ? NULL : text);
	LLVMDisposeMessage(original);

	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(text, size, "program", true);
	bool failed = LLVMParseIRInContext(context, buffer, &module, &message);
	free(text);
	if (failed)
		report_error("the SPIR-V module cannot be adapted to the device: %s", message);
	return failed ? NULL : module;
}
