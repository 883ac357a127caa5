/* The host as a target of the compiler. */
#include "compiler/target.h"

#include <string.h>

#include "compiler/host/edit.h"
#include "compiler/host/lower.h"
#include "compiler/host/math.h"

#define TRIPLE "x86_64-unknown-linux-gnu"

static const char *const *frontend_arguments(const struct codegen_options *options)
{
	(void)options;
	static const char *const arguments[] = {
		"-target", "nvptx64--", "-nogpulib", "-U__NVPTX__", "-U__PTX__", NULL,
	};
	return arguments;
}

static const char *const *builtin_libraries(const struct codegen_options *options)
{
	(void)options;
	static const char *const libraries[] = { "builtins-host.bc", "scalar-host.bc", "libclc-host.bc", NULL };
	return libraries;
}

static LLVMTargetMachineRef create_machine(const struct codegen_options *options)
{
	LLVMCodeGenOptLevel level = options->optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone;
	/* Without this LLVM makes a branch for each lane of a masked gather. */
	return ir_create_machine(TRIPLE, options->target, "+fast-gather", level);
}

static bool prepare(LLVMModuleRef module, LLVMTargetMachineRef machine, const struct codegen_options *options)
{
	(void)options;
	LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
	LLVMSetTarget(module, TRIPLE);
	LLVMSetModuleDataLayout(module, layout);
	LLVMDisposeTargetData(layout);
	claim_math_functions(module);
	return true;
}

static unsigned level_of(const char *target)
{
	const char *version = strstr(target, "-v");
	return version ? (unsigned)(version[2] - '0') : 1;
}

static bool lower(LLVMModuleRef module, LLVMTargetMachineRef machine, const struct codegen_options *options)
{
	unit_begin(module, machine, level_of(options->target));
	return lower_module(options->optimize);
}

/* The loader relocates the debug information for gdb. */
static const char *const linker_arguments[] = { "--emit-relocs", NULL };

const struct target_ops host_target = {
	.frontend_arguments = frontend_arguments,
	.builtin_libraries = builtin_libraries,
	.create_machine = create_machine,
	.prepare = prepare,
	.lower = lower,
	.linker_arguments = linker_arguments,
};
