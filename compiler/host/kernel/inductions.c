#include "compiler/host/kernel/inductions.h"

/* The same step from `from`, or NULL unless `step` advances `phi` by something uniform. */
static LLVMValueRef build_step(const struct divergence *divergence, LLVMValueRef step, LLVMValueRef phi,
                               LLVMValueRef from)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
	if (opcode != LLVMAdd && opcode != LLVMSub && opcode != LLVMGetElementPtr)
		return NULL;
	int count = LLVMGetNumOperands(step), place = opcode == LLVMAdd && LLVMGetOperand(step, 1) == phi;
	LLVMValueRef *operands = scratch_new(LLVMValueRef, count);
	for (int i = 0; i < count; i++) {
		LLVMValueRef operand = LLVMGetOperand(step, i);
		if (i == place ? operand != phi : !is_uniform(divergence, operand))
			return NULL;
		operands[i] = i == place ? from : operand;
	}
	build_before(step);
	if (opcode == LLVMGetElementPtr)
		return LLVMBuildGEP2(unit.builder, LLVMGetGEPSourceElementType(step), from, operands + 1, count - 1,
		                     "");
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
		build_step(divergence, incoming_value(phi, blocks[1]), phi, distance),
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
