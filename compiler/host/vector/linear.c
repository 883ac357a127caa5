/* Linear values: what they are in lane 0, and the guards of those that are guesses.
 *
 * Lane 0 may be inactive, so nothing here carries a flag that would make an overflow poison. */
#include <stdlib.h>

#include "compiler/host/vector/widener.h"

/* From the first lane's value to the last one's. */
static int64_t span_of(const struct widener *widener, LLVMValueRef value)
{
	return shape_of(widener->divergence, value).stride * (widener->lanes - 1);
}

static LLVMValueRef last_of(const struct widener *widener, LLVMValueRef value)
{
	return build_advance(scalar_of(widener, value), const_i64(span_of(widener, value)));
}

/* Whether the lanes' values stay clear of the point where the type wraps around. NULL if they always do. */
static LLVMValueRef stays_in_range(const struct widener *widener, LLVMValueRef value, bool is_signed)
{
	int64_t span = span_of(widener, value);
	if (!span || LLVMIsAArgument(value))
		return NULL;
	LLVMIntPredicate rises = is_signed ? LLVMIntSLT : LLVMIntULT;
	LLVMValueRef first = scalar_of(widener, value), last = last_of(widener, value);
	return LLVMBuildICmp(unit.builder, rises, span > 0 ? first : last, span > 0 ? last : first, "");
}

static LLVMOpcode linear_opcode(LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	return opcode == LLVMOr && LLVMGetIsDisjoint(instruction) ? LLVMAdd : opcode;
}

/* Does the arithmetic in the wider type, where extends_exactly() has found that to be the same. */
static LLVMValueRef extend_first(const struct widener *widener, LLVMValueRef value, LLVMTypeRef type, bool is_signed)
{
	if (!LLVMIsAInstruction(value) || is_uniform(widener->divergence, value))
		return LLVMBuildIntCast2(unit.builder, scalar_of(widener, value), type, is_signed, "");
	return LLVMBuildBinOp(unit.builder, linear_opcode(value),
	                      extend_first(widener, LLVMGetOperand(value, 0), type, is_signed),
	                      extend_first(widener, LLVMGetOperand(value, 1), type, is_signed), "");
}

static struct form widen_extension(const struct widener *widener, LLVMValueRef extension)
{
	LLVMValueRef operand = LLVMGetOperand(extension, 0);
	LLVMTypeRef type = LLVMTypeOf(extension);
	bool is_signed;
	if (extends_exactly(widener->divergence, extension, &is_signed))
		return (struct form){ .scalar = extend_first(widener, operand, type, is_signed) };
	is_signed = LLVMIsASExtInst(extension);
	return (struct form){
		.scalar = LLVMBuildIntCast2(unit.builder, scalar_of(widener, operand), type, is_signed, ""),
		.guard = build_both(guard_of(widener, operand), stays_in_range(widener, operand, is_signed)),
	};
}

/* Quotients only ever rise or fall, so the first and last lanes tell whether those between share one. */
static LLVMValueRef rounding_guard(const struct widener *widener, LLVMValueRef instruction, LLVMValueRef first)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	LLVMValueRef operand = LLVMGetOperand(instruction, 0);
	LLVMValueRef last = LLVMBuildBinOp(unit.builder, opcode, last_of(widener, operand),
	                                   scalar_of(widener, LLVMGetOperand(instruction, 1)), "");
	LLVMValueRef expected = build_advance(first, const_i64(span_of(widener, instruction)));
	LLVMValueRef agrees = LLVMBuildICmp(unit.builder, LLVMIntEQ, last, expected, "");
	if (opcode == LLVMAnd)
		return agrees;
	bool is_signed = opcode == LLVMAShr || opcode == LLVMSDiv || opcode == LLVMSRem;
	return build_both(stays_in_range(widener, operand, is_signed), agrees);
}

static LLVMValueRef first_value(const struct widener *widener, LLVMValueRef instruction)
{
	unsigned count = LLVMGetNumOperands(instruction);
	LLVMValueRef *operands = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		operands[i] = scalar_of(widener, LLVMGetOperand(instruction, i));
	if (LLVMIsAGetElementPtrInst(instruction))
		return LLVMBuildGEP2(unit.builder, LLVMGetGEPSourceElementType(instruction), operands[0], operands + 1,
		                     count - 1, "");
	if (LLVMIsABinaryOperator(instruction))
		return LLVMBuildBinOp(unit.builder, linear_opcode(instruction), operands[0], operands[1], "");
	if (LLVMIsACastInst(instruction))
		return LLVMBuildCast(unit.builder, LLVMGetInstructionOpcode(instruction), operands[0],
		                     LLVMTypeOf(instruction), "");
	return build_copy_with(instruction, operands);
}

static struct form widen_other(const struct widener *widener, LLVMValueRef instruction)
{
	struct form form = { .scalar = first_value(widener, instruction) };
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		form.guard = build_both(form.guard, guard_of(widener, LLVMGetOperand(instruction, i)));
	if (rounds_linear_value(widener->divergence, instruction))
		form.guard = build_both(form.guard, rounding_guard(widener, instruction, form.scalar));
	return form;
}

/* Whether a minimum or maximum leaves the lanes' values as they are. */
static LLVMValueRef is_unclamped(const struct widener *widener, LLVMValueRef clamp, LLVMValueRef choice)
{
	LLVMValueRef bound = scalar_of(widener, LLVMGetOperand(clamp, LLVMGetOperand(clamp, 0) == choice));
	LLVMValueRef ends[] = { scalar_of(widener, choice), last_of(widener, choice) };
	LLVMValueRef holds = stays_in_range(widener, choice, calls(clamp, "llvm.s"));
	for (unsigned i = 0; i < ARRAY_SIZE(ends); i++) {
		LLVMValueRef clamped = build_call(callee_of(clamp), (LLVMValueRef[]){ ends[i], bound });
		holds = build_both(holds, LLVMBuildICmp(unit.builder, LLVMIntEQ, clamped, ends[i], ""));
	}
	return holds;
}

static LLVMValueRef is_selected(const struct widener *widener, LLVMValueRef select, LLVMValueRef choice)
{
	LLVMValueRef condition = LLVMGetOperand(select, 0);
	LLVMValueRef bits =
	        is_uniform(widener->divergence, condition)
	                ? scalar_of(widener, condition)
	                : build_mask_bits(widener, LLVMBuildFreeze(unit.builder, vector_of(widener, condition), ""));
	int64_t expected = LLVMGetOperand(select, 1) == choice ? -1 : 0;
	return LLVMBuildICmp(unit.builder, LLVMIntEQ, bits, const_like(LLVMTypeOf(bits), expected), "");
}

/* Goes by the first lane's condition, and guards that the others have the same. */
static struct form widen_with_shared_condition(const struct widener *widener, LLVMValueRef instruction)
{
	LLVMValueRef bits = build_mask_bits(
	        widener, LLVMBuildFreeze(unit.builder, vector_of(widener, LLVMGetOperand(instruction, 0)), ""));
	LLVMValueRef operands[3] = { LLVMBuildTrunc(unit.builder, bits, unit.i1, "") };
	LLVMValueRef guard = LLVMBuildICmp(unit.builder, LLVMIntEQ, bits,
	                                   LLVMBuildSExt(unit.builder, operands[0], LLVMTypeOf(bits), ""), "");
	for (int i = 1; i < LLVMGetNumOperands(instruction); i++) {
		operands[i] = scalar_of(widener, LLVMGetOperand(instruction, i));
		guard = build_both(guard, guard_of(widener, LLVMGetOperand(instruction, i)));
	}
	if (LLVMIsASelectInst(instruction))
		return (struct form){ .scalar = build_copy_with(instruction, operands), .guard = guard };
	LLVMValueRef number = LLVMBuildIntCast2(unit.builder, operands[0], LLVMTypeOf(instruction),
	                                        LLVMIsASExtInst(instruction) != NULL, "");
	return (struct form){ .scalar = number, .guard = guard };
}

static struct form linear_form(const struct widener *widener, LLVMValueRef instruction)
{
	if (shared_condition(widener->divergence, instruction))
		return widen_with_shared_condition(widener, instruction);
	if (LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction))
		return widen_extension(widener, instruction);
	LLVMValueRef choice = guessed_choice(widener->divergence, instruction);
	if (!choice)
		return widen_other(widener, instruction);
	LLVMValueRef is_chosen = LLVMIsASelectInst(instruction) ? is_selected(widener, instruction, choice)
	                                                        : is_unclamped(widener, instruction, choice);
	return (struct form){ .scalar = scalar_of(widener, choice),
		              .guard = build_both(guard_of(widener, choice), is_chosen) };
}

struct form widen_linear(struct widener *widener, LLVMValueRef instruction)
{
	struct form form = linear_form(widener, instruction);
	if (!shape_of(widener->divergence, instruction).is_guess) {
		decline_unless(widener, form.guard);
		return (struct form){ .scalar = form.scalar };
	}
	form.guard = form.guard ? LLVMBuildFreeze(unit.builder, form.guard, "") : const_like(unit.i1, true);
	form.vector = widen_operation(widener, instruction);
	return form;
}

static bool is_signed_predicate(LLVMIntPredicate predicate)
{
	return predicate == LLVMIntSLT || predicate == LLVMIntSLE || predicate == LLVMIntSGT || predicate == LLVMIntSGE;
}

/* Whether `bound` lies outside the values that the lanes span. */
static LLVMValueRef is_missed(const struct widener *widener, LLVMValueRef value, LLVMValueRef bound)
{
	int64_t span = span_of(widener, value);
	LLVMValueRef lowest = span < 0 ? last_of(widener, value) : scalar_of(widener, value);
	LLVMValueRef distance = LLVMBuildSub(unit.builder, scalar_of(widener, bound), lowest, "");
	return LLVMBuildICmp(unit.builder, LLVMIntUGT, distance, const_like(LLVMTypeOf(value), llabs(span)), "");
}

LLVMValueRef widen_assumed_comparison(struct widener *widener, LLVMValueRef comparison)
{
	LLVMValueRef left = LLVMGetOperand(comparison, 0), right = LLVMGetOperand(comparison, 1);
	bool is_left_linear = !is_uniform(widener->divergence, left);
	LLVMValueRef linear = is_left_linear ? left : right;
	LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);
	LLVMValueRef first =
	        LLVMBuildICmp(unit.builder, predicate, scalar_of(widener, left), scalar_of(widener, right), "");
	if (predicate == LLVMIntEQ || predicate == LLVMIntNE) {
		decline_unless(widener, is_missed(widener, linear, is_left_linear ? right : left));
		return first;
	}
	LLVMValueRef last = LLVMBuildICmp(unit.builder, predicate, last_of(widener, left), last_of(widener, right), "");
	decline_unless(widener, stays_in_range(widener, linear, is_signed_predicate(predicate)));
	decline_unless(widener, LLVMBuildICmp(unit.builder, LLVMIntEQ, first, last, ""));
	return first;
}
