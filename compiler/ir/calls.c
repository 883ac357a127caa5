#include "compiler/ir/calls.h"

#include "compiler/ir/edit.h"

static bool can_cast(LLVMTypeRef from, LLVMTypeRef to)
{
	return from == to || (is_kind(from, LLVMPointerTypeKind) && is_kind(to, LLVMPointerTypeKind));
}

/* SPIR-V passes the place for a structure that is returned, before the arguments. */
static bool passes_place_of_result(LLVMValueRef call, LLVMValueRef function)
{
	return is_kind(LLVMGetReturnType(LLVMGlobalGetValueType(function)), LLVMStructTypeKind) &&
	       is_kind(LLVMTypeOf(call), LLVMVoidTypeKind) && LLVMGetNumArgOperands(call) &&
	       is_kind(LLVMTypeOf(LLVMGetOperand(call, 0)), LLVMPointerTypeKind);
}

static bool differs_in_pointers(LLVMValueRef call, LLVMValueRef function)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function);
	if (callee_of(call) != function || LLVMGetCalledFunctionType(call) == type)
		return false;
	unsigned first = passes_place_of_result(call, function);
	if (LLVMGetNumArgOperands(call) != first + LLVMCountParams(function))
		return false;
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		if (!can_cast(LLVMTypeOf(LLVMGetOperand(call, first + i)), LLVMTypeOf(LLVMGetParam(function, i))))
			return false;
	return first || can_cast(LLVMGetReturnType(type), LLVMTypeOf(call));
}

static LLVMValueRef build_cast(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type)
{
	return LLVMTypeOf(value) == type ? value : LLVMBuildAddrSpaceCast(builder, value, type, "");
}

static void call_with_casts(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef function)
{
	LLVMPositionBuilderBefore(builder, call);
	unsigned first = passes_place_of_result(call, function), count = LLVMCountParams(function);
	LLVMValueRef *arguments = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		arguments[i] =
		        build_cast(builder, LLVMGetOperand(call, first + i), LLVMTypeOf(LLVMGetParam(function, i)));
	LLVMValueRef result = LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
	if (first)
		LLVMBuildStore(builder, result, LLVMGetOperand(call, 0));
	else
		LLVMReplaceAllUsesWith(call, build_cast(builder, result, LLVMTypeOf(call)));
	LLVMInstructionEraseFromParent(call);
}

void cast_pointers_of_calls(LLVMModuleRef module)
{
	LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(module));
	ir_for_each_function (function, module) {
		struct array users = { 0 };
		for_each_use (use, function)
			if (differs_in_pointers(LLVMGetUser(use), function))
				array_push(&users, LLVMGetUser(use));
		array_for_each (LLVMValueRef, call, &users)
			call_with_casts(builder, call, function);
	}
	LLVMDisposeBuilder(builder);
}
