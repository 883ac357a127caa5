#include "compiler/host/kernel/inductions.h"

#define MAX_STEPS_PER_TURN 64

/* The same steps from `from`, or NULL unless those that end with `step` advance `phi` by uniform amounts. */
static LLVMValueRef build_steps(const struct divergence *divergence, LLVMValueRef step, LLVMValueRef phi,
                                LLVMValueRef from, unsigned depth)
{
	if (step == phi)
		return from;
	LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
	if ((opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMGetElementPtr) || depth == MAX_STEPS_PER_TURN)
		return NULL;
	int count = LLVMGetNumOperands(step),
	    place = opcode == LLVMAdd && is_uniform(divergence, LLVMGetOperand(step, 0));
	LLVMValueRef *operands = scratch_new(LLVMValueRef, count);
	for (int i = 0; i < count; i++) {
		operands[i] = LLVMGetOperand(step, i);
		if (i != place && !is_uniform(divergence, operands[i]))
			return NULL;
	}
	if (!(operands[place] = build_steps(divergence, operands[place], phi, from, depth + 1)))
		return NULL;
	build_before(step);
	if (opcode == LLVMGetElementPtr)
		return LLVMBuildGEP2(unit.builder, LLVMGetGEPSourceElementType(step), operands[0], operands + 1,
		                     count - 1, "");
	return LLVMBuildBinOp(unit.builder, opcode, operands[0], operands[1], "");
}

static bool share_steps(const struct divergence *divergence, const struct cfg_block *header, LLVMValueRef phi)
{
	if (shape_of(divergence, phi).kind != SHAPE_VARYING || is_vector(LLVMTypeOf(phi)))
		return false;
	LLVMBasicBlockRef blocks[] = { header->dominator->llvm, LLVMGetIncomingBlock(phi, 0) };
	if (blocks[1] == blocks[0])
		blocks[1] = LLVMGetIncomingBlock(phi, 1);

	build_before(phi);
	LLVMValueRef distance = LLVMBuildPhi(unit.builder, LLVMTypeOf(phi), "");
	LLVMValueRef values[] = {
		LLVMConstNull(LLVMTypeOf(phi)),
		build_steps(divergence, incoming_value(phi, blocks[1]), phi, distance, 0),
	};
	if (!values[1]) {
		LLVMInstructionEraseFromParent(distance);
		return false;
	}
	LLVMAddIncoming(distance, values, blocks, ARRAY_SIZE(blocks));
	build_after(phi);
	if (is_kind(LLVMTypeOf(phi), LLVMPointerTypeKind))
		distance = LLVMBuildPtrToInt(unit.builder, distance, unit.i64, "");
	/* The phi stays, unused: the analysis would take a new value at its address for it. */
	LLVMReplaceAllUsesWith(phi, build_advance(incoming_value(phi, blocks[0]), distance));
	LLVMSetOperand(phi, 0, LLVMGetPoison(LLVMTypeOf(phi)));
	LLVMSetOperand(phi, 1, LLVMGetPoison(LLVMTypeOf(phi)));
	return true;
}

bool share_induction_steps(const struct divergence *divergence, const struct cfg_block *header)
{
	bool changed = false;
	for_each_instruction (instruction, header->llvm)
		if (LLVMIsAPHINode(instruction) && LLVMCountIncoming(instruction) == 2)
			changed |= share_steps(divergence, header, instruction);
	return changed;
}
