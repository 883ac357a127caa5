#include <llvm-c/Comdat.h>
#include <string.h>

#include "compiler/backend/backend.h"
#include "compiler/backend/sub_group_loops.h"
#include "compiler/backend/workers.h"
#include "compiler/check/check.h"
#include "compiler/ir/calls.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/older_bitcode.h"
#include "compiler/ir/parts.h"
#include "compiler/shared/binary.h"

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

/* A name with a dot is the target's, which will see to it. */
static void collect_undefined(LLVMValueRef global, void *names)
{
	if (is_undefined(global) && !strchr(ir_name(global), '.'))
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

static bool prepare_for_checker(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	if (build->options.is_checked)
		return build->target == &host_target ? check_instrument(module, machine)
		                                     : report_error("only kernels for the CPU can be checked");
	check_undo(module, build->options.flags & OBJECT_DEBUG_INFO);
	return true;
}

/* Often only the work-item that a broadcast reads from has set the variable. LLVM would take the others for absent. */
static void allow_undefined_operands(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		if (!strstr(ir_name(function), "_group_"))
			continue;
		remove_attribute(function, 1, "noundef");
		for_each_use (use, function)
			if (callee_of(LLVMGetUser(use)) == function)
				remove_attribute(LLVMGetUser(use), 1, "noundef");
	}
}

static bool make_whole_program(const struct build *build, LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	struct codegen_options options = build_codegen_options(build);
	if (!lower_blocks(build, module, machine))
		return false;
	connect_kernel_calls(module);
	ir_visit_globals(module, hide_from_loader, NULL);
	if (!ir_run_passes(module, NULL, "globaldce"))
		return false;
	rename_own_functions(module);
	rename_own_variables(module, build->target->variable_suffix);
	lower_printf(module);
	build->target->prepare(module, machine);
	if (!keep_sub_group_loops(module, machine) || !prepare_for_checker(build, module, machine))
		return false;

	struct text_list wanted = { 0 };
	ir_visit_globals(module, collect_undefined, &wanted);
	if (!link_builtins(build, module, machine))
		return false;
	cast_pointers_of_calls(module);
	ir_visit_globals(module, hide_from_loader, NULL);
	allow_undefined_operands(module);
	return (build->options.is_checked ? check_lower : build->target->lower)(module, machine, &options) &&
	       check_defined(module, &wanted);
}

struct emission {
	const struct build *build;
	LLVMModuleRef module;
	LLVMTargetMachineRef machine;
	struct parts parts;
};

static bool emit_part(unsigned index, void *context, struct blob *object)
{
	const struct emission *emission = context;
	const struct target_ops *target = emission->build->target;
	struct codegen_options options = build_codegen_options(emission->build);
	if (emission->parts.count > 1 && !keep_part(emission->module, &emission->parts, index))
		return false;
	if (target->finish_part && !target->finish_part(&options))
		return false;
	if (!index)
		add_room_for_seal(emission->module);

	LLVMMemoryBufferRef buffer;
	char *message;
	if (LLVMTargetMachineEmitToMemoryBuffer(emission->machine, emission->module, LLVMObjectFile, &message, &buffer))
		return report_error("%s", message);
	*object = (struct blob){ (void *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer) };
	return !emission->build->llvm_failed;
}

bool generate_code_object(const struct build *build, LLVMModuleRef module, struct blob *code_object)
{
	struct codegen_options options = build_codegen_options(build);
	struct emission emission = { build, module, build->target->create_machine(&options), { .count = 1 } };
	if (!emission.machine || !make_whole_program(build, module, emission.machine))
		return false;
	if (build->target->finish_part)
		emission.parts = divide_module(module);
	unsigned count = emission.parts.count;
	struct blob objects[MAX_PARTS];
	return run_workers(count, emit_part, &emission, objects) && link_objects(objects, count, code_object);
}
