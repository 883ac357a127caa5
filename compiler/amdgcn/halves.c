#include "compiler/amdgcn/halves.h"

#include "compiler/ir/edit.h"

#define MAX_OPERANDS 3

static bool gives_halves(LLVMValueRef instruction)
{
	return is_kind(element_type(LLVMTypeOf(instruction)), LLVMHalfTypeKind);
}

static const char *inexact_intrinsic(LLVMValueRef instruction)
{
	static const char *const names[] = { "llvm.fmuladd", "llvm.fma", "llvm.sqrt" };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (calls(instruction, names[i]))
			return names[i];
	return NULL;
}

static void compute_in_float(LLVMValueRef instruction, const char *intrinsic)
{
	LLVMTypeRef wide = with_element(LLVMTypeOf(instruction), LLVMFloatTypeInContext(unit.context));
	LLVMValueRef operands[MAX_OPERANDS] = { 0 };
	unsigned count = intrinsic ? LLVMGetNumArgOperands(instruction) : 2;
	build_before(instruction);
	for (unsigned i = 0; i < count; i++)
		operands[i] = LLVMBuildFPExt(unit.builder, LLVMGetOperand(instruction, i), wide, "");
	LLVMValueRef result = intrinsic ? build_intrinsic(intrinsic, wide, operands)
	                                : LLVMBuildBinOp(unit.builder, LLVMGetInstructionOpcode(instruction),
	                                                 operands[0], operands[1], "");
	replace_instruction(instruction, LLVMBuildFPTrunc(unit.builder, result, LLVMTypeOf(instruction), ""));
}

void round_each_half_operation(void)
{
	ir_for_each_function (function, unit.module)
		for_each_in_function (instruction, function)
			if (gives_halves(instruction) &&
			    (LLVMIsABinaryOperator(instruction) || inexact_intrinsic(instruction)))
				compute_in_float(instruction, inexact_intrinsic(instruction));
}

/* This costs nothing after a product, and keeps the two apart. */
static void canonicalize_operand(LLVMValueRef rounding)
{
	LLVMValueRef value = LLVMGetOperand(rounding, 0);
	if (!LLVMIsAInstruction(value) || LLVMIsALoadInst(value) || inexact_intrinsic(value) ||
	    !is_kind(element_type(LLVMTypeOf(value)), LLVMFloatTypeKind))
		return;
	build_before(rounding);
	LLVMSetOperand(rounding, 0, build_intrinsic("llvm.canonicalize", LLVMTypeOf(value), &value));
}

/* The product may hide behind a shuffle, or in a division that is expanded later. */
void keep_sign_of_rounded_products(void)
{
	ir_for_each_function (function, unit.module)
		for_each_in_function (instruction, function)
			if (LLVMIsAFPTruncInst(instruction) && gives_halves(instruction))
				canonicalize_operand(instruction);
}
