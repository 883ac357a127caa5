#include "compiler/host/kernel/retarget.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "compiler/host/kernel/sub_groups.h"
#include "kernels/host/imports.h"

#define INDIRECT_CALL "__tandem_call"
#define UNWIND_TABLE_ASYNCHRONOUS 2

static LLVMValueRef equals(LLVMValueRef value, int64_t constant)
{
	return LLVMBuildICmp(unit.builder, LLVMIntEQ, value, const_like(LLVMTypeOf(value), constant), "");
}

/* In OpenCL, division by zero or with overflow gives some value. On x86 it would end the process. */
static void make_division_safe(LLVMValueRef division)
{
	LLVMValueRef divisor = LLVMGetOperand(division, 1);
	LLVMTypeRef type = LLVMTypeOf(division);
	LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
	build_before(division);
	if (!LLVMIsAConstantInt(divisor))
		divisor = LLVMBuildFreeze(unit.builder, divisor, "");
	LLVMValueRef is_unsafe = equals(divisor, 0), negates = equals(divisor, -1);
	if (opcode == LLVMSDiv || opcode == LLVMSRem)
		is_unsafe = LLVMBuildOr(unit.builder, is_unsafe, negates, "");
	divisor = LLVMBuildSelect(unit.builder, is_unsafe, const_like(type, 1), divisor, "");

	LLVMValueRef result = LLVMBuildBinOp(unit.builder, opcode, LLVMGetOperand(division, 0), divisor, "");
	if (opcode == LLVMSDiv) {
		LLVMValueRef sign =
		        LLVMBuildSelect(unit.builder, negates, const_like(type, -1), const_like(type, 1), "");
		result = LLVMBuildMul(unit.builder, result, sign, "");
	}
	replace_instruction(division, result);
}

/* LLVM makes one of all the traps of a function, which then has no line. It leaves assembly alone. */
static void keep_line_of_trap(LLVMValueRef trap)
{
	build_before(trap);
	build_assembly(unit.none, "ud2", "~{memory}", true, NULL, 0);
}

static void retarget_call(LLVMValueRef call)
{
	if (calls(call, "llvm.trap") && LLVMInstructionGetDebugLoc(call))
		keep_line_of_trap(call);
	LLVMSetInstructionCallConv(call, LLVMCCallConv);
	if (!calls(call, INDIRECT_CALL))
		return;
	build_before(call);
	LLVMValueRef argument = LLVMGetOperand(call, 1);
	LLVMTypeRef type = LLVMFunctionType(unit.none, &unit.i64, 1, false);
	LLVMBuildCall2(unit.builder, type, LLVMGetOperand(call, 0), &argument, 1, "");
	LLVMInstructionEraseFromParent(call);
}

static void retarget_atomic_update(LLVMValueRef update)
{
	/* Locks are built from OpenCL 1.x's unordered atomics, and the instruction is the same. */
	LLVMSetOrdering(update, LLVMAtomicOrderingSequentiallyConsistent);

	/* libclc writes atomic_inc and atomic_dec as counting up to a limit, which x86 does in a loop. */
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
	bool counts = operation == LLVMAtomicRMWBinOpUIncWrap || operation == LLVMAtomicRMWBinOpUDecWrap;
	if (counts && LLVMGetOperand(update, 1) == LLVMConstAllOnes(LLVMTypeOf(update))) {
		LLVMSetAtomicRMWBinOp(update, LLVMAtomicRMWBinOpAdd);
		LLVMSetOperand(update, 1,
		               const_like(LLVMTypeOf(update), operation == LLVMAtomicRMWBinOpUIncWrap ? 1 : -1));
	}
}

static void retarget_instruction(LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	if (opcode == LLVMCall) {
		retarget_call(instruction);
	} else if (is_division(opcode) && !(opcode == LLVMSDiv && LLVMGetExact(instruction))) {
		make_division_safe(instruction);
	} else if (opcode == LLVMAtomicRMW) {
		retarget_atomic_update(instruction);
	} else if (opcode == LLVMAtomicCmpXchg) {
		LLVMSetCmpXchgSuccessOrdering(instruction, LLVMAtomicOrderingSequentiallyConsistent);
		LLVMSetCmpXchgFailureOrdering(instruction, LLVMAtomicOrderingSequentiallyConsistent);
	}
}

static void retarget_function(LLVMValueRef function)
{
	static const char *const foreign[] = {
		"target-cpu",  "target-features",        "frame-pointer",
		"no-builtins", "min-legal-vector-width", "denormal-fp-math-f32",
	};
	LLVMSetFunctionCallConv(function, LLVMCCallConv);
	for (unsigned i = 0; i < ARRAY_SIZE(foreign); i++)
		ir_set_function_attribute(function, foreign[i], NULL);
	remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
	/* The front end marks everything convergent, which hinders the optimiser. Only barriers and the work of
	 * sub-groups are. */
	if (LLVMIsDeclaration(function) && !name_starts_with(function, BARRIER_FUNCTION) &&
	    !name_starts_with(function, LANES_PREFIX))
		remove_attribute(function, LLVMAttributeFunctionIndex, "convergent");
	for_each_in_function (instruction, function)
		retarget_instruction(instruction);
}

void retarget_module(void)
{
	ir_for_each_function (function, unit.module)
		retarget_function(function);
}

/* A buffer may be the application's own memory, aligned for less than its vector type. */
static void forget_alignment(LLVMValueRef instruction)
{
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
		LLVMSetAlignment(instruction, MIN(LLVMGetAlignment(instruction), sizeof(uint64_t)));
	} else if (LLVMIsAMemIntrinsic(instruction)) {
		remove_attribute(instruction, 1, "align");
		remove_attribute(instruction, 2, "align");
	}
}

void finish_module(void)
{
	ir_for_each_function (function, unit.module) {
		if (name_starts_with(function, IMPORT_PREFIX))
			ir_set_name(function, text_format("%s", ir_name(function) + strlen(IMPORT_PREFIX)));
		if (LLVMIsDeclaration(function))
			continue;
		/* A large frame must fault at the guard page, not write beyond it. */
		ir_set_function_attribute(function, "probe-stack", "inline-asm");
		ir_set_function_attribute(function, "frame-pointer", "none");
		add_attribute(function, LLVMAttributeFunctionIndex, "uwtable", UNWIND_TABLE_ASYNCHRONOUS);
		for_each_in_function (instruction, function)
			forget_alignment(instruction);
	}
}
