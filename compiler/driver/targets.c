#include <llvm-c/Target.h>

#include "chips/apu.h"
#include "compiler/driver/build.h"
#include "compiler/shared/binary.h"
#include "compiler/shared/host_targets.h"

static const struct target_ops *start_amdgcn(void)
{
	LLVMInitializeAMDGPUTargetInfo();
	LLVMInitializeAMDGPUTarget();
	LLVMInitializeAMDGPUTargetMC();
	LLVMInitializeAMDGPUAsmPrinter();
	LLVMInitializeAMDGPUAsmParser();
	return &amdgcn_target;
}

static const struct target_ops *start_host(void)
{
	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86Target();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86AsmPrinter();
	LLVMInitializeX86AsmParser();
	return &host_target;
}

const struct target_ops *target_find(const char *name)
{
	if (level_of_host_target(name))
		return start_host();
	const struct apu *named = apu_by_name(name);
	if (named && apu_is_target(named))
		return start_amdgcn();

	const char *known = HOST_TARGET;
	for (unsigned level = 1; level <= HIGHEST_X86_64_LEVEL; level++)
		known = text_format("%s, %s", known, host_target_of_level(level));
	for (const struct apu *apu = apus; apu->name; apu++)
		if (apu_is_target(apu))
			known = text_format("%s, %s", known, apu->name);
	report_error("unknown target '%s'; the targets are %s", name, known);
	return NULL;
}

struct codegen_options build_codegen_options(const struct build *build)
{
	uint32_t flags = build->options.flags;
	return (struct codegen_options){
		.target = build->request.target,
		.optimize = !(flags & OBJECT_NOT_OPTIMIZED),
		.explains = flags & OBJECT_EXPLAINED,
		.sub_groups_never_wait = flags & OBJECT_NO_SUB_GROUP_PROGRESS,
		.denormals_are_zero = flags & OBJECT_DENORMALS_ARE_ZERO,
		.finite_math_only = flags & OBJECT_FINITE_MATH_ONLY,
		.unsafe_math = flags & OBJECT_UNSAFE_MATH,
		.correctly_rounded_divide_sqrt = flags & OBJECT_CORRECTLY_ROUNDED,
	};
}
