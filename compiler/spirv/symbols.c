#include <string.h>

#include "compiler/spirv/spirv.h"

/* In the symbols that have this start, each such part is replaced. The rows apply one after the other. */
static const struct renaming {
	const char *start, *part, *replacement;
	bool is_for_gpu_only;
} renamings[] = {
	{ "_Z", "U3AS4", "", false },
	{ "_Z", "U3AS2", "U3AS4", false },
	{ "_Z6printf", "_Z6printfPU3AS4Kcz", "printf", false },
	{ "_Z10ndrange_", "PKm", "PU3AS5Km", true }, /* they take only private pointers */
};

static const char *renamed(const char *symbol, const struct renaming *renaming)
{
	const char *found = strstr(symbol, renaming->part);
	if (!found)
		return symbol;
	return text_format("%.*s%s%s", (int)(found - symbol), symbol, renaming->replacement,
	                   renamed(found + strlen(renaming->part), renaming));
}

/* Functions of private and of generic pointers come to have one symbol. */
static void rename_function(LLVMValueRef function, const char *symbol)
{
	LLVMValueRef other = LLVMGetNamedFunction(unit.module, symbol);
	if (other && other != function && LLVMIsDeclaration(function) && LLVMIsDeclaration(other)) {
		LLVMReplaceAllUsesWith(function, other);
		LLVMDeleteFunction(function);
	} else if (!other) {
		ir_set_name(function, symbol);
	}
}

void rename_builtins(bool is_for_gpu)
{
	for (const struct renaming *renaming = renamings; renaming < renamings + ARRAY_SIZE(renamings); renaming++) {
		if (renaming->is_for_gpu_only && !is_for_gpu)
			continue;
		for (LLVMValueRef function = LLVMGetFirstFunction(unit.module), next; function; function = next) {
			next = LLVMGetNextFunction(function);
			if (name_starts_with(function, renaming->start) && !ir_is_kernel(function))
				rename_function(function, renamed(ir_name(function), renaming));
		}
	}
}
