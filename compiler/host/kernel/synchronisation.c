#include "compiler/host/kernel/synchronisation.h"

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
