#include "compiler/ir/calls.h"

#include "compiler/ir/edit.h"

static bool can_cast(LLVMTypeRef from, LLVMTypeRef to)
{
	return from == to || (is_kind(from, LLVMPointerTypeKind) && is_kind(to, LLVMPointerTypeKind));
}

static bool differs_in_pointers(LLVMValueRef call, LLVMValueRef function)
{
	LLVMTypeRef type = LLVMGlobalGetValueType(function);
	if (callee_of(call) != function || LLVMGetCalledFunctionType(call) == type ||
	    LLVMGetNumArgOperands(call) != LLVMCountParams(function))
		return false;
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		if (!can_cast(LLVMTypeOf(LLVMGetOperand(call, i)), LLVMTypeOf(LLVMGetParam(function, i))))
			return false;
	return can_cast(LLVMGetReturnType(type), LLVMTypeOf(call));
}

static LLVMValueRef build_cast(LLVMBuilderRef builder, LLVMValueRef value, LLVMTypeRef type)
{
	return LLVMTypeOf(value) == type ? value : LLVMBuildAddrSpaceCast(builder, value, type, "");
}

static void call_with_casts(LLVMBuilderRef builder, LLVMValueRef call, LLVMValueRef function)
{
	LLVMPositionBuilderBefore(builder, call);
	unsigned count = LLVMCountParams(function);
	LLVMValueRef *arguments = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		arguments[i] = build_cast(builder, LLVMGetOperand(call, i), LLVMTypeOf(LLVMGetParam(function, i)));
	LLVMValueRef result = LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments, count, "");
	replace_instruction(call, build_cast(builder, result, LLVMTypeOf(call)));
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
