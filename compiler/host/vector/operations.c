/* Instructions with varying results, and those that are repeated for each lane. */
#include <string.h>

#include "compiler/host/kernel/math.h"
#include "compiler/host/vector/widener.h"

/* These work element by element. Their operands of another type than the first are constants. */
static const char *const elementwise_intrinsics[] = {
	"llvm.abs",      "llvm.bitreverse", "llvm.bswap",      "llvm.canonicalize", "llvm.ceil",      "llvm.copysign",
	"llvm.ctlz",     "llvm.ctpop",      "llvm.cttz",       "llvm.fabs",         "llvm.floor",     "llvm.fma",
	"llvm.fmuladd",  "llvm.fshl",       "llvm.fshr",       "llvm.is.fpclass",   "llvm.maximum",   "llvm.maximumnum",
	"llvm.maxnum",   "llvm.minimum",    "llvm.minimumnum", "llvm.minnum",       "llvm.nearbyint", "llvm.rint",
	"llvm.round",    "llvm.roundeven",  "llvm.sadd.sat",   "llvm.smax",         "llvm.smin",      "llvm.sqrt",
	"llvm.ssub.sat", "llvm.trunc",      "llvm.uadd.sat",   "llvm.umax",         "llvm.umin",      "llvm.usub.sat",
};

static const char *elementwise_name(LLVMValueRef call)
{
	LLVMValueRef callee = callee_of(call);
	unsigned id = callee ? LLVMGetIntrinsicID(callee) : 0;
	for (unsigned i = 0; id && i < ARRAY_SIZE(elementwise_intrinsics); i++)
		if (id == LLVMLookupIntrinsicID(elementwise_intrinsics[i], strlen(elementwise_intrinsics[i])))
			return elementwise_intrinsics[i];
	return NULL;
}

static bool has_valid_index(LLVMValueRef instruction, unsigned operand)
{
	LLVMValueRef index = LLVMGetOperand(instruction, operand);
	return LLVMIsAConstantInt(index) &&
	       LLVMConstIntGetZExtValue(index) < element_count(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
}

bool needs_lane_by_lane(LLVMValueRef instruction)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMCall:
		return !elementwise_name(instruction) && !is_math_call(instruction);
	case LLVMExtractElement:
		return !has_valid_index(instruction, 1);
	case LLVMInsertElement:
		return !has_valid_index(instruction, 2);
	case LLVMLoad:
	case LLVMStore:
		return !is_plain_access(instruction);
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg:
		return true;
	default:
		return false;
	}
}

static LLVMValueRef copy_for_lane(const struct widener *widener, LLVMValueRef instruction, LLVMValueRef lane)
{
	LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetNumOperands(instruction));
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		operands[i] = lane_of(widener, LLVMGetOperand(instruction, i), lane);
	return build_copy_with(instruction, operands);
}

static LLVMValueRef empty_result(const struct widener *widener, LLVMValueRef instruction)
{
	return LLVMGetFirstUse(instruction) ? LLVMGetPoison(wide_type(widener, LLVMTypeOf(instruction))) : NULL;
}

LLVMValueRef widen_in_lane_loop(struct widener *widener, LLVMValueRef instruction)
{
	LLVMValueRef result = empty_result(widener, instruction);
	LLVMValueRef results = result ? build_variable(LLVMTypeOf(result)) : NULL;
	if (results)
		LLVMSetAlignment(results, sizeof(uint64_t));
	LLVMValueRef remaining = build_variable(unit.i64);
	LLVMValueRef active =
	        widener->mask ? LLVMBuildZExt(unit.builder, build_mask_bits(widener, widener->mask), unit.i64, "")
	                      : const_i64(UINT64_MAX >> (64 - widener->lanes));
	LLVMBuildStore(unit.builder, active, remaining);
	LLVMBasicBlockRef loop = new_block("lane"), done = new_block("lanes.done");
	widener->lane_loop_start = LLVMBuildBr(unit.builder, loop);

	build_at_end(loop);
	LLVMValueRef bits = build_read(remaining);
	LLVMValueRef lane = build_intrinsic("llvm.cttz", unit.i64, (LLVMValueRef[]){ bits, const_like(unit.i1, true) });
	LLVMValueRef value = copy_for_lane(widener, instruction, lane);
	widener->lane_loop_start = NULL;
	LLVMTypeRef type = LLVMTypeOf(instruction);
	if (results && !is_kind(type, LLVMStructTypeKind) && fills_its_bytes(element_type(type)))
		LLVMSetAlignment(LLVMBuildStore(unit.builder, value, build_lane_address(results, type, lane)), 1);
	else if (results)
		LLVMBuildStore(unit.builder, build_with_lane(build_read(results), value, lane), results);
	bits = LLVMBuildAnd(unit.builder, bits, LLVMBuildSub(unit.builder, bits, const_i64(1), ""), "");
	LLVMBuildStore(unit.builder, bits, remaining);
	LLVMBuildCondBr(unit.builder, LLVMBuildIsNull(unit.builder, bits, ""), done, loop);

	build_at_end(done);
	return results ? build_read(results) : NULL;
}

LLVMValueRef widen_lane_by_lane(struct widener *widener, LLVMValueRef instruction)
{
	if (widener->mask)
		return widen_in_lane_loop(widener, instruction);
	LLVMValueRef result = empty_result(widener, instruction);
	for (unsigned lane = 0; lane < widener->lanes; lane++) {
		LLVMValueRef value = copy_for_lane(widener, instruction, const_i64(lane));
		if (result)
			result = build_with_lane(result, value, const_i64(lane));
	}
	return result;
}

static LLVMValueRef wide_operand(const struct widener *widener, LLVMValueRef instruction, unsigned index)
{
	return vector_of(widener, LLVMGetOperand(instruction, index));
}

/* For an operand that LLVM also takes as a scalar. */
static LLVMValueRef narrowest_operand(const struct widener *widener, LLVMValueRef instruction, unsigned index)
{
	LLVMValueRef operand = LLVMGetOperand(instruction, index);
	bool stays = is_uniform(widener->divergence, operand) && !is_vector(LLVMTypeOf(operand));
	return stays ? scalar_of(widener, operand) : vector_of(widener, operand);
}

/* x86 has no vector division of integers. But a double holds any quotient of 32-bit ones closely enough.
 *
 * A divisor that all lanes share may come as a scalar. Its reciprocal is then made a little too large: by more than
 * the rounding, so that no whole quotient falls short, and by too little for any other to reach the next. */
static LLVMValueRef divide_as_doubles(LLVMOpcode opcode, LLVMValueRef dividend, LLVMValueRef divisor)
{
	LLVMTypeRef type = LLVMTypeOf(dividend), real = LLVMDoubleTypeInContext(unit.context);
	bool is_signed = opcode == LLVMSDiv || opcode == LLVMSRem;
	LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
	LLVMValueRef quotient = LLVMBuildCast(unit.builder, to_real, dividend, with_element(type, real), "");
	LLVMValueRef below = LLVMBuildCast(unit.builder, to_real, divisor, with_element(LLVMTypeOf(divisor), real), "");
	if (is_vector(LLVMTypeOf(divisor))) {
		quotient = LLVMBuildFDiv(unit.builder, quotient, below, "");
	} else {
		LLVMValueRef reciprocal = LLVMBuildFDiv(unit.builder, LLVMConstReal(real, 1 + 0x1p-40), below, "");
		quotient = LLVMBuildFMul(unit.builder, quotient, build_repeat(reciprocal, element_count(type)), "");
		divisor = build_repeat(divisor, element_count(type));
	}
	quotient = LLVMBuildCast(unit.builder, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, type, "");
	if (opcode == LLVMSDiv || opcode == LLVMUDiv)
		return quotient;
	return LLVMBuildSub(unit.builder, dividend, LLVMBuildMul(unit.builder, quotient, divisor, ""), "");
}

/* Most 64-bit divisions are of sizes and ids, which fit 32 bits. */
static LLVMValueRef divide_longs(const struct widener *widener, LLVMValueRef division, LLVMValueRef dividend,
                                 LLVMValueRef divisor)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
	LLVMTypeRef type = LLVMTypeOf(dividend), narrow = with_element(type, unit.i32);
	dividend = LLVMBuildFreeze(unit.builder, dividend, "");
	divisor = build_blend(widener, widener->mask, LLVMTypeOf(division), divisor, const_like(type, 1));
	LLVMValueRef bits = LLVMBuildOr(unit.builder, dividend, divisor, "");
	bits = build_intrinsic("llvm.vector.reduce.or", type, &bits);
	LLVMValueRef result = build_variable(type);
	LLVMBasicBlockRef small = new_block("small"), large = new_block("large"), done = new_block("divided");
	build_likely_branch(LLVMBuildICmp(unit.builder, LLVMIntULE, bits, const_i64(INT32_MAX), ""), small, large);

	build_at_end(small);
	LLVMValueRef value = divide_as_doubles(opcode == LLVMSDiv || opcode == LLVMUDiv ? LLVMSDiv : LLVMSRem,
	                                       LLVMBuildTrunc(unit.builder, dividend, narrow, ""),
	                                       LLVMBuildTrunc(unit.builder, divisor, narrow, ""));
	LLVMBuildStore(unit.builder, LLVMBuildZExt(unit.builder, value, type, ""), result);
	LLVMBuildBr(unit.builder, done);
	build_at_end(large);
	LLVMBuildStore(unit.builder, LLVMBuildBinOp(unit.builder, opcode, dividend, divisor, ""), result);
	LLVMBuildBr(unit.builder, done);
	build_at_end(done);
	return build_read(result);
}

static LLVMValueRef widen_division(const struct widener *widener, LLVMValueRef division)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(division);
	LLVMTypeRef type = LLVMTypeOf(division);
	LLVMValueRef dividend = wide_operand(widener, division, 0), divisor = wide_operand(widener, division, 1);
	if (LLVMIsConstant(divisor))
		return LLVMBuildBinOp(unit.builder, opcode, dividend, divisor, "");
	if (LLVMGetIntTypeWidth(element_type(type)) <= 32)
		return divide_as_doubles(opcode, dividend, narrowest_operand(widener, division, 1));
	if (element_type(type) == unit.i64)
		return divide_longs(widener, division, dividend, divisor);
	divisor = build_blend(widener, widener->mask, type, divisor, const_like(LLVMTypeOf(divisor), 1));
	return LLVMBuildBinOp(unit.builder, opcode, dividend, divisor, "");
}

static LLVMValueRef widen_call(const struct widener *widener, LLVMValueRef call)
{
	unsigned count = LLVMGetNumArgOperands(call);
	LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, 0)), wide = wide_type(widener, type);
	LLVMValueRef *arguments = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++) {
		LLVMValueRef operand = LLVMGetOperand(call, i);
		bool is_constant = LLVMTypeOf(operand) != type;
		arguments[i] = is_constant ? operand : vector_of(widener, operand);
	}
	if (!is_math_call(call))
		return build_intrinsic(elementwise_name(call), wide, arguments);

	/* What inactive lanes hold could send the library down its slow paths. */
	LLVMValueRef harmless = build_repeat(LLVMConstReal(element_type(type), 1), element_count(wide));
	for (unsigned i = 0; i < count; i++)
		arguments[i] = build_blend(widener, widener->mask, type, arguments[i], harmless);
	return build_call(math_function_for(callee_of(call), wide), arguments);
}

static LLVMValueRef widen_address(const struct widener *widener, LLVMValueRef address)
{
	unsigned count = LLVMGetNumOperands(address);
	LLVMValueRef *operands = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		operands[i] = narrowest_operand(widener, address, i);
	return LLVMBuildGEP2(unit.builder, LLVMGetGEPSourceElementType(address), operands[0], operands + 1, count - 1,
	                     "");
}

static LLVMValueRef widen_select(const struct widener *widener, LLVMValueRef select)
{
	LLVMValueRef condition = narrowest_operand(widener, select, 0);
	if (is_vector(LLVMTypeOf(condition)) && !is_vector(LLVMTypeOf(LLVMGetOperand(select, 0))))
		condition = build_per_element(widener, condition, LLVMTypeOf(select));
	return LLVMBuildSelect(unit.builder, condition, wide_operand(widener, select, 1),
	                       wide_operand(widener, select, 2), "");
}

/* Which element of a shuffle's two operands, or of the first and the inserted one, makes element `index`. */
static int source_element(LLVMValueRef instruction, unsigned index, int first_count)
{
	if (LLVMIsAShuffleVectorInst(instruction))
		return LLVMGetMaskValue(instruction, index);
	return index == LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 2)) ? first_count : (int)index;
}

static LLVMValueRef widen_rearrangement(const struct widener *widener, LLVMValueRef instruction)
{
	LLVMTypeRef source = LLVMTypeOf(LLVMGetOperand(instruction, 0));
	LLVMValueRef second = wide_operand(widener, instruction, 1);
	if (LLVMIsAInsertElementInst(instruction))
		second = build_per_element(widener, second, source);

	int from = element_count(source), to = element_count(LLVMTypeOf(instruction)), lanes = widener->lanes;
	int total = lanes * to, *picks = scratch_new(int, total);
	for (int i = 0; i < total; i++) {
		int lane = i / to, element = source_element(instruction, i % to, from);
		int operand_start = element < from ? 0 : lanes * from;
		picks[i] = element < 0 ? -1 : operand_start + lane * from + element % from;
	}
	return build_shuffle(wide_operand(widener, instruction, 0), second, picks, total);
}

static LLVMValueRef widen_arithmetic(const struct widener *widener, LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	LLVMValueRef first = wide_operand(widener, instruction, 0);
	switch (opcode) {
	case LLVMICmp:
		return LLVMBuildICmp(unit.builder, LLVMGetICmpPredicate(instruction), first,
		                     wide_operand(widener, instruction, 1), "");
	case LLVMFCmp:
		return LLVMBuildFCmp(unit.builder, LLVMGetFCmpPredicate(instruction), first,
		                     wide_operand(widener, instruction, 1), "");
	case LLVMFNeg:
		return LLVMBuildFNeg(unit.builder, first, "");
	case LLVMFreeze:
		return LLVMBuildFreeze(unit.builder, first, "");
	case LLVMExtractValue:
		return LLVMBuildExtractValue(unit.builder, first, LLVMGetIndices(instruction)[0], "");
	default:
		if (LLVMIsACastInst(instruction))
			return LLVMBuildCast(unit.builder, opcode, first, wide_type(widener, LLVMTypeOf(instruction)),
			                     "");
		return LLVMBuildBinOp(unit.builder, opcode, first, wide_operand(widener, instruction, 1), "");
	}
}

static LLVMValueRef widen_by_opcode(const struct widener *widener, LLVMValueRef instruction)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMCall:
		return widen_call(widener, instruction);
	case LLVMGetElementPtr:
		return widen_address(widener, instruction);
	case LLVMSelect:
		return widen_select(widener, instruction);
	case LLVMExtractElement:
		return element_of(widener, LLVMGetOperand(instruction, 0),
		                  LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1)));
	case LLVMInsertElement:
	case LLVMShuffleVector:
		return widen_rearrangement(widener, instruction);
	case LLVMUDiv:
	case LLVMSDiv:
	case LLVMURem:
	case LLVMSRem:
		return widen_division(widener, instruction);
	default:
		return widen_arithmetic(widener, instruction);
	}
}

LLVMValueRef widen_operation(struct widener *widener, LLVMValueRef instruction)
{
	if (LLVMIsAAtomicRMWInst(instruction))
		return widen_atomic_update(widener, instruction);
	if (needs_lane_by_lane(instruction))
		return widen_lane_by_lane(widener, instruction);
	if (is_read_ahead(widener->divergence, instruction))
		return widen_read_ahead(widener, instruction);
	if (accessed_pointer(instruction))
		return widen_access(widener, instruction);

	LLVMValueRef wide = widen_by_opcode(widener, instruction);
	if (LLVMCanValueUseFastMathFlags(instruction) && LLVMIsAInstruction(wide) && LLVMCanValueUseFastMathFlags(wide))
		LLVMSetFastMathFlags(wide, LLVMGetFastMathFlags(instruction));
	return wide;
}

/* A vector that is put together element by element is shuffled into the lanes' order only once. */
static struct form widen_insertion(const struct widener *widener, LLVMValueRef insertion)
{
	unsigned count = element_count(LLVMTypeOf(insertion));
	LLVMValueRef *elements = scratch_new(LLVMValueRef, count);
	for (unsigned i = 0; i < count; i++)
		elements[i] = i == LLVMConstIntGetZExtValue(LLVMGetOperand(insertion, 2))
		                      ? wide_operand(widener, insertion, 1)
		                      : element_of(widener, LLVMGetOperand(insertion, 0), i);
	return form_from_elements(widener, elements, LLVMTypeOf(insertion));
}

struct form widen_varying(struct widener *widener, LLVMValueRef instruction)
{
	if (is_batched_texel_access(widener->divergence, instruction))
		return widen_texel_access(widener, instruction);
	if (LLVMIsAInsertElementInst(instruction) && has_valid_index(instruction, 2) &&
	    has_elements(widener, LLVMGetOperand(instruction, 0)))
		return widen_insertion(widener, instruction);
	return (struct form){ .vector = widen_operation(widener, instruction) };
}
