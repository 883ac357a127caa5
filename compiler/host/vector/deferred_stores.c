#include "compiler/host/vector/deferred_stores.h"

#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/addresses.h"
#include "compiler/host/kernel/loops.h"
#include "compiler/host/vector/widener.h"

#define MAX_RIVALS 6

struct deferral {
	const struct cfg *cfg;
	const struct cfg_block *loop;
	LLVMValueRef store;
	struct array rivals; /* the loop's other accesses that might be to the same memory */
	LLVMValueRef is_alone;
};

static struct stepping exact_stepping(const struct deferral *deferral, bool builds)
{
	return (struct stepping){ .cfg = deferral->cfg, .loop = deferral->loop, .builds = builds, .must_hold = true };
}

/* The loop is one block, so all of it runs in every turn. */
static bool find_rivals(struct deferral *deferral)
{
	LLVMValueRef cell = accessed_pointer(deferral->store);
	struct stepping stepping = exact_stepping(deferral, false);
	for_each_instruction (instruction, deferral->loop->llvm) {
		if (instruction == deferral->store || !touches_memory(instruction))
			continue;
		if (!is_plain_access(instruction) || accessed_pointer(instruction) == cell)
			return false;
		if (are_apart(accessed_pointer(instruction), cell))
			continue;
		if (deferral->rivals.count == MAX_RIVALS || !step_of(&stepping, accessed_pointer(instruction)))
			return false;
		array_push(&deferral->rivals, instruction);
	}
	return true;
}

static LLVMValueRef build_first_value(const struct deferral *deferral, LLVMValueRef value)
{
	if (is_loop_invariant(deferral->cfg, deferral->loop, value))
		return value;
	if (LLVMIsAPHINode(value))
		return incoming_value(value, deferral->loop->dominator->llvm);
	LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetNumOperands(value));
	for (int i = 0; i < LLVMGetNumOperands(value); i++)
		operands[i] = build_first_value(deferral, LLVMGetOperand(value, i));
	return build_copy_with(value, operands);
}

/* The test that ends the loop, if it is `counter < bound` or `counter != bound` with a counter that goes up by 1. */
static LLVMValueRef counting_test(const struct deferral *deferral)
{
	LLVMValueRef branch = LLVMGetBasicBlockTerminator(deferral->loop->llvm);
	LLVMValueRef test = LLVMIsConditional(branch) ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
	if (!test || !is_kind(LLVMTypeOf(LLVMGetOperand(test, 0)), LLVMIntegerTypeKind))
		return NULL;
	LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
	bool stays_if_true = LLVMGetSuccessor(branch, 0) == deferral->loop->llvm;
	bool ends_at_bound = stays_if_true
	                             ? predicate == LLVMIntSLT || predicate == LLVMIntULT || predicate == LLVMIntNE
	                             : predicate == LLVMIntEQ;
	struct stepping stepping = { .cfg = deferral->cfg, .loop = deferral->loop };
	bool counts = step_of(&stepping, LLVMGetOperand(test, 0)) == const_i64(1) && !stepping.extensions.count;
	return ends_at_bound && counts && is_loop_invariant(deferral->cfg, deferral->loop, LLVMGetOperand(test, 1))
	               ? test
	               : NULL;
}

/* The number of the last turn, counting from 0. */
static LLVMValueRef build_last_turn(const struct deferral *deferral)
{
	LLVMValueRef test = counting_test(deferral);
	LLVMValueRef first = build_first_value(deferral, LLVMGetOperand(test, 0)), bound = LLVMGetOperand(test, 1);
	LLVMValueRef turn = LLVMBuildSub(unit.builder, bound, first, "");
	if (LLVMGetICmpPredicate(test) != LLVMIntEQ)
		turn = LLVMBuildSelect(unit.builder, build_first_value(deferral, test), turn,
		                       LLVMConstNull(LLVMTypeOf(turn)), "");
	return LLVMBuildIntCast2(unit.builder, turn, unit.i64, false, "");
}

static LLVMValueRef build_is_alone(const struct deferral *deferral)
{
	build_before(LLVMGetBasicBlockTerminator(deferral->loop->dominator->llvm));
	LLVMValueRef is_alone = const_like(unit.i1, true), last_turn = build_last_turn(deferral);
	LLVMValueRef cell = LLVMBuildPtrToInt(unit.builder, accessed_pointer(deferral->store), unit.i64, "");
	struct stepping stepping = exact_stepping(deferral, true);
	array_for_each (LLVMValueRef, rival, &deferral->rivals) {
		LLVMValueRef first = LLVMBuildPtrToInt(
		        unit.builder, build_first_value(deferral, accessed_pointer(rival)), unit.i64, "");
		LLVMValueRef way =
		        LLVMBuildMul(unit.builder, step_of(&stepping, accessed_pointer(rival)), last_turn, "");
		LLVMValueRef ends[] = { first, build_advance(first, way) };
		LLVMValueRef is_after = build_ends_by(build_intrinsic("llvm.smax", unit.i64, ends),
		                                      bytes_of(accessed_type(rival)), cell);
		LLVMValueRef is_before = build_ends_by(cell, bytes_of(accessed_type(deferral->store)),
		                                       build_intrinsic("llvm.smin", unit.i64, ends));
		is_alone = LLVMBuildAnd(unit.builder, is_alone, LLVMBuildOr(unit.builder, is_after, is_before, ""), "");
	}
	return LLVMBuildFreeze(unit.builder, is_alone, "");
}

/* Leaves the builder at the end of the block before the store's own, and gives that and the one after it. */
static void isolate(LLVMValueRef store, LLVMBasicBlockRef *own, LLVMBasicBlockRef *after)
{
	*after = LLVMGetInstructionParent(store);
	LLVMBasicBlockRef before = split_before(store);
	*own = split_before(LLVMGetNextInstruction(store));
	LLVMBuildBr(unit.builder, *after);
	build_at_end(before);
}

static void defer(const struct deferral *deferral, LLVMValueRef last_store)
{
	LLVMBasicBlockRef own, after;
	isolate(deferral->store, &own, &after);
	build_likely_branch(deferral->is_alone, after, own);
	isolate(last_store, &own, &after);
	LLVMBuildCondBr(unit.builder, deferral->is_alone, own, after);
}

static struct deferral *find_deferral(const struct divergence *divergence, const struct cfg_block *loop,
                                      LLVMValueRef store)
{
	if (!LLVMIsAStoreInst(store) || !is_plain_access(store) ||
	    access_pattern(divergence, store) != ACCESS_SCATTERED ||
	    !is_loop_invariant(&divergence->cfg, loop, accessed_pointer(store)))
		return NULL;
	struct deferral *deferral = scratch_new(struct deferral, 1);
	*deferral = (struct deferral){ .cfg = &divergence->cfg, .loop = loop, .store = store };
	return counting_test(deferral) && find_rivals(deferral) ? deferral : NULL;
}

/* No block is cut until all that needs the analysis is done. */
bool defer_scattered_stores(const struct divergence *divergence)
{
	struct array deferrals = { 0 }, last_stores = { 0 };
	for (unsigned i = 0; i < divergence->cfg.count; i++) {
		const struct cfg_block *block = divergence->cfg.blocks[i];
		for_each_instruction (instruction, block->llvm) {
			bool is_whole_loop = block->loop == block && loop_latch(block) == block;
			struct deferral *deferral =
			        is_whole_loop ? find_deferral(divergence, block, instruction) : NULL;
			if (deferral)
				array_push(&deferrals, deferral);
		}
	}
	array_for_each (struct deferral *, deferral, &deferrals) {
		deferral->is_alone = build_is_alone(deferral);
		const struct array *successors = &deferral->loop->successors;
		const struct cfg_block *exit = successors->items[successors->items[0] == deferral->loop];
		build_at_start(exit->llvm);
		array_push(&last_stores, build_copy(deferral->store));
	}
	array_for_each (const struct deferral *, deferral, &deferrals)
		defer(deferral, last_stores.items[deferral_index]);
	return deferrals.count;
}
