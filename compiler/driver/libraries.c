/* Libraries are read lazily, and only what the program reaches is linked. They may call each other in any order. */
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/driver/build.h"
#include "compiler/driver/dependencies.h"
#include "compiler/ir.h"

struct library {
	const char *path;
	bool is_ours; /* the first one */
	bool was_read;
	struct hsearch_data definitions; /* once it was read */
};

static bool is_defined_for_others(LLVMValueRef global)
{
	LLVMLinkage linkage = LLVMGetLinkage(global);
	return !LLVMIsDeclaration(global) && linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
	       linkage != LLVMAppendingLinkage;
}

static bool might_define(struct library *library, const char *name)
{
	ENTRY *found;
	if (library->was_read)
		return hsearch_r((ENTRY){ .key = (char *)name }, FIND, &found, &library->definitions);
	return library->is_ours || (name[0] == '_' && !text_starts_with(name, "__tandem_"));
}

static bool is_needed(struct library *library, LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !LLVMGetIntrinsicID(function) &&
		    might_define(library, ir_name(function)))
			return true;
	return false;
}

static void count_global(LLVMValueRef global, void *count)
{
	(void)global;
	++*(size_t *)count;
}

static void remember_definition(LLVMValueRef global, void *definitions)
{
	ENTRY *entered;
	if (is_defined_for_others(global))
		hsearch_r((ENTRY){ .key = must_have(strdup(ir_name(global))) }, ENTER, &entered, definitions);
}

static void remember_definitions(struct library *library, LLVMModuleRef module)
{
	size_t count = 0;
	ir_visit_globals(module, count_global, &count);
	must_have(hcreate_r(2 * count, &library->definitions) ? library : NULL);
	ir_visit_globals(module, remember_definition, &library->definitions);
	library->was_read = true;
}

/* The linker takes such a definition only if it is used and there is none yet. */
static void link_on_demand(LLVMValueRef global, void *unused)
{
	(void)unused;
	if (is_defined_for_others(global))
		LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

static LLVMModuleRef read_lazily(const struct build *build, const char *path)
{
	LLVMMemoryBufferRef buffer;
	LLVMModuleRef module;
	char *message;
	if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message)) {
		report_error("cannot read the built-in functions in %s: %s", path, message);
		return NULL;
	}
	if (LLVMGetBitcodeModuleInContext2(build->context, buffer, &module)) {
		report_error("cannot read the built-in functions in %s", path);
		return NULL;
	}
	depend_on_file(path);
	return module;
}

static bool link_library(const struct build *build, struct library *library, LLVMModuleRef module,
                         LLVMTargetMachineRef machine)
{
	struct codegen_options options = build_codegen_options(build);
	LLVMModuleRef contents = read_lazily(build, library->path);
	if (!contents || !build->target->prepare(contents, machine, &options))
		return false;
	if (!library->was_read)
		remember_definitions(library, contents);
	ir_visit_globals(contents, link_on_demand, NULL);
	return !LLVMLinkModules2(module, contents);
}

static struct library *first_needed(struct library *libraries, LLVMModuleRef module)
{
	for (struct library *library = libraries; library->path; library++)
		if (is_needed(library, module))
			return library;
	return NULL;
}

bool link_builtins(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	struct codegen_options options = build_codegen_options(build);
	struct text_list names = { 0 };
	text_list_add_all(&names, build->target->builtin_libraries(&options));
	struct library *libraries = must_have(calloc(names.count + 1, sizeof(*libraries)));
	for (size_t i = 0; i < names.count; i++) {
		libraries[i].path = names.items[i][0] == '/' ? names.items[i] : text_data_path(names.items[i]);
		libraries[i].is_ours = i == 0;
	}

	for (struct library *library; (library = first_needed(libraries, module));)
		if (!link_library(build, library, module, machine))
			return false;
	return true;
}
