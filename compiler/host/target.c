/* The host as a target of the compiler. */
#include "compiler/ir/target.h"

#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/math.h"
#include "compiler/host/lower.h"
#include "compiler/ir/edit.h"
#include "compiler/shared/host_targets.h"
#include "kernels/abi/host_kernel.h"

#define TRIPLE "x86_64-unknown-linux-gnu"

static const char *const builtin_libraries[] = {
	"builtins-host.bc", "half-host.bc", "vector-host.bc", "scalar-host.bc", "libclc-host.bc", NULL,
};

static LLVMTargetMachineRef create_machine(const struct codegen_options *options)
{
	LLVMCodeGenOptLevel level = options->optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelNone;
	/* Without this LLVM makes a branch for each lane of a masked gather. */
	return ir_create_machine(TRIPLE, options->target, "+fast-gather", level);
}

static void prepare(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	LLVMSetTarget(module, TRIPLE);
	ir_use_layout_of(module, machine);
	claim_math_functions(module);
}

static bool lower(LLVMModuleRef module, LLVMTargetMachineRef machine, const struct codegen_options *options)
{
	unit_begin(module, machine);
	cpu_choose(level_of_host_target(options->target));
	return lower_module(options);
}

/* The loader relocates the debug information for gdb. */
static const char *const linker_arguments[] = { "--emit-relocs", NULL };

const struct target_ops host_target = {
	.builtin_libraries = builtin_libraries,
	.sub_group_library = "sub_groups-host.bc",
	.vector_extracts = "vectors-host",
	.create_machine = create_machine,
	.prepare = prepare,
	.lower = lower,
	.finish_part = finish_part,
	.variable_suffix = HOST_VARIABLE_SUFFIX,
	.native_library = "native-host.a",
	.linker_arguments = linker_arguments,
};
