/* Code objects of version 5 that run with XNACK on or off, with ROCm's device libraries for built-in functions. */
#include "compiler/ir/target.h"

#include <llvm-c/DebugInfo.h>

#include "chips/apu.h"
#include "compiler/amdgcn/apertures.h"
#include "compiler/amdgcn/barrier_loops.h"
#include "compiler/amdgcn/halves.h"
#include "compiler/amdgcn/memory_checks.h"
#include "compiler/amdgcn/structurizer.h"
#include "compiler/amdgcn/traps.h"
#include "compiler/amdgcn/workarounds.h"
#include "compiler/ir/edit.h"
#include "compiler/ir/older_bitcode.h"
#include "compiler/ir/text.h"

#define ABI_VERSION 500

static const char *const builtin_libraries[] = {
	"builtins-amdgcn.bc",
	"half-amdgcn.bc",
	"vector-amdgcn.bc",
	"scalar-amdgcn.bc",
	"ocml.bc",
	"ockl.bc",
	"opencl.bc",
	NULL,
};

static LLVMTargetMachineRef create_machine(const struct codegen_options *options)
{
	return ir_create_machine(AMDGCN_TRIPLE, options->target, "",
	                         options->optimize ? LLVMCodeGenLevelDefault : LLVMCodeGenLevelLess);
}

static void prepare(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	ir_use_layout_of(module, machine);
	modernize_symbols(module);
}

/* The device libraries choose their code by these constants. */
static void define_library_controls(LLVMModuleRef module, const struct codegen_options *options)
{
	const struct apu *apu = apu_by_name(options->target);
	const struct {
		const char *name;
		unsigned value;
	} controls[] = {
		{ "__oclc_ISA_version", apu_isa_version(apu) },
		{ "__oclc_ABI_version", ABI_VERSION },
		{ "__oclc_wavefrontsize64", apu_uses_wave64(apu) },
		{ "__oclc_wavefrontsize_log2", apu_uses_wave64(apu) ? 6 : 5 },
		{ "__oclc_daz_opt", options->denormals_are_zero },
		{ "__oclc_finite_only_opt", options->finite_math_only },
		{ "__oclc_unsafe_math_opt", options->unsafe_math },
		{ "__oclc_correctly_rounded_sqrt32", options->correctly_rounded_divide_sqrt },
	};
	for (size_t i = 0; i < ARRAY_SIZE(controls); i++) {
		LLVMValueRef variable = LLVMGetNamedGlobal(module, controls[i].name);
		if (!variable)
			continue;
		LLVMSetInitializer(variable, LLVMConstInt(LLVMGlobalGetValueType(variable), controls[i].value, false));
		LLVMSetGlobalConstant(variable, true);
		LLVMSetLinkage(variable, LLVMInternalLinkage);
	}
}

/* The inliner joins only functions that agree on these. Without them, a function follows the machine. */
static void unify_attributes(LLVMModuleRef module, const struct codegen_options *options)
{
	const char *denormals = options->denormals_are_zero ? "preserve-sign,preserve-sign" : NULL;
	ir_for_each_function (function, module) {
		if (LLVMIsDeclaration(function))
			continue;
		ir_set_function_attribute(function, "target-cpu", options->target);
		ir_set_function_attribute(function, "target-features", NULL);
		ir_set_function_attribute(function, "denormal-fp-math", NULL);
		ir_set_function_attribute(function, "denormal-fp-math-f32", denormals);
		/* From gfx10 on LLVM joins memory accesses into clauses, which have only the line of their first. */
		if (LLVMGetSubprogram(function))
			ir_set_function_attribute(function, "amdgpu-hard-clause-length-limit", "1");
	}
}

static bool lower(LLVMModuleRef module, LLVMTargetMachineRef machine, const struct codegen_options *options)
{
	unit_begin(module, machine);
	if (!check_variable_sizes() || !lower_traps(apu_by_name(options->target)) || !keep_barrier_loops_apart())
		return false;
	define_library_controls(module, options);
	unify_attributes(module, options);
	allow_overflow_in_builtins(module);
	/* Some optimisation is a must: it removes the libraries' code for other chips. */
	if (!ir_run_passes(module, machine, options->optimize ? "default<O3>" : "default<O1>") ||
	    !check_variable_sizes() || !check_stacks_are_bounded())
		return false;
	if (apu_by_name(options->target)->family <= GFX8)
		read_apertures_in_functions();
	if (apu_by_name(options->target)->family == GFX8)
		expand_unsigned_saturation(module);
	if (apu_by_name(options->target)->family == GFX7)
		round_each_half_operation();
	else if (apu_by_name(options->target)->family >= GFX9)
		keep_sign_of_rounded_products();
	keep_local_ids_divergent(module);
	if (!generate_up_to_structurizer())
		return false;
	clear_register_arrays(module);
	hide_long_constants_of_phis(module);
	return true;
}

const struct target_ops amdgcn_target = {
	.builtin_libraries = builtin_libraries,
	.sub_group_library = "sub_groups-amdgcn.bc",
	.create_machine = create_machine,
	.prepare = prepare,
	.lower = lower,
	.linker_arguments = (const char *const[]){ "--no-undefined", NULL },
};
