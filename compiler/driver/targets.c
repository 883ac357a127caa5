#include "chips/apu.h"
#include "compiler/driver/build.h"
#include "compiler/shared/binary.h"
#include "compiler/shared/host_targets.h"

bool target_check(const char *name)
{
	const struct apu *named = apu_by_name(name);
	if (level_of_host_target(name) || (named && apu_is_target(named)))
		return true;

	const char *known = HOST_TARGET;
	for (unsigned level = 1; level <= HIGHEST_X86_64_LEVEL; level++)
		known = text_format("%s, %s", known, host_target_of_level(level));
	for (const struct apu *apu = apus; apu->name; apu++)
		if (apu_is_target(apu))
			known = text_format("%s, %s", known, apu->name);
	return report_error("unknown target '%s'; the targets are %s", name, known);
}

/* For the host, clang is told of another GPU, so that its code keeps the address spaces. */
void target_tell_clang(const char *name, struct text_list *arguments)
{
	if (level_of_host_target(name))
		TEXT_LIST_ADD(arguments, "-target", "nvptx64--", "--cuda-path=/dev/null", "-U__NVPTX__", "-U__PTX__");
	else
		TEXT_LIST_ADD(arguments, "-target", AMDGCN_TRIPLE, text_format("-mcpu=%s", name),
		              "-mcode-object-version=5");
	text_list_add(arguments, "-nogpulib");
}

struct codegen_options build_codegen_options(const struct build *build)
{
	uint32_t flags = build->options.flags;
	return (struct codegen_options){
		.target = build->request.target,
		/* A checked kernel spends its time in the hooks, and has so many that optimising would take seconds. */
		.optimize = !(flags & OBJECT_NOT_OPTIMIZED) && !build->options.is_checked,
		.explains = flags & OBJECT_EXPLAINED,
		.sub_groups_never_wait = flags & OBJECT_NO_SUB_GROUP_PROGRESS,
		.denormals_are_zero = flags & OBJECT_DENORMALS_ARE_ZERO,
		.finite_math_only = flags & OBJECT_FINITE_MATH_ONLY,
		.unsafe_math = flags & OBJECT_UNSAFE_MATH,
		.correctly_rounded_divide_sqrt = flags & OBJECT_CORRECTLY_ROUNDED,
	};
}
