/* Calls into the checker. They go through the table that the kernel's entry is handed. */
#include "compiler/check/pass.h"

#define HOOKS_VARIABLE "check.hooks"
#define MAX_ARGUMENTS 8

LLVMValueRef hooks_variable(void)
{
	LLVMValueRef variable = LLVMGetNamedGlobal(unit.module, HOOKS_VARIABLE);
	if (variable)
		return variable;
	variable = LLVMAddGlobal(unit.module, unit.pointer, HOOKS_VARIABLE);
	LLVMSetInitializer(variable, LLVMConstNull(unit.pointer));
	return variable;
}

static LLVMTypeRef integer_like(LLVMTypeRef type)
{
	return LLVMIntTypeInContext(unit.context, LLVMSizeOfTypeInBits(unit.layout, type));
}

LLVMValueRef as_word(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	if (is_kind(type, LLVMPointerTypeKind))
		return LLVMBuildPtrToInt(unit.builder, value, unit.i64, "");
	value = LLVMBuildBitCast(unit.builder, value, integer_like(type), "");
	return LLVMBuildIntCast2(unit.builder, value, unit.i64, false, "");
}

LLVMValueRef from_word(LLVMValueRef word, LLVMTypeRef type)
{
	if (is_kind(type, LLVMPointerTypeKind))
		return LLVMBuildIntToPtr(unit.builder, word, type, "");
	word = LLVMBuildIntCast2(unit.builder, word, integer_like(type), false, "");
	return LLVMBuildBitCast(unit.builder, word, type, "");
}

LLVMValueRef call_hook(LLVMTypeRef result, size_t offset, LLVMValueRef *arguments)
{
	LLVMTypeRef types[MAX_ARGUMENTS];
	unsigned count = 0;
	for (; arguments[count]; count++) {
		LLVMValueRef value = arguments[count];
		bool is_pointer = is_kind(LLVMTypeOf(value), LLVMPointerTypeKind);
		types[count] = is_pointer ? unit.pointer : unit.i64;
		arguments[count] =
		        is_pointer ? LLVMBuildPointerCast(unit.builder, value, unit.pointer, "") : as_word(value);
	}
	LLVMValueRef table = LLVMBuildLoad2(unit.builder, unit.pointer, hooks_variable(), "");
	LLVMValueRef hook = LLVMBuildLoad2(unit.builder, unit.pointer, build_offset(table, const_i64(offset)), "");
	return LLVMBuildCall2(unit.builder, LLVMFunctionType(result, types, count, false), hook, arguments, count, "");
}
