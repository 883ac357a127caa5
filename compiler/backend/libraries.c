/* Libraries are read lazily, and only what the program reaches is linked. They may call each other in any order. */
#include <ctype.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "compiler/backend/backend.h"
#include "compiler/driver/dependencies.h"
#include "compiler/ir/ir.h"

/* With this in front of its name, a function is the one that ours overrides: see kernels/builtins/generic.h. */
#define ORIGINAL_PREFIX "__original_"
#define VECTOR_IN_SYMBOLS "Dv"
#define HALF_IN_SYMBOLS "Dh"
/* There is a vector extract for each length of a name: see kernels/CMakeLists.txt. */
#define SHORTEST_NAME 3
#define LONGEST_NAME 24

/* In the order in which they are tried. There may be several of the last two kinds. */
enum library_kind {
	OURS_FOR_SUB_GROUPS,
	OURS,
	OURS_FOR_HALVES,
	OURS_FOR_VECTORS,
	SCALAR_EXTRACT,
	VECTOR_EXTRACT,
	DISTRIBUTED
};

struct library {
	const char *path;
	enum library_kind kind;
	const char *symbol_start; /* of the functions of a vector extract */
	LLVMModuleRef read_ahead;
	bool was_read;
	uint64_t *definitions; /* the hashes of their names, once it was read */
	size_t definition_count;
};

static bool is_defined_for_others(LLVMValueRef global)
{
	LLVMLinkage linkage = LLVMGetLinkage(global);
	return !LLVMIsDeclaration(global) && linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage &&
	       linkage != LLVMAppendingLinkage;
}

static uint64_t hash_name(const char *name)
{
	return XXH3_64bits(name, strlen(name));
}

/* The symbol by which a library knows the function. NULL unless `symbol` asks for an original. */
static const char *original_symbol(const char *symbol)
{
	const char *name = strstr(symbol, ORIGINAL_PREFIX) ? ir_overloaded_name(symbol) : NULL;
	if (!name || !text_starts_with(name, ORIGINAL_PREFIX))
		return NULL;
	size_t prefix_length = strlen(ORIGINAL_PREFIX);
	return text_format("_Z%zu%s", strlen(name) - prefix_length, strstr(symbol, name) + prefix_length);
}

/* vload_half() and its kin only keep halves in memory, and are no part of cl_khr_fp16. */
static bool computes_with_halves(const char *symbol)
{
	if (strstr(symbol, HALF_IN_SYMBOLS) && !strstr(symbol, "_half"))
		return true;
	return strstr(symbol, "convert_half") || strstr(symbol, "read_imageh") ||
	       (text_starts_with(symbol, "_Z3nan") && symbol[strlen(symbol) - 1] == 't');
}

static bool is_worth_reading(const struct library *library, const char *name)
{
	enum library_kind kind = library->kind;
	if (kind == OURS_FOR_SUB_GROUPS)
		return strstr(name, "sub_group");
	if (kind == OURS)
		return true;
	if (name[0] != '_' || text_starts_with(name, "__tandem_"))
		return false;
	if (kind == OURS_FOR_HALVES)
		return computes_with_halves(name);
	bool takes_vectors = strstr(name, VECTOR_IN_SYMBOLS);
	if (kind == VECTOR_EXTRACT)
		return takes_vectors && text_starts_with(name, library->symbol_start) &&
		       !isdigit((unsigned char)name[strlen(library->symbol_start)]);
	return kind == DISTRIBUTED || takes_vectors == (kind == OURS_FOR_VECTORS);
}

static bool might_define(const struct library *library, const char *name)
{
	const char *original = original_symbol(name);
	if (original && library->kind < SCALAR_EXTRACT)
		return false;
	if (!library->was_read)
		return is_worth_reading(library, original ? original : name);
	uint64_t hash = hash_name(original ? original : name);
	for (size_t i = 0; i < library->definition_count; i++)
		if (library->definitions[i] == hash)
			return true;
	return false;
}

static bool is_needed(const struct library *library, LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		if (LLVMIsDeclaration(function) && LLVMGetFirstUse(function) && !LLVMGetIntrinsicID(function) &&
		    might_define(library, ir_name(function)))
			return true;
	return false;
}

/* The linker takes a linkonce definition only if it is used and there is none yet. */
static void offer_definition(LLVMValueRef global, void *context)
{
	struct library *library = context;
	if (!is_defined_for_others(global))
		return;
	LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
	size_t count = library->definition_count++;
	if (!count || is_power_of_two(count))
		library->definitions = must_have(reallocarray(library->definitions, 2 * count + 1, sizeof(uint64_t)));
	library->definitions[count] = hash_name(ir_name(global));
}

static void offer_originals(LLVMModuleRef library, LLVMModuleRef module)
{
	ir_for_each_function (wanted, module) {
		const char *symbol = LLVMIsDeclaration(wanted) ? original_symbol(ir_name(wanted)) : NULL;
		if (!symbol)
			continue;
		LLVMValueRef found = LLVMGetNamedFunction(library, symbol);
		if (!found)
			found = LLVMGetNamedGlobalAlias(library, symbol, strlen(symbol));
		if (found && !LLVMIsDeclaration(found))
			ir_set_name(found, ir_name(wanted));
	}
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
	return module;
}

static bool link_library(const struct build *build, struct library *library, LLVMModuleRef module,
                         LLVMTargetMachineRef machine)
{
	LLVMModuleRef contents = library->read_ahead ? library->read_ahead : read_lazily(build, library->path);
	library->read_ahead = NULL;
	if (!contents)
		return false;
	depend_on_file(library->path);
	build->target->prepare(contents, machine);
	library->was_read = true;
	library->definition_count = 0;
	ir_visit_globals(contents, offer_definition, library);
	if (library->kind >= SCALAR_EXTRACT)
		offer_originals(contents, module);
	return !LLVMLinkModules2(module, contents);
}

static struct library *first_needed(struct library *libraries, LLVMModuleRef module)
{
	for (struct library *library = libraries; library->path; library++)
		if (is_needed(library, module))
			return library;
	return NULL;
}

/* Ends with one that has no path. */
static struct library *list_libraries(const struct target_ops *target)
{
	static struct library *libraries;
	if (libraries)
		return libraries;
	struct text_list names = { 0 };
	text_list_add_all(&names, target->builtin_libraries);
	struct library *next = libraries = must_have(calloc(names.count + LONGEST_NAME + 2, sizeof(*libraries)));
	*next++ = (struct library){ .path = text_data_path(target->sub_group_library), .kind = OURS_FOR_SUB_GROUPS };
	for (size_t i = 0; i < names.count; i++) {
		enum library_kind kind = OURS + i;
		*next++ = (struct library){ .path = text_data_path(names.items[i]),
			                    .kind = kind <= SCALAR_EXTRACT ? kind : DISTRIBUTED };
		if (kind != SCALAR_EXTRACT || !target->vector_extracts)
			continue;
		const char *folder = text_data_path(target->vector_extracts);
		for (unsigned length = SHORTEST_NAME; length <= LONGEST_NAME; length++)
			*next++ = (struct library){ .path = text_format("%s/%u.bc", folder, length),
				                    .kind = VECTOR_EXTRACT,
				                    .symbol_start = text_format("_Z%u", length) };
	}
	return libraries;
}

bool read_library_ahead(const struct build *build)
{
	for (struct library *library = list_libraries(build->target); library->path; library++)
		if ((library->kind == OURS || library->kind == SCALAR_EXTRACT) && !library->read_ahead)
			return (library->read_ahead = read_lazily(build, library->path));
	return false;
}

bool link_builtins(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	struct library *libraries = list_libraries(build->target);
	for (struct library *library; (library = first_needed(libraries, module));)
		if (!link_library(build, library, module, machine))
			return false;
	return true;
}
