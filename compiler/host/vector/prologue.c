#include "compiler/host/vector/prologue.h"

#include "compiler/host/kernel/kernel.h"

#define MAX_MOVED_DEPTH 12

struct prologue {
	LLVMValueRef function;
	struct map *members;
	LLVMValueRef end; /* the first instruction after it */
};

static bool points_into(LLVMValueRef pointer, LLVMValueRef base)
{
	return pointer == base || (LLVMIsAGetElementPtrInst(pointer) && LLVMGetOperand(pointer, 0) == base);
}

/* Every work-item writes the same into the group's state, so it does no harm to write it again. */
static bool has_effect(const struct prologue *prologue, LLVMValueRef instruction)
{
	if (LLVMIsAStoreInst(instruction))
		return !points_into(accessed_pointer(instruction), LLVMGetParam(prologue->function, ITEM_NEXT_STATE));
	if (LLVMIsACallInst(instruction))
		return !is_pure_call(instruction) && !is_mere_hint(instruction);
	if (accessed_pointer(instruction))
		return !is_plain_access(instruction);
	return LLVMIsATerminatorInst(instruction) || LLVMIsAFenceInst(instruction);
}

static bool is_harmless_anywhere(const struct prologue *prologue, LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction))
		return points_into(accessed_pointer(instruction), LLVMGetParam(prologue->function, ITEM_STATE));
	if (is_division(LLVMGetInstructionOpcode(instruction)))
		return LLVMIsAConstantInt(LLVMGetOperand(instruction, 1));
	return is_simple_operation(instruction);
}

static bool can_move(const struct prologue *prologue, LLVMValueRef value, unsigned depth)
{
	if (!LLVMIsAInstruction(value) || map_get(prologue->members, value))
		return true;
	if (depth > MAX_MOVED_DEPTH || !is_harmless_anywhere(prologue, value))
		return false;
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		if (!can_move(prologue, LLVMGetOperand(value, i), depth + 1))
			return false;
	return true;
}

static void move(struct prologue *prologue, LLVMValueRef value)
{
	if (!LLVMIsAInstruction(value) || map_get(prologue->members, value))
		return;
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		move(prologue, LLVMGetOperand(value, i));
	LLVMInstructionRemoveFromParent(value);
	build_before(prologue->end);
	LLVMInsertIntoBuilder(unit.builder, value);
	map_set(prologue->members, value, value);
}

struct map *gather_prologue(const struct divergence *divergence, LLVMValueRef function)
{
	struct prologue prologue = { function, scratch_new(struct map, 1), ir_first_instruction(function) };
	for (; !has_effect(&prologue, prologue.end); prologue.end = LLVMGetNextInstruction(prologue.end))
		map_set(prologue.members, prologue.end, prologue.end);

	struct array wanted = { 0 };
	for_each_in_function (instruction, function)
		if (shape_of(divergence, instruction).is_guess || compares_linear_value(divergence, instruction))
			array_push(&wanted, instruction);
	array_for_each (LLVMValueRef, instruction, &wanted)
		if (can_move(&prologue, instruction, 0))
			move(&prologue, instruction);
	return prologue.members;
}
