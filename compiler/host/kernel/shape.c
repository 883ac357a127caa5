#include "compiler/host/kernel/shape.h"

#include <stdlib.h>

#include "compiler/host/kernel/divergence.h"
#include "compiler/host/kernel/sub_groups.h"

/* Beyond this no access could use a stride, and below it no arithmetic on strides overflows. */
#define MAX_STRIDE (INT64_C(1) << 40)
/* Narrower integers wrap around too often. */
#define MIN_LINEAR_BITS 32
#define MAX_EXACT_DEPTH 8

struct shape shape_merge(struct shape a, struct shape b)
{
	if (a.kind == SHAPE_UNKNOWN || b.kind == SHAPE_UNKNOWN)
		return a.kind == SHAPE_UNKNOWN ? b : a;
	if (a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING || a.stride != b.stride)
		return VARYING;
	return (struct shape){ .kind = MAX(a.kind, b.kind), .stride = a.stride, .is_guess = a.is_guess || b.is_guess };
}

static bool set_has(const struct map *set, LLVMValueRef instruction)
{
	return set && map_get(set, instruction);
}

/* Whether lanes with equal operands get equal results. Lanes in lockstep load at the same moment. */
static bool is_repeatable(const struct divergence *divergence, LLVMValueRef instruction)
{
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMLoad:
		return is_plain_access(instruction) && !set_has(divergence->unshared_loads, instruction);
	case LLVMCall:
		return is_pure_call(instruction);
	case LLVMAtomicRMW:
	case LLVMAtomicCmpXchg:
		return false;
	default:
		return true;
	}
}

static struct shape scaled(struct shape shape, int64_t factor)
{
	int64_t stride;
	if (shape.kind == SHAPE_VARYING || __builtin_mul_overflow(shape.stride, factor, &stride))
		return VARYING;
	return stride < -MAX_STRIDE || stride > MAX_STRIDE ? VARYING : LINEAR(stride);
}

static struct shape sum(struct shape a, struct shape b)
{
	return a.kind == SHAPE_VARYING || b.kind == SHAPE_VARYING ? VARYING : LINEAR(a.stride + b.stride);
}

static struct shape address_shape(const struct divergence *divergence, LLVMValueRef address)
{
	struct shape shape = shape_of(divergence, LLVMGetOperand(address, 0));
	LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
	for (int i = 1; i < LLVMGetNumOperands(address); i++) {
		LLVMValueRef index = LLVMGetOperand(address, i);
		if (i > 1 && is_kind(type, LLVMStructTypeKind))
			type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
		else if (i > 1)
			type = LLVMGetElementType(type);
		if (!is_uniform(divergence, index) && LLVMTypeOf(index) != unit.i64)
			return VARYING;
		shape = sum(shape, scaled(shape_of(divergence, index), size_of(type)));
	}
	return shape;
}

/* Lanes that count up by one mostly share a quotient, if they are fewer than the divisor. */
static bool shares_quotient(const struct divergence *divergence, struct shape dividend, uint64_t divisor)
{
	return dividend.stride == 1 && divisor >= divergence->lanes;
}

static struct shape shift_right_shape(const struct divergence *divergence, struct shape shape, uint64_t bits)
{
	if (bits >= 63)
		return VARYING;
	int64_t divisor = INT64_C(1) << bits;
	if (shape.stride % divisor == 0)
		return LINEAR(shape.stride / divisor);
	return shares_quotient(divergence, shape, divisor) ? LINEAR(0) : VARYING;
}

/* A mask of low bits is a remainder, and one of high bits a multiple of a quotient. */
static struct shape mask_shape(const struct divergence *divergence, struct shape shape, uint64_t mask)
{
	uint64_t lowest = mask & -mask;
	if (is_power_of_two(mask + lowest) && shape.stride % (int64_t)lowest == 0 &&
	    (uint64_t)llabs(shape.stride) * divergence->lanes <= mask + lowest)
		return shape;
	return shares_quotient(divergence, shape, lowest) ? LINEAR(0) : VARYING;
}

/* Of a linear value and a uniform one, or of two linear ones. */
static struct shape arithmetic_shape(const struct divergence *divergence, LLVMValueRef instruction)
{
	LLVMValueRef right = LLVMGetOperand(instruction, 1);
	struct shape a = shape_of(divergence, LLVMGetOperand(instruction, 0));
	struct shape b = shape_of(divergence, right);
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	if (!a.stride && !b.stride && (!is_division(opcode) || b.kind == SHAPE_UNIFORM))
		return LINEAR(0);
	bool is_constant = LLVMIsAConstantInt(right);
	uint64_t constant = is_constant ? LLVMConstIntGetZExtValue(right) : UINT64_MAX;

	switch (opcode) {
	case LLVMAdd:
		return sum(a, b);
	case LLVMOr:
		return LLVMGetIsDisjoint(instruction) ? sum(a, b) : VARYING;
	case LLVMSub:
		return sum(a, scaled(b, -1));
	case LLVMXor:
		return is_constant && LLVMConstIntGetSExtValue(right) == -1 ? scaled(a, -1) : VARYING;
	case LLVMMul:
		return is_constant ? scaled(a, LLVMConstIntGetSExtValue(right)) : VARYING;
	case LLVMShl:
		return constant < 63 ? scaled(a, INT64_C(1) << constant) : VARYING;
	case LLVMLShr:
	case LLVMAShr:
		return shift_right_shape(divergence, a, constant);
	case LLVMAnd:
		return is_constant && constant ? mask_shape(divergence, a, constant) : VARYING;
	case LLVMUDiv:
	case LLVMSDiv:
		return b.kind == SHAPE_UNIFORM && shares_quotient(divergence, a, constant) ? LINEAR(0) : VARYING;
	case LLVMURem:
	case LLVMSRem:
		return b.kind == SHAPE_UNIFORM && shares_quotient(divergence, a, constant) ? a : VARYING;
	default:
		return VARYING;
	}
}

static bool may_be_linear(LLVMTypeRef type)
{
	if (is_kind(type, LLVMPointerTypeKind))
		return true;
	return is_kind(type, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(type) >= MIN_LINEAR_BITS &&
	       LLVMGetIntTypeWidth(type) <= 64;
}

/* Of an instruction with a linear operand and no varying one. */
static struct shape linear_shape(const struct divergence *divergence, LLVMValueRef instruction)
{
	if (!may_be_linear(LLVMTypeOf(instruction)))
		return VARYING;
	struct shape first = shape_of(divergence, LLVMGetOperand(instruction, 0));
	switch (LLVMGetInstructionOpcode(instruction)) {
	case LLVMGetElementPtr:
		return address_shape(divergence, instruction);
	case LLVMTrunc:
	case LLVMZExt:
	case LLVMSExt:
	case LLVMPtrToInt:
	case LLVMAddrSpaceCast:
	case LLVMFreeze:
		return first;
	case LLVMIntToPtr:
		return LLVMTypeOf(LLVMGetOperand(instruction, 0)) == unit.i64 ? first : VARYING;
	case LLVMSelect:
		return shape_merge(shape_of(divergence, LLVMGetOperand(instruction, 1)),
		                   shape_of(divergence, LLVMGetOperand(instruction, 2)));
	default:
		return LLVMIsABinaryOperator(instruction) ? arithmetic_shape(divergence, instruction) : VARYING;
	}
}

/* All lanes of a stride must fit the type many times over, or wrapping around would be the rule. */
static bool fits_type(struct shape shape, LLVMTypeRef type)
{
	return llabs(shape.stride) <= (type == unit.i64 || is_kind(type, LLVMPointerTypeKind) ? MAX_STRIDE : INT16_MAX);
}

/* Whether `value` is made from ids and uniform values by arithmetic that does not overflow. Ids fit an int. */
static bool is_exact(const struct divergence *divergence, LLVMValueRef value, bool is_signed, unsigned depth)
{
	if (!LLVMIsAInstruction(value) || is_uniform(divergence, value))
		return true;
	LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
	if (depth > MAX_EXACT_DEPTH || !shape_of(divergence, value).stride || !LLVMIsABinaryOperator(value))
		return false;
	LLVMValueRef right = LLVMGetOperand(value, 1);
	bool has_flags = opcode == LLVMAdd || opcode == LLVMSub || opcode == LLVMShl ||
	                 (opcode == LLVMMul && LLVMIsAConstantInt(right) && LLVMConstIntGetSExtValue(right) > 0);
	bool never_wraps = opcode == LLVMOr || (has_flags && (is_signed ? LLVMGetNSW(value) : LLVMGetNUW(value)));
	return never_wraps && is_exact(divergence, LLVMGetOperand(value, 0), is_signed, depth + 1) &&
	       is_exact(divergence, right, is_signed, depth + 1);
}

bool extends_exactly(const struct divergence *divergence, LLVMValueRef extension, bool *is_signed)
{
	LLVMValueRef operand = LLVMGetOperand(extension, 0);
	*is_signed = LLVMIsASExtInst(extension) || LLVMGetNNeg(extension);
	if (*is_signed && is_exact(divergence, operand, true, 0))
		return true;
	*is_signed = false;
	return LLVMIsAZExtInst(extension) && is_exact(divergence, operand, false, 0);
}

bool rounds_linear_value(const struct divergence *divergence, LLVMValueRef instruction)
{
	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	return (is_division(opcode) || opcode == LLVMLShr || opcode == LLVMAShr || opcode == LLVMAnd) &&
	       shape_of(divergence, LLVMGetOperand(instruction, 0)).stride;
}

bool compares_linear_value(const struct divergence *divergence, LLVMValueRef instruction)
{
	if (!LLVMIsAICmpInst(instruction) || !is_kind(LLVMTypeOf(LLVMGetOperand(instruction, 0)), LLVMIntegerTypeKind))
		return false;
	enum shape_kind left = shape_of(divergence, LLVMGetOperand(instruction, 0)).kind;
	enum shape_kind right = shape_of(divergence, LLVMGetOperand(instruction, 1)).kind;
	return MIN(left, right) == SHAPE_UNIFORM && MAX(left, right) == SHAPE_LINEAR;
}

static LLVMValueRef linear_against_uniform(const struct divergence *divergence, LLVMValueRef a, LLVMValueRef b)
{
	LLVMValueRef linear = is_uniform(divergence, a) ? b : a, other = linear == a ? b : a;
	return is_uniform(divergence, other) && shape_of(divergence, linear).stride ? linear : NULL;
}

LLVMValueRef guessed_choice(const struct divergence *divergence, LLVMValueRef instruction)
{
	if (is_minimum_or_maximum(instruction))
		return linear_against_uniform(divergence, LLVMGetOperand(instruction, 0),
		                              LLVMGetOperand(instruction, 1));
	if (LLVMIsASelectInst(instruction) && compares_linear_value(divergence, LLVMGetOperand(instruction, 0)))
		return linear_against_uniform(divergence, LLVMGetOperand(instruction, 1),
		                              LLVMGetOperand(instruction, 2));
	return NULL;
}

LLVMValueRef shared_condition(const struct divergence *divergence, LLVMValueRef instruction)
{
	bool extends = LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction);
	if (!(extends || LLVMIsASelectInst(instruction)) || !may_be_linear(LLVMTypeOf(instruction)))
		return NULL;
	LLVMValueRef condition = LLVMGetOperand(instruction, 0);
	if (!compares_linear_value(divergence, condition) || is_uniform(divergence, condition))
		return NULL;
	if (extends)
		return condition;
	int64_t stride = shape_of(divergence, LLVMGetOperand(instruction, 1)).stride;
	return stride && stride == shape_of(divergence, LLVMGetOperand(instruction, 2)).stride ? condition : NULL;
}

static bool is_guess(const struct divergence *divergence, LLVMValueRef instruction)
{
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		if (shape_of(divergence, LLVMGetOperand(instruction, i)).is_guess)
			return true;
	bool is_signed;
	if (LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction))
		return !extends_exactly(divergence, instruction, &is_signed);
	return rounds_linear_value(divergence, instruction);
}

static struct shape shape_across_lanes(const struct divergence *divergence, LLVMValueRef call)
{
	if (divergence->lanes != HOST_SUB_GROUP_SIZE)
		return VARYING;
	if (!calls(call, LANES_PICK))
		return UNIFORM;
	enum shape_kind widest = MAX(shape_of(divergence, LLVMGetOperand(call, 0)).kind,
	                             shape_of(divergence, LLVMGetOperand(call, 1)).kind);
	return widest <= SHAPE_UNIFORM ? UNIFORM : VARYING;
}

struct shape shape_derive(const struct divergence *divergence, LLVMValueRef instruction)
{
	if (!is_repeatable(divergence, instruction))
		return calls(instruction, LANES_PREFIX) ? shape_across_lanes(divergence, instruction) : VARYING;
	enum shape_kind widest = SHAPE_UNIFORM;
	for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
		widest = MAX(widest, shape_of(divergence, LLVMGetOperand(instruction, i)).kind);
	bool is_settled = set_has(divergence->prologue, instruction);
	LLVMValueRef choice = guessed_choice(divergence, instruction);
	if (choice)
		return (struct shape){ SHAPE_LINEAR, shape_of(divergence, choice).stride, .is_guess = !is_settled };
	if (shared_condition(divergence, instruction)) {
		int64_t stride = LLVMIsASelectInst(instruction)
		                         ? shape_of(divergence, LLVMGetOperand(instruction, 1)).stride
		                         : 0;
		return (struct shape){ SHAPE_LINEAR, stride, .is_guess = true };
	}
	if (widest != SHAPE_LINEAR)
		return (struct shape){ .kind = widest };

	if (is_settled && compares_linear_value(divergence, instruction))
		return UNIFORM;
	struct shape shape = linear_shape(divergence, instruction);
	if (shape.kind == SHAPE_VARYING || !fits_type(shape, LLVMTypeOf(instruction)))
		return VARYING;
	shape.is_guess = !is_settled && is_guess(divergence, instruction);
	return shape.stride || shape.is_guess ? shape : UNIFORM;
}
