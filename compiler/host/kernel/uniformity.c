#include "compiler/host/kernel/uniformity.h"

#include "compiler/host/kernel/kernel.h"
#include "kernels/abi/host_kernel.h"

static bool is_id(unsigned parameter)
{
	return parameter <= ITEM_GLOBAL_ID_HIGH_Z || parameter == ITEM_LINEAR_ID;
}

bool analyse_group(struct divergence *divergence, LLVMValueRef function, const struct map *unstable_loads)
{
	struct shape *shapes = scratch_new(struct shape, LLVMCountParams(function));
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		shapes[i] = is_id(i) ? VARYING : UNIFORM;
	*divergence = (struct divergence){ .lanes = HOST_MAX_GROUP_SIZE, .unshared_loads = unstable_loads };
	return divergence_analyse(divergence, function, shapes);
}

static bool stores_to_next_state(LLVMValueRef instruction)
{
	return base_pointer(accessed_pointer(instruction)) == LLVMGetParam(function_of(instruction), ITEM_NEXT_STATE);
}

static bool has_other_effect(LLVMValueRef instruction)
{
	if (accessed_pointer(instruction))
		return !is_plain_access(instruction) ||
		       (LLVMIsAStoreInst(instruction) && !stores_to_next_state(instruction));
	return LLVMIsACallInst(instruction) ? !is_pure_call(instruction) : LLVMIsAFenceInst(instruction) != NULL;
}

bool only_advances_state(LLVMValueRef region)
{
	for (enum item_value value = 0; value < ITEM_VALUE_COUNT; value++)
		if (is_id(value) && LLVMGetFirstUse(LLVMGetParam(region, value)))
			return false;
	for_each_in_function (instruction, region)
		if (has_other_effect(instruction))
			return false;
	return true;
}
