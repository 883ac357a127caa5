#include "compiler/host/kernel/stable_loads.h"

#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/images.h"
#include "compiler/host/kernel/kernel.h"
#include "compiler/host/kernel/sub_groups.h"

/* What one work-item can change for another. Private and constant memory are neither. */
enum {
	MEMORY_GLOBAL = 1,
	MEMORY_LOCAL = 2,
	MEMORY_ANY = MEMORY_GLOBAL | MEMORY_LOCAL,
};

static unsigned memory_of_parameter(LLVMValueRef function, LLVMValueRef parameter)
{
	if (parameter == LLVMGetParam(function, ITEM_GROUP_SEGMENT))
		return MEMORY_LOCAL;
	/* The work-group functions carry only their result cell over a barrier, and read it where nobody writes it. */
	if (parameter == LLVMGetParam(function, ITEM_PRIVATE_SEGMENT) ||
	    parameter == LLVMGetParam(function, ITEM_EXCHANGE))
		return 0;
	/* A structure among the arguments is never written. */
	for (unsigned i = ITEM_VALUE_COUNT; i < LLVMCountParams(function); i++)
		if (parameter == LLVMGetParam(function, i))
			return 0;
	return MEMORY_ANY;
}

static unsigned memory_at(LLVMValueRef function, LLVMValueRef pointer)
{
	unsigned memory = 0;
	struct array origins = pointer_origins(pointer, true);
	array_for_each (LLVMValueRef, origin, &origins) {
		unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(origin));
		if (space == GLOBAL_ADDRESS_SPACE || space == LOCAL_ADDRESS_SPACE)
			memory |= space == GLOBAL_ADDRESS_SPACE ? MEMORY_GLOBAL : MEMORY_LOCAL;
		else if (space != CONSTANT_ADDRESS_SPACE)
			memory |= memory_of_parameter(function, origin);
	}
	return memory;
}

/* An atomic or volatile read counts as a write: it may be how the group takes turns with others, or with the host. */
static unsigned memory_changed_by(LLVMValueRef instruction)
{
	LLVMValueRef function = function_of(instruction), pointer = accessed_pointer(instruction);
	if (pointer)
		return LLVMIsALoadInst(instruction) && is_plain_access(instruction) ? 0 : memory_at(function, pointer);
	if (!LLVMIsACallInst(instruction) || is_pure_call(instruction) || is_mere_hint(instruction) ||
	    reads_texel(instruction) || calls(instruction, LANES_PREFIX))
		return 0;
	if (writes_texel(instruction))
		return MEMORY_GLOBAL;
	return LLVMIsAMemIntrinsic(instruction) ? memory_at(function, LLVMGetOperand(instruction, 0)) : MEMORY_ANY;
}

/* The instructions that may run from `first` until the next barrier. */
static struct array reach_from(LLVMValueRef first)
{
	struct array reached = { 0 }, starts = { 0 };
	struct map seen = { 0 };
	array_push(&starts, first);
	array_for_each (LLVMValueRef, start, &starts) {
		if (map_get(&seen, start))
			continue;
		map_set(&seen, start, start);
		for (LLVMValueRef at = start; at && !calls(at, BARRIER_FUNCTION); at = LLVMGetNextInstruction(at)) {
			array_push(&reached, at);
			for (unsigned i = 0; LLVMIsATerminatorInst(at) && i < LLVMGetNumSuccessors(at); i++)
				array_push(&starts, LLVMGetFirstInstruction(LLVMGetSuccessor(at, i)));
		}
	}
	return reached;
}

static void add_unstable_loads(struct map *loads, LLVMValueRef first)
{
	struct array reached = reach_from(first);
	unsigned changed = 0;
	array_for_each (LLVMValueRef, instruction, &reached)
		changed |= memory_changed_by(instruction);
	array_for_each (LLVMValueRef, instruction, &reached)
		if (LLVMIsALoadInst(instruction) &&
		    (changed & memory_at(function_of(first), accessed_pointer(instruction))))
			map_set(loads, instruction, instruction);
}

const struct map *find_unstable_loads(LLVMValueRef function)
{
	struct map *loads = scratch_new(struct map, 1);
	add_unstable_loads(loads, ir_first_instruction(function));
	for_each_in_function (instruction, function)
		if (calls(instruction, BARRIER_FUNCTION))
			add_unstable_loads(loads, LLVMGetNextInstruction(instruction));
	return loads;
}
