#include "compiler/host/kernel/item_parameters.h"

#include "compiler/host/kernel/kernel.h"

static struct array find_readers(LLVMValueRef function)
{
	struct array readers = { 0 };
	struct map seen = { 0 };
	for_each_in_function (instruction, function) {
		if (!calls(instruction, ITEM_VALUE_PREFIX) || map_get(&seen, callee_of(instruction)))
			continue;
		map_set(&seen, callee_of(instruction), instruction);
		array_push(&readers, callee_of(instruction));
	}
	return readers;
}

static LLVMValueRef extend_function(LLVMValueRef function, const struct array *readers)
{
	unsigned count = LLVMCountParams(function);
	LLVMTypeRef type = LLVMGlobalGetValueType(function), *types = scratch_new(LLVMTypeRef, count + readers->count);
	LLVMGetParamTypes(type, types);
	array_for_each (LLVMValueRef, reader, readers)
		types[count + reader_index] = LLVMGetReturnType(LLVMGlobalGetValueType(reader));
	type = LLVMFunctionType(LLVMGetReturnType(type), types, count + readers->count, false);
	LLVMValueRef extended = new_function_with_attributes_of(function, "", type);
	LLVMSetLinkage(extended, LLVMInternalLinkage);
	move_body(extended, function);
	for (unsigned i = 0; i < count; i++)
		LLVMReplaceAllUsesWith(LLVMGetParam(function, i), LLVMGetParam(extended, i));

	struct map parameters = { 0 };
	array_for_each (LLVMValueRef, reader, readers)
		map_set(&parameters, reader, LLVMGetParam(extended, count + reader_index));
	for_each_in_function (instruction, extended)
		if (calls(instruction, ITEM_VALUE_PREFIX))
			replace_instruction(instruction, map_get(&parameters, callee_of(instruction)));
	return extended;
}

/* The new call has no attributes of its own, and so follows those of the function. */
static void extend_call(LLVMValueRef call, LLVMValueRef extended, const struct array *readers)
{
	unsigned count = LLVMGetNumArgOperands(call);
	LLVMValueRef *arguments = scratch_new(LLVMValueRef, count + readers->count);
	for (unsigned i = 0; i < count; i++)
		arguments[i] = LLVMGetOperand(call, i);
	build_before(call);
	array_for_each (LLVMValueRef, reader, readers)
		arguments[count + reader_index] = build_call(reader, NULL);
	replace_instruction(call, build_call(extended, arguments));
}

void pass_item_values(LLVMValueRef function)
{
	struct array readers = find_readers(function), call_sites = users_of(function);
	array_for_each (LLVMValueRef, call, &call_sites)
		if (callee_of(call) != function)
			return;
	LLVMValueRef extended = extend_function(function, &readers);
	array_for_each (LLVMValueRef, call, &call_sites)
		extend_call(call, extended, &readers);
	const char *name = text_format("%s", ir_name(function));
	LLVMDeleteFunction(function);
	ir_set_name(extended, name);
}
