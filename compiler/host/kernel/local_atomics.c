/* One thread runs a whole work-group, so no other sees its local memory: an atomic update there needs no lock prefix,
 * and a volatile access that is no wait can be one of a whole vector. */
#include "compiler/host/kernel/kernel.h"

static bool is_local(LLVMValueRef pointer, LLVMValueRef function)
{
	while (LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) != LOCAL_ADDRESS_SPACE) {
		if (!LLVMIsAGetElementPtrInst(pointer) && !LLVMIsAAddrSpaceCastInst(pointer))
			return pointer == LLVMGetParam(function, ITEM_GROUP_SEGMENT);
		pointer = LLVMGetOperand(pointer, 0);
	}
	return true;
}

/* NULL for an operation that OpenCL C does not have. */
static LLVMValueRef build_update(LLVMAtomicRMWBinOp operation, LLVMValueRef old, LLVMValueRef operand)
{
	static const struct {
		LLVMAtomicRMWBinOp operation;
		LLVMOpcode opcode;
		const char *intrinsic;
	} updates[] = {
		{ LLVMAtomicRMWBinOpAdd, LLVMAdd, NULL },          { LLVMAtomicRMWBinOpSub, LLVMSub, NULL },
		{ LLVMAtomicRMWBinOpAnd, LLVMAnd, NULL },          { LLVMAtomicRMWBinOpOr, LLVMOr, NULL },
		{ LLVMAtomicRMWBinOpXor, LLVMXor, NULL },          { LLVMAtomicRMWBinOpMax, LLVMCall, "llvm.smax" },
		{ LLVMAtomicRMWBinOpMin, LLVMCall, "llvm.smin" },  { LLVMAtomicRMWBinOpUMax, LLVMCall, "llvm.umax" },
		{ LLVMAtomicRMWBinOpUMin, LLVMCall, "llvm.umin" }, { LLVMAtomicRMWBinOpFAdd, LLVMFAdd, NULL },
	};
	for (unsigned i = 0; i < ARRAY_SIZE(updates); i++) {
		if (updates[i].operation != operation)
			continue;
		if (updates[i].opcode == LLVMCall)
			return build_intrinsic(updates[i].intrinsic, LLVMTypeOf(old), (LLVMValueRef[]){ old, operand });
		return LLVMBuildBinOp(unit.builder, updates[i].opcode, old, operand, "");
	}
	return operation == LLVMAtomicRMWBinOpXchg ? operand : NULL;
}

static void unlock(LLVMValueRef atomic)
{
	build_before(atomic);
	LLVMValueRef pointer = accessed_pointer(atomic), operand = LLVMGetOperand(atomic, 1);
	LLVMValueRef old = LLVMBuildLoad2(unit.builder, LLVMTypeOf(operand), pointer, ""), result = old, updated;
	if (LLVMIsAAtomicCmpXchgInst(atomic)) {
		LLVMValueRef matches = LLVMBuildICmp(unit.builder, LLVMIntEQ, old, operand, "");
		updated = LLVMBuildSelect(unit.builder, matches, LLVMGetOperand(atomic, 2), old, "");
		result = LLVMBuildInsertValue(unit.builder, LLVMGetPoison(LLVMTypeOf(atomic)), old, 0, "");
		result = LLVMBuildInsertValue(unit.builder, result, matches, 1, "");
	} else if (!(updated = build_update(LLVMGetAtomicRMWBinOp(atomic), old, operand))) {
		return;
	}
	LLVMBuildStore(unit.builder, updated, pointer);
	replace_instruction(atomic, result);
}

void unlock_local_atomics(LLVMValueRef function)
{
	for_each_in_function (instruction, function)
		if ((LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction)) &&
		    is_local(accessed_pointer(instruction), function))
			unlock(instruction);
}

void drop_local_volatility(LLVMValueRef function)
{
	for_each_in_function (instruction, function)
		if ((LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
		    is_local(accessed_pointer(instruction), function))
			LLVMSetVolatile(instruction, false);
}
