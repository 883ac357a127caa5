#include "compiler/host/vector/lockstep.h"

#include <float.h>

#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/vector/draft.h"

/* A loop over the distances between lanes then has constant shuffles. */
#define UNROLL INSTCOMBINE ",simplifycfg,loop(loop-unroll-full),simplifycfg"

/* For the time to compile. */
#define MAX_SIZE_FOR_FAST_VERSION 2400

/* Written as the sub-group's first id and the lane, it lets LLVM and the shapes tell the two apart. */
static void split_linear_id(LLVMValueRef function)
{
	build_before(ir_first_instruction(function));
	limit_item_value(function, ITEM_LANE, 0, HOST_SUB_GROUP_SIZE);
	LLVMValueRef id = current_item(ITEM_LINEAR_ID);
	LLVMValueRef first = LLVMBuildAnd(unit.builder, id, const_i32(-HOST_SUB_GROUP_SIZE), "");
	LLVMReplaceAllUsesWith(id, LLVMBuildOr(unit.builder, first, current_item(ITEM_LANE), ""));
	LLVMSetOperand(first, 0, id);
}

static LLVMValueRef build_long(LLVMValueRef value)
{
	return LLVMBuildZExt(unit.builder, value, unit.i64, "");
}

static void replace_ids(unsigned dimension, LLVMValueRef local_id)
{
	LLVMValueRef before = LLVMBuildMul(unit.builder, build_long(current_item(ITEM_GROUP_ID_X + dimension)),
	                                   build_long(current_item(ITEM_ENQUEUED_SIZE_X + dimension)), "");
	LLVMValueRef first = LLVMBuildAdd(unit.builder, current_item(ITEM_GLOBAL_OFFSET_X + dimension), before, "");
	LLVMValueRef id = LLVMBuildAdd(unit.builder, first, build_long(local_id), "");
	LLVMValueRef high = LLVMBuildLShr(unit.builder, id, const_i64(32), "");
	LLVMReplaceAllUsesWith(current_item(ITEM_LOCAL_ID_X + dimension), local_id);
	LLVMReplaceAllUsesWith(current_item(ITEM_GLOBAL_ID_LOW_X + dimension),
	                       LLVMBuildTrunc(unit.builder, id, unit.i32, ""));
	LLVMReplaceAllUsesWith(current_item(ITEM_GLOBAL_ID_HIGH_X + dimension),
	                       LLVMBuildTrunc(unit.builder, high, unit.i32, ""));
}

/* Makes each lane find its ids from its linear id, and return at once if the group has no such work-item. */
static void serve_any_sub_group(LLVMValueRef function)
{
	LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
	build_at_end(LLVMInsertBasicBlockInContext(unit.context, body, "entry"));
	LLVMValueRef rest = current_item(ITEM_LINEAR_ID);
	LLVMValueRef exists = LLVMBuildICmp(unit.builder, LLVMIntULT, rest, build_items_in_group(), "");
	for (unsigned d = 0; d < DIMENSIONS - 1; d++) {
		LLVMValueRef size = current_item(ITEM_LOCAL_SIZE_X + d);
		replace_ids(d, LLVMBuildURem(unit.builder, rest, size, ""));
		rest = LLVMBuildUDiv(unit.builder, rest, size, "");
	}
	replace_ids(DIMENSIONS - 1, rest);
	LLVMBasicBlockRef absent = new_block("absent");
	LLVMBuildCondBr(unit.builder, exists, body, absent);
	build_at_end(absent);
	LLVMBuildRetVoid(unit.builder);
}

/* Leaves `version` alone unless it is estimated to take less than `time`. */
static bool add_version(struct vector_version *version, LLVMValueRef source, bool assumes, double time,
                        struct estimate *estimate)
{
	struct plan plan = {
		.direction = ALONG_X, .lanes = HOST_SUB_GROUP_SIZE, .assumes = assumes, .is_sub_group = true
	};
	struct draft draft;
	if (!make_draft(&draft, &(struct region){ .scalar = source }, plan))
		return false;
	*estimate = draft.estimate;
	bool is_ok = estimate->time >= time || make_version(version, &draft);
	LLVMDeleteFunction(draft.source);
	if (is_ok && version->function)
		LLVMReplaceAllUsesWith(LLVMGetParam(version->function, ITEM_LANE), const_i32(0));
	return is_ok;
}

bool add_lockstep_versions(struct region *region)
{
	LLVMValueRef for_any = clone_function(region->scalar, "any", NULL);
	LLVMSetLinkage(for_any, LLVMInternalLinkage);
	serve_any_sub_group(for_any);
	split_linear_id(for_any);
	split_linear_id(region->scalar);
	if (assume_whole_sub_group(region->scalar) && !run_function_passes(region->scalar, UNROLL))
		return false;

	struct vector_versions versions = { 0 };
	struct vector_version any = { 0 };
	struct estimate estimate;
	if (!add_version(&any, for_any, false, DBL_MAX, &estimate) ||
	    !add_version(&versions.general, region->scalar, false, DBL_MAX, &estimate))
		return false;
	if (!any.function || !versions.general.function) {
		region->why_scalar = "it handles a structure or an array as one value";
		return true;
	}
	if (estimate.diverges && estimate.size <= MAX_SIZE_FOR_FAST_VERSION &&
	    !add_version(&versions.fast, region->scalar, true, estimate.time, &estimate))
		return false;
	region->vectors[ALONG_X] = versions;
	region->scalar = any.function;
	return true;
}
