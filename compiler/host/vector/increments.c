#include "compiler/host/vector/increments.h"

#include "compiler/host/kernel/kernel.h"

#define MAX_DEPTH 6

static bool is_fixed(LLVMValueRef value, unsigned depth)
{
	if (LLVMIsAArgument(value))
		return parameter_number(value) >= ITEM_GROUP_ID_X && parameter_number(value) != ITEM_LINEAR_ID;
	for (int i = 0; LLVMIsAInstruction(value) && i < LLVMGetNumOperands(value); i++)
		if (depth > MAX_DEPTH || !is_fixed(LLVMGetOperand(value, i), depth + 1))
			return false;
	return LLVMIsConstant(value) || is_simple_operation(value);
}

/* Whether it becomes an address with nothing added but arguments and sizes. What else is added would be the column of a
 * matrix, whose rows are never of length 1. */
static bool is_whole_index(LLVMValueRef product)
{
	struct array values = { 0 };
	struct map seen = { 0 };
	bool is_index = false;
	array_push(&values, product);
	array_for_each (LLVMValueRef, value, &values) {
		for_each_use (use, value) {
			LLVMValueRef user = LLVMGetUser(use);
			bool is_sum = LLVMGetInstructionOpcode(user) == LLVMAdd || LLVMIsAGetElementPtrInst(user);
			is_index |= accessed_pointer(user) == value;
			for (int i = 0; is_sum && i < LLVMGetNumOperands(user); i++)
				if (LLVMGetOperand(user, i) != value && !is_fixed(LLVMGetOperand(user, i), 0))
					return false;
			if ((is_sum || LLVMIsACastInst(user) || LLVMIsAPHINode(user)) && !map_get(&seen, user)) {
				map_set(&seen, user, user);
				array_push(&values, user);
			}
		}
	}
	return is_index;
}

static bool is_increment(const struct divergence *divergence, LLVMValueRef argument)
{
	struct array copies = { 0 };
	bool scales_index = false;
	array_push(&copies, argument);
	array_for_each (LLVMValueRef, copy, &copies) {
		for_each_use (use, copy) {
			LLVMValueRef user = LLVMGetUser(use);
			LLVMOpcode opcode = LLVMGetInstructionOpcode(user);
			if (opcode == LLVMSExt || opcode == LLVMZExt) {
				array_push(&copies, user);
				continue;
			}
			if (opcode != LLVMMul && opcode != LLVMShl)
				return false;
			LLVMValueRef other = LLVMGetOperand(user, LLVMGetOperand(user, 0) == copy);
			if (opcode != LLVMMul || shape_of(divergence, other).stride != 1)
				continue;
			if (!is_whole_index(user))
				return false;
			scales_index = true;
		}
	}
	return scales_index;
}

struct array find_increments(const struct divergence *divergence, LLVMValueRef function)
{
	struct array increments = { 0 };
	for (unsigned i = ITEM_VALUE_COUNT; i < LLVMCountParams(function); i++)
		if (is_increment(divergence, LLVMGetParam(function, i)))
			array_push(&increments, LLVMGetParam(function, i));
	return increments;
}
