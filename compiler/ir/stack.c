#include "compiler/ir/stack.h"

uint64_t variable_bytes(LLVMValueRef variable)
{
	uint64_t count = LLVMConstIntGetZExtValue(LLVMGetOperand(variable, 0));
	return align_up(size_of(LLVMGetAllocatedType(variable)) * count, LLVMGetAlignment(variable));
}

static uint64_t saturated_sum(uint64_t a, uint64_t b)
{
	return a + MIN(b, UINT64_MAX - a);
}

static bool is_computed(LLVMValueRef value)
{
	return LLVMIsAInstruction(value) || LLVMIsAArgument(value);
}

static struct stack_need measure(struct map *known, LLVMValueRef function)
{
	struct stack_need *kept = map_get(known, function);
	if (kept)
		return *kept;
	/* Only a call from within finds this. */
	kept = scratch_new(struct stack_need, 1);
	*kept = (struct stack_need){ .unbounded = function, .reason = "is recursive" };
	map_set(known, function, kept);

	struct stack_need need = { 0 };
	uint64_t deepest_call = 0;
	for_each_in_function (instruction, function) {
		struct stack_need part = { 0 };
		if (callee_of(instruction))
			part = measure(known, callee_of(instruction));
		else if (LLVMIsACallInst(instruction) && is_computed(LLVMGetCalledValue(instruction)))
			part = (struct stack_need){ .unbounded = function, .reason = "calls through a pointer" };
		else if (LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)))
			part = (struct stack_need){ .unbounded = function, .reason = "allocates a variable size" };
		else if (LLVMIsAAllocaInst(instruction))
			need.bytes = saturated_sum(need.bytes, variable_bytes(instruction));
		deepest_call = MAX(deepest_call, part.bytes);
		if (part.unbounded)
			need = (struct stack_need){ need.bytes, part.unbounded, part.reason };
	}
	need.bytes = saturated_sum(need.bytes, deepest_call);
	return *kept = need;
}

struct stack_need stack_need_of(LLVMValueRef function)
{
	return measure(&(struct map){ 0 }, function);
}
