/* Which elements of a vector the source really reads or writes. */
#include "compiler/check/pass.h"

#define ALL_LANES UINT16_MAX
#define MAX_LANES 16

static uint16_t lane_bit(LLVMValueRef index)
{
	return LLVMIsAConstantInt(index) ? 1u << LLVMConstIntGetZExtValue(index) % MAX_LANES : ALL_LANES;
}

static uint16_t lanes_shuffled(LLVMValueRef vector, LLVMValueRef shuffle)
{
	int count = element_count(LLVMTypeOf(vector));
	uint16_t wanted = lanes_used(shuffle), lanes = 0;
	for (unsigned i = 0; i < LLVMGetNumMaskElements(shuffle); i++) {
		int pick = LLVMGetMaskValue(shuffle, i);
		if (pick >= 0 && wanted >> i & 1 && LLVMGetOperand(shuffle, pick / count) == vector)
			lanes |= 1u << pick % count;
	}
	return lanes;
}

uint16_t lanes_used(LLVMValueRef vector)
{
	uint16_t lanes = 0;
	for_each_use (use, vector) {
		LLVMValueRef user = LLVMGetUser(use);
		if (LLVMIsAExtractElementInst(user))
			lanes |= lane_bit(LLVMGetOperand(user, 1));
		else if (LLVMIsAShuffleVectorInst(user))
			lanes |= lanes_shuffled(vector, user);
		else
			return ALL_LANES;
	}
	return lanes;
}

/* Whether that lane of `value` is element `place` of `load`, or nothing at all. */
static bool is_put_back(LLVMValueRef value, int lane, LLVMValueRef load, int place)
{
	if (LLVMIsAInsertElementInst(value))
		return !(lane_bit(LLVMGetOperand(value, 2)) >> lane & 1) &&
		       is_put_back(LLVMGetOperand(value, 0), lane, load, place);
	if (!LLVMIsAShuffleVectorInst(value))
		return value == load && lane == place;
	int pick = LLVMGetMaskValue(value, lane), count = element_count(LLVMTypeOf(LLVMGetOperand(value, 0)));
	return pick < 0 || is_put_back(LLVMGetOperand(value, pick / count), pick % count, load, place);
}

LLVMValueRef lanes_changed(LLVMValueRef store, uint16_t *lanes)
{
	LLVMValueRef value = LLVMGetOperand(store, 0), load = LLVMGetPreviousInstruction(store);
	while (load && (LLVMIsAInsertElementInst(load) || LLVMIsAShuffleVectorInst(load)))
		load = LLVMGetPreviousInstruction(load);
	if (!load || !LLVMIsALoadInst(load) || !is_vector(LLVMTypeOf(value)) || load == value ||
	    accessed_pointer(load) != accessed_pointer(store) || users_of(load).count != 1)
		return NULL;
	*lanes = 0;
	unsigned count = element_count(LLVMTypeOf(value));
	for (unsigned lane = 0; lane < count; lane++)
		*lanes |= !is_put_back(value, lane, load, lane) << lane;
	return *lanes && *lanes != (1u << count) - 1 ? load : NULL;
}
