/* Atomic updates for many lanes. Those of one address become one, as if nobody had come between the lanes. */
#include "compiler/host/vector/widener.h"

struct reduction {
	LLVMAtomicRMWBinOp operation;
	const char *intrinsic;
};

/* Each gives the same result if an operand comes twice. */
static const struct reduction reductions[] = {
	{ LLVMAtomicRMWBinOpAnd, "llvm.vector.reduce.and" },   { LLVMAtomicRMWBinOpOr, "llvm.vector.reduce.or" },
	{ LLVMAtomicRMWBinOpMax, "llvm.vector.reduce.smax" },  { LLVMAtomicRMWBinOpMin, "llvm.vector.reduce.smin" },
	{ LLVMAtomicRMWBinOpUMax, "llvm.vector.reduce.umax" }, { LLVMAtomicRMWBinOpUMin, "llvm.vector.reduce.umin" },
};

/* NULL also if the lanes want the values from before their updates. */
static const char *reduction_for(LLVMValueRef update)
{
	for (unsigned i = 0; i < ARRAY_SIZE(reductions) && !LLVMGetFirstUse(update); i++)
		if (reductions[i].operation == LLVMGetAtomicRMWBinOp(update))
			return reductions[i].intrinsic;
	return NULL;
}

bool is_shared_update(const struct divergence *divergence, LLVMValueRef instruction)
{
	return LLVMIsAAtomicRMWInst(instruction) && is_uniform(divergence, accessed_pointer(instruction)) &&
	       (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpAdd || reduction_for(instruction));
}

static LLVMValueRef update_once(const struct widener *widener, LLVMValueRef update, LLVMValueRef operand)
{
	return build_copy_with(update, (LLVMValueRef[]){ scalar_of(widener, accessed_pointer(update)), operand });
}

/* Each lane's value plus those of the lanes before it. */
static LLVMValueRef running_sums(const struct widener *widener, LLVMValueRef values)
{
	int lanes = widener->lanes, *picks = scratch_new(int, lanes);
	for (int distance = 1; distance < lanes; distance *= 2) {
		for (int lane = 0; lane < lanes; lane++)
			picks[lane] = lane >= distance ? lane - distance : lanes;
		LLVMValueRef earlier = build_shuffle(values, LLVMConstNull(LLVMTypeOf(values)), picks, lanes);
		values = LLVMBuildAdd(unit.builder, values, earlier, "");
	}
	return values;
}

static LLVMValueRef add_once(const struct widener *widener, LLVMValueRef update)
{
	LLVMValueRef terms = vector_of(widener, LLVMGetOperand(update, 1));
	terms = build_blend(widener, widener->mask, LLVMTypeOf(update), terms, LLVMConstNull(LLVMTypeOf(terms)));
	LLVMValueRef sums = running_sums(widener, terms);
	LLVMValueRef total = LLVMBuildExtractElement(unit.builder, sums, const_i32(widener->lanes - 1), "");
	LLVMValueRef before = build_repeat(update_once(widener, update, total), widener->lanes);
	return LLVMBuildAdd(unit.builder, before, LLVMBuildSub(unit.builder, sums, terms, ""), "");
}

/* Inactive lanes repeat the operand of an active one. */
static void reduce_and_update(const struct widener *widener, LLVMValueRef update)
{
	LLVMValueRef operand = LLVMGetOperand(update, 1), all = vector_of(widener, operand);
	if (widener->mask) {
		LLVMValueRef active =
		        build_repeat(lane_of(widener, operand, build_last_active(widener)), widener->lanes);
		all = build_blend(widener, widener->mask, LLVMTypeOf(update), all, active);
	}
	update_once(widener, update, build_intrinsic(reduction_for(update), LLVMTypeOf(all), &all));
}

LLVMValueRef widen_atomic_update(struct widener *widener, LLVMValueRef update)
{
	if (!is_shared_update(widener->divergence, update))
		return widen_lane_by_lane(widener, update);
	if (!reduction_for(update))
		return add_once(widener, update);
	reduce_and_update(widener, update);
	return NULL;
}
