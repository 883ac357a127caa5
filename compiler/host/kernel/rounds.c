#include "compiler/host/kernel/rounds.h"

#include <stddef.h>

#include "compiler/host/kernel/loops.h"
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/kernel/waiting_loops.h"
#include "kernels/host/rounds.h"

static LLVMValueRef build_gather(LLVMValueRef value, LLVMValueRef other, stop_builder *build_stop, uint32_t stop)
{
	LLVMTypeRef type = LLVMTypeOf(value), words = LLVMVectorType(unit.i64, HOST_SUB_GROUP_SIZE);
	LLVMTypeRef bits = LLVMIntTypeInContext(unit.context, LLVMSizeOfTypeInBits(unit.layout, type));
	value = LLVMBuildFreeze(unit.builder, LLVMBuildBitCast(unit.builder, value, bits, ""), "");
	LLVMValueRef gathering = build_stop(stop, LLVMBuildZExt(unit.builder, value, unit.i64, ""));

	LLVMValueRef all = build_load_at(words, gathering, offsetof(struct gathering, words));
	all = LLVMBuildTrunc(unit.builder, all, with_element(words, bits), "");
	LLVMValueRef active = build_load_at(LLVMIntTypeInContext(unit.context, HOST_SUB_GROUP_SIZE), gathering,
	                                    offsetof(struct gathering, active_lanes));
	return LLVMBuildSelect(unit.builder, LLVMBuildBitCast(unit.builder, active, with_element(words, unit.i1), ""),
	                       LLVMBuildBitCast(unit.builder, all, with_element(words, type), ""),
	                       build_repeat(other, HOST_SUB_GROUP_SIZE), "");
}

static LLVMValueRef build_for_lanes(LLVMValueRef call, stop_builder *build_stop, uint32_t stop)
{
	LLVMValueRef first = LLVMGetOperand(call, 0);
	build_before(call);
	if (calls(call, LANES_GATHER))
		return build_gather(first, LLVMGetOperand(call, 1), build_stop, stop);
	if (calls(call, LANES_BALLOT))
		return LLVMBuildBitCast(unit.builder, build_gather(first, const_like(unit.i1, false), build_stop, stop),
		                        LLVMTypeOf(call), "");
	LLVMValueRef index =
	        LLVMBuildAnd(unit.builder, LLVMGetOperand(call, 1), const_i32(HOST_SUB_GROUP_SIZE - 1), "");
	return LLVMBuildExtractElement(unit.builder, first, index, "");
}

/* Leaves the builder where only those come that go round again. */
static void build_before_next_turn(LLVMValueRef latch_branch, const struct cfg_block *loop)
{
	build_before(latch_branch);
	if (!LLVMIsABranchInst(latch_branch) || !LLVMIsConditional(latch_branch))
		return;
	LLVMBasicBlockRef latch = LLVMGetInstructionParent(latch_branch);
	bool repeats_if_true = LLVMGetSuccessor(latch_branch, 0) == loop->llvm;
	split_before(latch_branch);
	LLVMBasicBlockRef again = new_block("again");
	LLVMBuildCondBr(unit.builder, LLVMGetCondition(latch_branch), repeats_if_true ? again : latch,
	                repeats_if_true ? latch : again);
	build_at_end(again);
	build_before(LLVMBuildBr(unit.builder, latch));
}

void add_stops(LLVMValueRef item_function, stop_builder *build_stop, bool pauses_in_waits)
{
	struct cfg cfg;
	cfg_build(&cfg, item_function);
	/* Both by the header of a loop. */
	bool *waits = scratch_new(bool, cfg.count), *has_lanes = scratch_new(bool, cfg.count);
	for (unsigned i = 0; pauses_in_waits && i < cfg.count; i++)
		waits[i] = cfg.blocks[i]->loop == cfg.blocks[i] && loop_may_wait(&cfg, cfg.blocks[i]);

	uint32_t stop = 0;
	for (unsigned i = 0; i < cfg.count; i++) {
		const struct cfg_block *block = cfg.blocks[i], *loop = block->loop;
		for_each_instruction (instruction, block->llvm) {
			if (!calls(instruction, LANES_PREFIX))
				continue;
			replace_instruction(instruction, build_for_lanes(instruction, build_stop, stop += STOP_STEP));
			for (const struct cfg_block *around = loop; around; around = around->outer)
				has_lanes[around->index] = true;
		}
		if (!loop || loop_latch(loop) != block || !(has_lanes[loop->index] || waits[loop->index]))
			continue;
		build_before_next_turn(LLVMGetBasicBlockTerminator(block->llvm), loop);
		stop += STOP_STEP;
		build_stop(has_lanes[loop->index] ? stop : stop + STOP_IS_PAUSE, const_i64(0));
	}
	for_each_in_function (unreached, item_function)
		if (calls(unreached, LANES_PREFIX))
			replace_instruction(unreached, LLVMGetPoison(LLVMTypeOf(unreached)));
}

static LLVMValueRef build_element(size_t array_offset, LLVMTypeRef type, LLVMValueRef index)
{
	LLVMValueRef array = build_offset(current_item(ITEM_PRIVATE_SEGMENT), const_i64(array_offset));
	return LLVMBuildGEP2(unit.builder, type, array, &index, 1, "");
}

#define OWN_ELEMENT(array, type) build_element(offsetof(struct rounds, array), type, current_item(ITEM_LINEAR_ID))

static LLVMValueRef build_end_of_round(uint32_t number, LLVMValueRef word)
{
	LLVMBuildStore(unit.builder, word, OWN_ELEMENT(given, unit.i64));
	LLVMBuildStore(unit.builder, const_i32(number), OWN_ELEMENT(stop, unit.i32));
	LLVMValueRef barrier = declare_function(BARRIER_FUNCTION, LLVMFunctionType(unit.none, NULL, 0, false));
	add_attribute(barrier, LLVMAttributeFunctionIndex, "convergent", 0);
	build_call(barrier, NULL);
	return build_element(
	        offsetof(struct rounds, gatherings), LLVMArrayType2(unit.i8, sizeof(struct gathering)),
	        LLVMBuildUDiv(unit.builder, current_item(ITEM_LINEAR_ID), const_i32(HOST_SUB_GROUP_SIZE), ""));
}

void kernel_add_stops(struct kernel *kernel)
{
	add_stops(kernel->item_function, build_end_of_round, true);
	kernel->private_segment_bytes = divide_up(sizeof(struct rounds), HOST_PRIVATE_SEGMENT_ITEMS);
}

/* To the entry, which runs all work-items for one region after another, the number of the round is that of a region. */
void kernel_run_in_rounds(struct kernel *kernel)
{
	LLVMValueRef choice = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(kernel->item_function));
	build_before(choice);
	struct array stops = users_of(current_item(ITEM_NEXT_STATE));
	LLVMValueRef next_region = OWN_ELEMENT(next_region, unit.i32);
	LLVMValueRef arguments[] = {
		current_item(ITEM_PRIVATE_SEGMENT), current_item(ITEM_LINEAR_ID),  build_items_in_group(),
		current_item(ITEM_REGION),          current_item(ITEM_NEXT_STATE),
	};
	LLVMTypeRef types[] = { unit.pointer, unit.i32, unit.i32, unit.i32, unit.pointer };
	LLVMValueRef scheduler =
	        declare_function(ROUND_SCHEDULER, LLVMFunctionType(unit.i32, types, ARRAY_SIZE(types), false));
	LLVMSetOperand(choice, 0, build_call(scheduler, arguments));
	LLVMBasicBlockRef stays = new_block("stays");
	LLVMAddCase(choice, const_i32(REGION_NONE), stays);
	build_at_end(stays);
	LLVMBuildRetVoid(unit.builder);
	array_for_each (LLVMValueRef, store, &stops) {
		build_before(store);
		LLVMBuildStore(unit.builder, LLVMGetOperand(store, 0), next_region);
	}
}
