#include "compiler/host/vector/masks.h"

#include "compiler/host/kernel/cpu.h"
#include "compiler/ir/edit.h"

struct masks {
	struct map wide; /* for each mask, the one with all bits of each lane set or clear */
	struct array widened;
};

static bool is_mask(LLVMValueRef value)
{
	return is_vector(LLVMTypeOf(value)) && element_type(LLVMTypeOf(value)) == unit.i1;
}

static bool is_logic(LLVMValueRef mask)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(mask);
	return opcode == LLVMPHI || opcode == LLVMAnd || opcode == LLVMOr || opcode == LLVMXor ||
	       opcode == LLVMFreeze || opcode == LLVMSelect;
}

static LLVMValueRef widen(struct masks *masks, LLVMValueRef mask);

static LLVMValueRef widen_logic(struct masks *masks, LLVMValueRef mask)
{
	LLVMValueRef operands[3] = { 0 };
	for (int i = 0; i < LLVMGetNumOperands(mask); i++)
		if (is_mask(LLVMGetOperand(mask, i)))
			operands[i] = widen(masks, LLVMGetOperand(mask, i));
	if (map_get(&masks->wide, mask)) /* by way of a loop */
		return map_get(&masks->wide, mask);
	build_before(mask);
	if (LLVMIsAFreezeInst(mask))
		return operands[0];
	if (!LLVMIsASelectInst(mask))
		return LLVMBuildBinOp(unit.builder, LLVMGetInstructionOpcode(mask), operands[0], operands[1], "");
	if (!operands[0]) {
		LLVMValueRef condition = LLVMBuildSExt(unit.builder, LLVMGetOperand(mask, 0), unit.i32, "");
		operands[0] = build_repeat(condition, element_count(LLVMTypeOf(mask)));
	}
	if (operands[1] == LLVMConstAllOnes(LLVMTypeOf(operands[1])))
		return LLVMBuildOr(unit.builder, operands[0], operands[2], "");
	LLVMValueRef others = LLVMBuildAnd(unit.builder, LLVMBuildNot(unit.builder, operands[0], ""), operands[2], "");
	return LLVMBuildOr(unit.builder, LLVMBuildAnd(unit.builder, operands[0], operands[1], ""), others, "");
}

static LLVMValueRef widen(struct masks *masks, LLVMValueRef mask)
{
	LLVMTypeRef type = with_element(LLVMTypeOf(mask), unit.i32);
	LLVMValueRef wide = map_get(&masks->wide, mask);
	if (wide)
		return wide;
	if (LLVMIsConstant(mask))
		return LLVMIsUndef(mask) ? LLVMConstNull(type) : LLVMBuildSExt(unit.builder, mask, type, "");

	if (LLVMIsAPHINode(mask)) {
		build_before(mask);
		wide = LLVMBuildPhi(unit.builder, type, "");
	} else if (is_logic(mask)) {
		wide = widen_logic(masks, mask);
	} else {
		build_after(mask);
		wide = LLVMBuildSExt(unit.builder, mask, type, "");
	}
	if (!map_get(&masks->wide, mask))
		array_push(&masks->widened, mask);
	map_set(&masks->wide, mask, wide);
	for (unsigned i = 0; LLVMIsAPHINode(mask) && i < LLVMCountIncoming(mask); i++) {
		LLVMValueRef value = widen(masks, LLVMGetIncomingValue(mask, i));
		LLVMBasicBlockRef from = LLVMGetIncomingBlock(mask, i);
		LLVMAddIncoming(wide, &value, &from, 1);
	}
	return wide;
}

static bool leaves_block(LLVMValueRef mask)
{
	for_each_use (use, mask)
		if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(mask))
			return true;
	return LLVMIsAPHINode(mask);
}

static bool combines_wide_mask(const struct masks *masks, LLVMValueRef mask)
{
	for (int i = 0; is_logic(mask) && i < LLVMGetNumOperands(mask); i++)
		if (map_get(&masks->wide, LLVMGetOperand(mask, i)))
			return true;
	return false;
}

static LLVMValueRef build_signs(LLVMValueRef wide)
{
	return LLVMBuildICmp(unit.builder, LLVMIntSLT, wide, LLVMConstNull(LLVMTypeOf(wide)), "");
}

/* For a test whether any lane is set, or all are, a mask of several registers is first folded into one. */
static void fold_test(LLVMValueRef test, LLVMValueRef wide)
{
	LLVMValueRef bound = LLVMIsAICmpInst(test) ? LLVMIsAConstantInt(LLVMGetOperand(test, 1)) : NULL;
	LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
	unsigned count = element_count(LLVMTypeOf(wide)), lanes = cpu.vector_bytes / sizeof(int32_t);
	if (!bound || (predicate != LLVMIntEQ && predicate != LLVMIntNE) || !is_power_of_two(count) || count <= lanes ||
	    (!LLVMIsNull(bound) && bound != LLVMConstAllOnes(LLVMTypeOf(bound))))
		return;
	build_before(test);
	for (; count > lanes; count /= 2)
		wide = LLVMBuildBinOp(unit.builder, LLVMIsNull(bound) ? LLVMOr : LLVMAnd,
		                      build_slice(wide, 0, count / 2), build_slice(wide, count / 2, count / 2), "");
	LLVMTypeRef bits = LLVMIntTypeInContext(unit.context, lanes);
	LLVMSetOperand(test, 0, LLVMBuildBitCast(unit.builder, build_signs(wide), bits, ""));
	LLVMSetOperand(test, 1, const_like(bits, LLVMIsNull(bound) ? 0 : -1));
}

static void use_wide_mask(const struct masks *masks, LLVMValueRef mask)
{
	LLVMValueRef wide = map_get(&masks->wide, mask);
	struct array users = users_of(mask);
	array_for_each (LLVMValueRef, user, &users) {
		if (user == wide || (map_get(&masks->wide, user) && is_logic(user)))
			continue;
		struct array tests = LLVMIsABitCastInst(user) ? users_of(user) : (struct array){ 0 };
		array_for_each (LLVMValueRef, test, &tests)
			fold_test(test, wide);
		build_before(user);
		for (int i = 0; i < LLVMGetNumOperands(user); i++)
			if (LLVMGetOperand(user, i) == mask)
				LLVMSetOperand(user, i, build_signs(wide));
	}
}

void widen_masks(void)
{
	if (cpu.x86_64_level >= 4)
		return;
	struct masks masks = { 0 };
	ir_for_each_function (function, unit.module)
		for_each_in_function (instruction, function)
			if (is_mask(instruction) &&
			    (leaves_block(instruction) || combines_wide_mask(&masks, instruction)))
				widen(&masks, instruction);
	array_for_each (LLVMValueRef, mask, &masks.widened)
		use_wide_mask(&masks, mask);
	array_for_each (LLVMValueRef, mask, &masks.widened)
		if (is_logic(mask))
			replace_instruction(mask, LLVMGetPoison(LLVMTypeOf(mask)));
}
