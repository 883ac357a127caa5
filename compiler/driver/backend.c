#include <llvm-c/Comdat.h>
#include <string.h>
#include <unistd.h>

#include "compiler/driver/build.h"
#include "compiler/driver/dependencies.h"
#include "compiler/driver/tool.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/older_bitcode.h"
#include "compiler/shared/binary.h"
#include "util/config.h"
#include "util/prefix.h"

/* Kernels and the program's own variables stay visible to the loader. */
static void hide_from_loader(LLVMValueRef global, void *unused)
{
	(void)unused;
	LLVMLinkage linkage = LLVMGetLinkage(global);
	if (LLVMIsDeclaration(global) || linkage == LLVMAppendingLinkage || linkage == LLVMPrivateLinkage ||
	    linkage == LLVMInternalLinkage)
		return;
	if (ir_is_kernel(global) || (LLVMIsAGlobalVariable(global) && linkage == LLVMExternalLinkage)) {
		LLVMSetLinkage(global, LLVMExternalLinkage);
		LLVMSetVisibility(global, LLVMProtectedVisibility);
		return;
	}
	if (!LLVMIsAGlobalAlias(global))
		LLVMSetComdat(global, NULL);
	LLVMSetLinkage(global, LLVMInternalLinkage);
}

/* Code generation calls the C library by name. A program's own floorf() that calls floor() would call itself. */
static void rename_own_functions(LLVMModuleRef module)
{
	ir_for_each_function (function, module)
		if (LLVMGetLinkage(function) == LLVMInternalLinkage)
			ir_set_name(function, text_format("%s" OWN_FUNCTION_SUFFIX, ir_name(function)));
}

/* Nor may a variable stand in for a function of the C library, or for a table of the built-in functions. */
static void rename_own_variables(LLVMModuleRef module, const char *suffix)
{
	for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable; variable = LLVMGetNextGlobal(variable))
		if (suffix && !LLVMIsDeclaration(variable) && !strchr(ir_name(variable), '.'))
			ir_set_name(variable, text_format("%s%s", ir_name(variable), suffix));
}

static bool is_undefined(LLVMValueRef global)
{
	return global && LLVMIsDeclaration(global) && LLVMGetFirstUse(global) &&
	       !text_starts_with(ir_name(global), "llvm.");
}

static void collect_undefined(LLVMValueRef global, void *names)
{
	if (is_undefined(global))
		text_list_add(names, text_format("%s", ir_name(global)));
}

static const char *describe_symbol(const char *symbol)
{
	const char *name = ir_overloaded_name(symbol);
	return name ? text_format("%s (%s)", name, symbol) : symbol;
}

/* Left to the linker, a host program could call anything in the C library. */
static bool check_defined(LLVMModuleRef module, const struct text_list *names)
{
	bool all_defined = true;
	for (size_t i = 0; i < names->count; i++) {
		const char *name = names->items[i];
		if (is_undefined(LLVMGetNamedFunction(module, name)) || is_undefined(LLVMGetNamedGlobal(module, name)))
			all_defined = report_error("%s is used but never defined", describe_symbol(name));
	}
	return all_defined;
}

static void add_note(LLVMModuleRef module, const char *section, int type, size_t bytes, const char *contents)
{
	const char *note = text_format(".pushsection .note.tandem.%s, \"a\", @note\n"
	                               ".balign 4\n"
	                               ".long %zu, %zu, %d\n"
	                               ".asciz \"%s\"\n"
	                               ".balign 4\n"
	                               "%s\n"
	                               ".popsection\n",
	                               section, sizeof(SEAL_NOTE_OWNER), bytes, type, SEAL_NOTE_OWNER, contents);
	LLVMAppendModuleInlineAsm(module, note, strlen(note));
}

static void add_room_for_seal(LLVMModuleRef module)
{
	add_note(module, "version", SEAL_NOTE_VERSION, sizeof(uint32_t),
	         text_format(".long %d", BINARY_FORMAT_VERSION));
	add_note(module, "checksum", SEAL_NOTE_CHECKSUM, sizeof(struct seal),
	         text_format(".zero %zu", sizeof(struct seal)));
}

static bool make_whole_program(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	struct codegen_options options = build_codegen_options(build);
	connect_kernel_calls(module);
	ir_visit_globals(module, hide_from_loader, NULL);
	if (!ir_run_passes(module, NULL, "globaldce"))
		return false;
	rename_own_functions(module);
	rename_own_variables(module, build->target->variable_suffix);
	lower_printf(module);
	build->target->prepare(module, machine);

	struct text_list wanted = { 0 };
	ir_visit_globals(module, collect_undefined, &wanted);
	if (!link_builtins(build, module, machine))
		return false;
	ir_visit_globals(module, hide_from_loader, NULL);
	return build->target->lower(module, machine, &options) && check_defined(module, &wanted);
}

static bool link_shared_object(const struct build *build, struct blob object, struct blob *code_object)
{
	struct tool lld;
	tool_init(&lld, text_prefix_path_or(PREFIX_LLD, TANDEM_LLD), object);
	TEXT_LIST_ADD(&lld.arguments, "-shared", "--threads=1", TOOL_INPUT_PATH, "-o", "-");
	text_list_add_all(&lld.arguments, build->target->linker_arguments);
	if (build->target->native_library) {
		const char *library = text_data_path(build->target->native_library);
		text_list_add(&lld.arguments, library);
		depend_on_file(library);
	}
	bool linked = tool_run(&lld);
	*code_object = tool_read(&lld, STDOUT_FILENO);
	log_messages(tool_read(&lld, STDERR_FILENO));
	tool_close(&lld);
	return linked && (seal_code_object(*code_object) || report_error("the linker dropped the checksum's note"));
}

bool generate_code_object(const struct build *build, LLVMModuleRef module, struct blob *code_object)
{
	struct codegen_options options = build_codegen_options(build);
	LLVMTargetMachineRef machine = build->target->create_machine(&options);
	if (!machine || !make_whole_program(build, module, machine))
		return false;
	add_room_for_seal(module);

	LLVMMemoryBufferRef object;
	char *message;
	if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &object))
		return report_error("%s", message);
	return link_shared_object(build, (struct blob){ (void *)LLVMGetBufferStart(object), LLVMGetBufferSize(object) },
	                          code_object);
}
