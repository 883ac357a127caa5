#include "compiler/host/vector/draft.h"

#include <float.h>

#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/private_arrays.h"
#include "compiler/host/vector/deferred_stores.h"
#include "compiler/host/vector/masked_loads.h"
#include "compiler/host/vector/neighbours.h"
#include "compiler/host/vector/prologue.h"
#include "compiler/host/vector/widener.h"

#define MAX_GENERAL_LANES 8

#define PREPARE "lower-switch," CFG_PASSES
#define CLEAN_UP "sroa,early-cse,simplifycfg,adce," INSTCOMBINE ",loop(loop-idiom,loop-deletion),simplifycfg"

unsigned general_lanes(void)
{
	return MIN(MAX_GENERAL_LANES, cpu.vector_bytes / sizeof(float));
}

static bool is_number_or_pointer(LLVMTypeRef type)
{
	return !is_kind(type, LLVMStructTypeKind) && !is_kind(type, LLVMArrayTypeKind);
}

static bool has_supported_types(LLVMValueRef instruction)
{
	LLVMTypeRef type = LLVMTypeOf(instruction);
	if (calls(instruction, "llvm.masked.") || (LLVMIsAGetElementPtrInst(instruction) && is_vector(type)))
		return false; /* LLVM's ways of joining vectors */
	if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) {
		type = element_type(accessed_type(instruction));
		return is_number_or_pointer(type) && fills_its_bytes(type);
	}
	if (is_number_or_pointer(type))
		return !LLVMIsAExtractValueInst(instruction) || LLVMIsAInstruction(LLVMGetOperand(instruction, 0));
	for_each_use (use, instruction)
		if (!LLVMIsAExtractValueInst(LLVMGetUser(use)))
			return false;
	return LLVMIsAAtomicCmpXchgInst(instruction) || calls(instruction, "llvm.");
}

static bool has_only_supported_types(LLVMValueRef function)
{
	for_each_in_function (instruction, function)
		if (!has_supported_types(instruction))
			return false;
	return true;
}

static void replicate_variables(LLVMValueRef function, unsigned lanes)
{
	struct array variables = variables_of(function);
	array_for_each (LLVMValueRef, variable, &variables) {
		build_before(ir_first_instruction(function));
		LLVMValueRef copies = build_variable(LLVMArrayType2(unit.i8, variable_bytes(variable) * lanes));
		LLVMSetAlignment(copies, MAX(LLVMGetAlignment(variable), cpu.vector_bytes));
		replicate_variable(variable, copies, lanes, LLVMGetParam(function, ITEM_LANE), true);
	}
}

static void analyse(struct draft *draft, const struct map *prologue)
{
	unsigned count = LLVMCountParams(draft->source);
	struct shape *shapes = scratch_new(struct shape, count);
	for (unsigned i = 0; i < count; i++)
		shapes[i] = UNIFORM;
	shapes[ITEM_LOCAL_ID_X + draft->plan.direction] = shapes[ITEM_GLOBAL_ID_LOW_X + draft->plan.direction] =
	        LINEAR(1);
	shapes[ITEM_LINEAR_ID] = draft->plan.is_sub_group ? UNIFORM : LINEAR(1);
	shapes[ITEM_LANE] = LINEAR(1);
	draft->divergence = (struct divergence){ .lanes = draft->plan.lanes, .prologue = prologue };
	divergence_analyse(&draft->divergence, draft->source, shapes);
}

/* Along y the linear ids of the lanes are not neighbours. */
static void compute_linear_id(LLVMValueRef function)
{
	build_before(ir_first_instruction(function));
	LLVMValueRef id = LLVMGetParam(function, ITEM_LOCAL_ID_Z);
	for (unsigned d = DIMENSIONS - 1; d-- > 0;) {
		id = LLVMBuildMul(unit.builder, id, LLVMGetParam(function, ITEM_LOCAL_SIZE_X + d), "");
		id = LLVMBuildAdd(unit.builder, id, LLVMGetParam(function, ITEM_LOCAL_ID_X + d), "");
	}
	LLVMReplaceAllUsesWith(LLVMGetParam(function, ITEM_LINEAR_ID), id);
}

static bool simplify(const struct draft *draft)
{
	static const char *const passes[] = {
		[VECTORS_AS_WRITTEN] = "early-cse," INSTCOMBINE "," PREPARE,
		/* InstCombine would put the vectors together again. */
		[VECTORS_SPLIT] = "scalarizer,early-cse,instsimplify,adce," PREPARE,
		[VECTORS_JOINED] = "early-cse," INSTCOMBINE ",slp-vectorizer," INSTCOMBINE "," PREPARE,
	};
	return run_function_passes(draft->source, passes[draft->plan.vector_types]);
}

bool make_draft(struct draft *draft, const struct region *region, struct plan plan)
{
	LLVMValueRef source = clone_function(region->scalar, "draft", NULL);
	*draft = (struct draft){ .plan = plan, .source = source, .estimate.time = DBL_MAX };
	LLVMReplaceAllUsesWith(LLVMGetParam(source, ITEM_GLOBAL_ID_HIGH_X + plan.direction), const_i32(0));
	array_for_each (LLVMValueRef, increment, &plan.increments)
		LLVMReplaceAllUsesWith(LLVMGetParam(source, parameter_number(increment)),
		                       const_like(LLVMTypeOf(increment), 1));
	if (plan.direction == ALONG_Y)
		compute_linear_id(source);
	replicate_variables(source, plan.lanes);
	if (!simplify(draft))
		return false;
	if (!has_only_supported_types(source))
		return true;

	drop_local_volatility(source);
	analyse(draft, NULL);
	if (merge_neighbouring_accesses(&draft->divergence)) {
		if (!simplify(draft))
			return false;
		if (!has_only_supported_types(source))
			return true;
		analyse(draft, NULL);
	}
	if (defer_scattered_stores(&draft->divergence)) {
		if (!run_function_passes(source, CFG_PASSES))
			return false;
		analyse(draft, NULL);
	}
	if (plan.assumes)
		analyse(draft, gather_prologue(&draft->divergence, source));
	/* These speak of one call of an inlined function, and lanes make many. */
	for_each_in_function (instruction, source) {
		LLVMSetMetadata(instruction, metadata_kind("alias.scope"), NULL);
		LLVMSetMetadata(instruction, metadata_kind("noalias"), NULL);
	}
	draft->estimate = estimate_vector(&draft->divergence);
	return true;
}

/* Declines unless the increments are 1, and says that a vector begins at a multiple of the fewest lanes. */
static void state_assumptions(LLVMValueRef function, const struct plan *plan)
{
	LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(function)), holds = NULL;
	build_before(branch);
	LLVMValueRef id = LLVMGetParam(function, ITEM_LOCAL_ID_X + plan->direction);
	if (LLVMGetFirstUse(id)) {
		LLVMValueRef is_aligned = LLVMBuildIsNull(
		        unit.builder, LLVMBuildAnd(unit.builder, id, const_i32(general_lanes() - 1), ""), "");
		build_intrinsic("llvm.assume", NULL, &is_aligned);
	}
	array_for_each (LLVMValueRef, increment, &plan->increments) {
		LLVMValueRef value = LLVMGetParam(function, parameter_number(increment));
		holds = build_both(holds,
		                   LLVMBuildICmp(unit.builder, LLVMIntEQ, value, const_like(LLVMTypeOf(value), 1), ""));
	}
	if (!holds)
		return;
	LLVMBasicBlockRef decline = new_block("decline");
	build_likely_branch(holds, LLVMGetSuccessor(branch, 0), decline);
	LLVMInstructionEraseFromParent(branch);
	build_at_end(decline);
	LLVMBuildRet(unit.builder, const_like(unit.i1, false));
}

bool make_version(struct vector_version *version, const struct draft *draft)
{
	version->lanes = draft->divergence.lanes;
	version->function = widen_function(&draft->divergence, draft->source, "vector");
	LLVMSetLinkage(version->function, LLVMInternalLinkage);
	state_assumptions(version->function, &draft->plan);
	unlock_local_atomics(version->function);
	pin_masked_loads(version->function);
	return verify_function(version->function) && run_function_passes(version->function, CLEAN_UP);
}
