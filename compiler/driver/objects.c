#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>

#include "compiler/driver/build.h"
#include "compiler/ir/older_bitcode.h"
#include "compiler/shared/binary.h"

/* These allow less exact results, so a linked program has one only if all its parts do. Its link options allow the
 * same, and never require it. */
#define RELAXATIONS (OBJECT_DENORMALS_ARE_ZERO | OBJECT_FINITE_MATH_ONLY | OBJECT_UNSAFE_MATH)

LLVMModuleRef parse_bitcode(const struct build *build, struct blob bitcode)
{
	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.data, bitcode.size, "program");
	LLVMModuleRef module;
	bool failed = LLVMParseBitcodeInContext2(build->context, buffer, &module);
	LLVMDisposeMemoryBuffer(buffer);
	return failed ? NULL : module;
}

struct blob pack_module(const struct build *build, LLVMModuleRef module, enum binary_kind kind)
{
	LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(module);
	struct blob bitcode = { (void *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer) };
	struct blob packed = object_pack(kind, build->request.target, build->options.flags, bitcode);
	LLVMDisposeMemoryBuffer(buffer);
	must_have(packed.data);
	return packed;
}

struct input_flags {
	uint32_t in_any, in_all;
};

static LLVMModuleRef read_input(const struct build *build, size_t index, struct input_flags *flags)
{
	struct blob input = build->request.inputs[index];
	const char *problem = object_problem(input, build->request.target);
	if (problem) {
		report_error("input %zu %s", index + 1, problem);
		return NULL;
	}
	flags->in_any |= object_header_of(input).flags;
	flags->in_all &= object_header_of(input).flags;
	LLVMModuleRef module = parse_bitcode(build, object_bitcode(input));
	if (module)
		modernize_symbols(module);
	return module;
}

/* By halves, since each link walks the whole of the module that it adds to. */
static LLVMModuleRef link_range(const struct build *build, size_t first, size_t count, struct input_flags *flags)
{
	if (count == 1)
		return read_input(build, first, flags);
	LLVMModuleRef front = link_range(build, first, count / 2, flags);
	LLVMModuleRef back = front ? link_range(build, first + count / 2, count - count / 2, flags) : NULL;
	return back && !LLVMLinkModules2(front, back) ? front : NULL;
}

LLVMModuleRef link_inputs(struct build *build)
{
	if (!build->request.input_count) {
		report_error("there is nothing to link");
		return NULL;
	}
	accept_older_bitcode();
	struct input_flags flags = { .in_all = UINT32_MAX };
	LLVMModuleRef whole = link_range(build, 0, build->request.input_count, &flags);
	build->options.flags = (flags.in_any & ~RELAXATIONS) | (flags.in_all & RELAXATIONS);
	return whole;
}
