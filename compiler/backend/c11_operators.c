/* The operators of cl_amd_c11_atomics. */
#include "compiler/backend/backend.h"
#include "compiler/ir/edit.h"

#define SEQUENTIAL LLVMAtomicOrderingSequentiallyConsistent

static LLVMValueRef stored_value(LLVMValueRef store)
{
	return LLVMGetOperand(store, 0);
}

/* The header's atomic types are volatile ones, so any volatile access of their size to shared memory may be to one. */
static bool could_be_atomic(LLVMValueRef instruction)
{
	if (!(LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) || !LLVMGetVolatile(instruction) ||
	    LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic)
		return false;
	unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(accessed_pointer(instruction)));
	LLVMTypeRef type = accessed_type(instruction);
	return (space == GLOBAL_ADDRESS_SPACE || space == LOCAL_ADDRESS_SPACE) &&
	       (type == unit.i32 || type == unit.i64 || is_kind(type, LLVMFloatTypeKind) ||
	        is_kind(type, LLVMDoubleTypeKind));
}

static bool is_aligned(LLVMValueRef access)
{
	return LLVMGetAlignment(access) >= size_of(accessed_type(access));
}

static bool is_arithmetic(LLVMValueRef value)
{
	return LLVMIsABinaryOperator(value) || LLVMIsAUnaryOperator(value) || LLVMIsACastInst(value) ||
	       calls(value, "llvm.fmuladd.");
}

/* For ++, -- and a compound assignment, clang computes the address and the right side first. Then come a load, nothing
 * but arithmetic, and the store. Returns that load, or NULL. */
static LLVMValueRef start_of_update(LLVMValueRef store)
{
	LLVMValueRef last = LLVMGetPreviousInstruction(store), load = last;
	while (load && is_arithmetic(load))
		load = LLVMGetPreviousInstruction(load);
	bool matches = load != last && LLVMIsALoadInst(load) && could_be_atomic(load) &&
	               accessed_pointer(load) == accessed_pointer(store) && accessed_type(load) == accessed_type(store);
	return matches ? load : NULL;
}

/* Atomic arithmetic wraps around. */
static void allow_overflow(LLVMValueRef load, LLVMValueRef store)
{
	for (LLVMValueRef step = load; step != store; step = LLVMGetNextInstruction(step)) {
		LLVMOpcode opcode = LLVMGetInstructionOpcode(step);
		if (opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMMul)
			LLVMSetNSW(step, false);
	}
}

static bool update_by_one_instruction(LLVMValueRef load, LLVMValueRef store)
{
	static const struct {
		LLVMOpcode plain;
		LLVMAtomicRMWBinOp atomic;
	} operations[] = {
		{ LLVMAdd, LLVMAtomicRMWBinOpAdd }, { LLVMSub, LLVMAtomicRMWBinOpSub },
		{ LLVMAnd, LLVMAtomicRMWBinOpAnd }, { LLVMOr, LLVMAtomicRMWBinOpOr },
		{ LLVMXor, LLVMAtomicRMWBinOpXor },
	};
	LLVMValueRef step = LLVMGetNextInstruction(load);
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		if (step != stored_value(store) || LLVMGetInstructionOpcode(step) != operations[i].plain ||
		    LLVMGetOperand(step, 0) != load || LLVMGetOperand(step, 1) == load)
			continue;
		build_before(load);
		LLVMValueRef old = LLVMBuildAtomicRMW(unit.builder, operations[i].atomic, accessed_pointer(load),
		                                      LLVMGetOperand(step, 1), SEQUENTIAL, false);
		LLVMSetVolatile(old, true);
		replace_instruction(load, old);
		return true;
	}
	return false;
}

/* Repeats the arithmetic until its result replaces the very value that it started from. */
static void update_by_loop(LLVMValueRef load, LLVMValueRef store)
{
	LLVMValueRef first_step = LLVMGetNextInstruction(load);
	LLVMTypeRef type = LLVMTypeOf(load), bits = size_of(type) == sizeof(uint32_t) ? unit.i32 : unit.i64;
	LLVMSetOrdering(load, SEQUENTIAL);
	LLVMBasicBlockRef after = LLVMGetInstructionParent(store), before = split_before(first_step);
	LLVMBuildBr(unit.builder, after);
	LLVMBasicBlockRef loop = split_before(store);

	build_before(first_step);
	LLVMValueRef old = LLVMBuildPhi(unit.builder, type, "");
	LLVMReplaceAllUsesWith(load, old);
	LLVMPositionBuilderAtEnd(unit.builder, loop);
	LLVMValueRef expected = LLVMBuildBitCast(unit.builder, old, bits, "");
	LLVMValueRef wanted = LLVMBuildBitCast(unit.builder, stored_value(store), bits, "");
	LLVMValueRef exchange = LLVMBuildAtomicCmpXchg(unit.builder, accessed_pointer(store), expected, wanted,
	                                               SEQUENTIAL, SEQUENTIAL, false);
	LLVMSetVolatile(exchange, true);
	LLVMValueRef seen =
	        LLVMBuildBitCast(unit.builder, LLVMBuildExtractValue(unit.builder, exchange, 0, ""), type, "");
	LLVMBuildCondBr(unit.builder, LLVMBuildExtractValue(unit.builder, exchange, 1, ""), after, loop);
	LLVMAddIncoming(old, (LLVMValueRef[]){ load, seen }, (LLVMBasicBlockRef[]){ before, loop }, 2);
}

static bool lower_updates(LLVMValueRef function)
{
	for (LLVMValueRef store = ir_first_instruction(function), next; store; store = next) {
		next = ir_next_instruction(store);
		LLVMValueRef load = LLVMIsAStoreInst(store) && could_be_atomic(store) ? start_of_update(store) : NULL;
		if (!load)
			continue;
		if (!is_aligned(store))
			return report_error(
			        "an update of an atomic or volatile object in %s cannot be atomic, since the object "
			        "is not aligned to its size; is it in a packed structure?",
			        ir_source_name(function));
		allow_overflow(load, store);
		if (!update_by_one_instruction(load, store))
			update_by_loop(load, store);
		LLVMInstructionEraseFromParent(store);
	}
	return true;
}

bool c11_atomics_lower_operators(LLVMModuleRef module)
{
	unit_begin(module, NULL);
	ir_for_each_function (function, module) {
		if (!lower_updates(function))
			return false;
		ir_for_each_instruction (instruction, function)
			if (could_be_atomic(instruction) && is_aligned(instruction))
				LLVMSetOrdering(instruction, SEQUENTIAL);
	}
	return true;
}
