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

static LLVMModuleRef read_input(const struct build *build, size_t index, uint32_t *flags)
{
	struct blob input = build->request.inputs[index];
	const char *problem = object_problem(input, build->request.target);
	if (problem) {
		report_error("input %zu %s", index + 1, problem);
		return NULL;
	}
	*flags = object_header_of(input).flags;
	LLVMModuleRef module = parse_bitcode(build, object_bitcode(input));
	if (module)
		modernize_symbols(module);
	return module;
}

LLVMModuleRef link_inputs(struct build *build)
{
	accept_older_bitcode();
	LLVMModuleRef whole = NULL;
	uint32_t in_any = 0, in_all = UINT32_MAX;
	for (size_t i = 0; i < build->request.input_count; i++) {
		uint32_t flags;
		LLVMModuleRef part = read_input(build, i, &flags);
		if (!part || (whole && LLVMLinkModules2(whole, part)))
			return NULL;
		if (!whole)
			whole = part;
		in_any |= flags;
		in_all &= flags;
	}
	if (!whole)
		report_error("there is nothing to link");
	build->options.flags = (in_any & ~RELAXATIONS) | (in_all & RELAXATIONS);
	return whole;
}
