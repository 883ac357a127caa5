#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>

#include "compiler/driver/build.h"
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

LLVMModuleRef link_inputs(struct build *build)
{
	const struct compile_request *request = &build->request;
	LLVMModuleRef whole = NULL;
	uint32_t in_any = 0, in_all = UINT32_MAX;
	for (size_t i = 0; i < request->input_count; i++) {
		struct object_header header;
		struct blob bitcode;
		if (!object_unpack(request->inputs[i], request->target, &header, &bitcode)) {
			report_error("input %zu is not an object or library that this compiler made for %s", i + 1,
			             request->target);
			return NULL;
		}
		in_any |= header.flags;
		in_all &= header.flags;
		LLVMModuleRef part = parse_bitcode(build, bitcode);
		if (!part || (whole && LLVMLinkModules2(whole, part)))
			return NULL;
		if (!whole)
			whole = part;
	}
	if (!whole)
		report_error("there is nothing to link");
	build->options.flags = (in_any & ~RELAXATIONS) | (in_all & RELAXATIONS);
	return whole;
}
