#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>

#include "compiler/backend/backend.h"
#include "compiler/ir/ir.h"
#include "compiler/ir/older_bitcode.h"
#include "compiler/shared/binary.h"

/* These allow less exact results, so a linked program has one only if all its parts do. Its link options allow the
 * same, and never require it. */
#define RELAXATIONS                                                                                                    \
	(OBJECT_DENORMALS_ARE_ZERO | OBJECT_FINITE_MATH_ONLY | OBJECT_UNSAFE_MATH | OBJECT_NO_SUB_GROUP_PROGRESS)

LLVMModuleRef parse_bitcode(const struct build *build, struct blob bitcode)
{
	LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bitcode.data, bitcode.size, "program");
	LLVMModuleRef module;
	bool failed = LLVMParseBitcodeInContext2(build->context, buffer, &module);
	LLVMDisposeMemoryBuffer(buffer);
	return failed ? NULL : module;
}

/* A kernel has a calling convention of its own. */
LLVMModuleRef parse_what_kernels_need(const struct build *build, struct blob bitcode)
{
	LLVMMemoryBufferRef buffer =
	        LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "program", false);
	LLVMModuleRef whole, needed = LLVMModuleCreateWithNameInContext("program", build->context);
	if (LLVMGetBitcodeModuleInContext2(build->context, buffer, &whole))
		return NULL;
	ir_for_each_function (function, whole)
		if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage &&
		    LLVMGetFunctionCallConv(function) == LLVMCCallConv)
			LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
	return LLVMLinkModules2(needed, whole) ? NULL : needed;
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

static bool pass_alike(LLVMTargetDataRef layout, LLVMTypeRef given, LLVMTypeRef taken)
{
	/* SPIR-V has generic pointers where OpenCL C has private and local ones. They are cast later. */
	if (LLVMGetTypeKind(given) == LLVMPointerTypeKind && LLVMGetTypeKind(taken) == LLVMPointerTypeKind &&
	    (!LLVMGetPointerAddressSpace(given) || !LLVMGetPointerAddressSpace(taken)))
		return true;
	return LLVMGetTypeKind(given) == LLVMGetTypeKind(taken) &&
	       LLVMStoreSizeOfType(layout, given) == LLVMStoreSizeOfType(layout, taken);
}

static bool call_fits(LLVMTargetDataRef layout, LLVMValueRef call, LLVMValueRef function)
{
	LLVMTypeRef wanted = LLVMTypeOf(call), result = LLVMGetReturnType(LLVMGlobalGetValueType(function));
	bool fits = LLVMGetNumArgOperands(call) == LLVMCountParams(function) &&
	            (LLVMGetTypeKind(wanted) == LLVMVoidTypeKind || pass_alike(layout, wanted, result));
	for (unsigned i = 0; fits && i < LLVMCountParams(function); i++)
		fits = pass_alike(layout, LLVMTypeOf(LLVMGetOperand(call, i)), LLVMTypeOf(LLVMGetParam(function, i)));
	return fits;
}

/* LLVM links a call to whatever has the name, and the function would then read other values than were passed. */
static bool check_calls(LLVMModuleRef module)
{
	ir_for_each_function (function, module) {
		if (LLVMIsDeclaration(function))
			continue;
		for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
			LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
			if (call && LLVMGetCalledValue(call) == function &&
			    LLVMGetCalledFunctionType(call) != LLVMGlobalGetValueType(function) &&
			    !call_fits(LLVMGetModuleDataLayout(module), call, function))
				return report_error(
				        "%s is called with other types than it is defined with; its declarations "
				        "differ, or its objects are from different versions of LLVM",
				        ir_name(function));
		}
	}
	return true;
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
	return whole && check_calls(whole) ? whole : NULL;
}
