#include "compiler/host/kernel/synchronisation.h"

#include "compiler/host/kernel/kernel.h"

static bool is_private(LLVMValueRef pointer)
{
	while (LLVMIsAGetElementPtrInst(pointer))
		pointer = LLVMGetOperand(pointer, 0);
	return LLVMIsAAllocaInst(pointer);
}

static bool observes_others(LLVMValueRef instruction)
{
	LLVMValueRef pointer = accessed_pointer(instruction);
	return pointer && !is_plain_access(instruction) && LLVMGetFirstUse(instruction) && !is_private(pointer);
}

/* All of a called function counts as a loop. `callees` has those that were looked into. */
static bool call_may_wait(LLVMValueRef call, struct map *callees)
{
	LLVMValueRef callee = callee_of(call);
	if (!callee || LLVMIsDeclaration(callee))
		return !callee || !(function_is(callee, "nosync") || LLVMIsAMemIntrinsic(call));
	if (map_get(callees, callee))
		return false;
	map_set(callees, callee, callee);
	for_each_in_function (inner, callee)
		if (LLVMIsACallInst(inner) ? call_may_wait(inner, callees) : may_wait(inner, true))
			return true;
	return false;
}

bool may_wait(LLVMValueRef instruction, bool in_loop)
{
	if (LLVMIsACallInst(instruction))
		return call_may_wait(instruction, &(struct map){ 0 });
	return in_loop && (observes_others(instruction) || LLVMIsAFenceInst(instruction));
}

static void add_next_instructions(struct array *pending, LLVMValueRef instruction)
{
	if (!LLVMIsATerminatorInst(instruction)) {
		array_push(pending, LLVMGetNextInstruction(instruction));
		return;
	}
	for (unsigned i = 0; i < LLVMGetNumSuccessors(instruction); i++)
		array_push(pending, LLVMGetFirstInstruction(LLVMGetSuccessor(instruction, i)));
}

const struct map *find_synchronised_loads(LLVMValueRef function)
{
	struct array pending = { 0 };
	for_each_in_function (instruction, function)
		if (observes_others(instruction) || may_wait(instruction, false))
			array_push(&pending, instruction);

	struct map reached = { 0 }, *loads = scratch_new(struct map, 1);
	array_for_each (LLVMValueRef, instruction, &pending) {
		if (calls(instruction, BARRIER_FUNCTION) || map_get(&reached, instruction))
			continue;
		map_set(&reached, instruction, instruction);
		if (LLVMIsALoadInst(instruction))
			map_set(loads, instruction, instruction);
		add_next_instructions(&pending, instruction);
	}
	return loads;
}
