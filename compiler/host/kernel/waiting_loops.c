/* A loop may wait if it is no plain count, and what it learns of others can decide a branch in it. Two common kinds end
 * whatever others do: one that takes numbers from a counter, and one that repeats a compare-exchange with the value
 * that it last saw. */
#include "compiler/host/kernel/waiting_loops.h"

#include "compiler/host/kernel/loops.h"
#include "compiler/host/kernel/sub_groups.h"
#include "compiler/host/kernel/synchronisation.h"

#define MAX_DEPTH 4

#define for_each_in_loop(instruction, cfg, loop)                                                                       \
	for (unsigned index = (loop)->index, last = loop_latch(loop)->index; index <= last; index++)                   \
		for_each_instruction (instruction, (cfg)->blocks[index]->llvm)

static bool is_in_every_turn(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef instruction)
{
	return runs_in_every_turn(loop, cfg_block_of(cfg, LLVMGetInstructionParent(instruction)));
}

/* Whether `value` is what the loop last found at `pointer`. */
static bool was_seen_at(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef value, LLVMValueRef pointer,
                        unsigned depth)
{
	if (depth > MAX_DEPTH || is_loop_invariant(cfg, loop, value))
		return false;
	if (accessed_pointer(value))
		return accessed_pointer(value) == pointer;
	if (LLVMIsABitCastInst(value) || LLVMIsAExtractValueInst(value) || LLVMIsAFreezeInst(value))
		return was_seen_at(cfg, loop, LLVMGetOperand(value, 0), pointer, depth + 1);
	if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == loop->llvm)
		return was_seen_at(cfg, loop, incoming_value(value, loop_latch(loop)->llvm), pointer, depth + 1);
	return false;
}

static bool is_retry(const struct cfg *cfg, const struct cfg_block *loop)
{
	for_each_in_loop (instruction, cfg, loop)
		if (LLVMIsAAtomicCmpXchgInst(instruction) && is_in_every_turn(cfg, loop, instruction) &&
		    was_seen_at(cfg, loop, LLVMGetOperand(instruction, 1), accessed_pointer(instruction), 0))
			return true;
	return false;
}

/* As a semaphore is, when it could not be had. */
static bool is_counted_back(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef count)
{
	for_each_in_loop (other, cfg, loop)
		if (other != count && LLVMIsAAtomicRMWInst(other) && accessed_pointer(other) == accessed_pointer(count))
			return true;
	return false;
}

static bool learns_of_others(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef instruction)
{
	if (calls(instruction, LANES_PREFIX))
		return false;
	enum observation observation = observation_by(instruction);
	return observation == OBSERVES_ANYTHING ||
	       (observation == OBSERVES_COUNTS && is_counted_back(cfg, loop, instruction));
}

/* What is stored may come back, and so counts as deciding. */
static bool may_decide(const struct cfg *cfg, const struct cfg_block *loop, struct array *values)
{
	struct map seen = { 0 };
	array_for_each (LLVMValueRef, value, values) {
		const struct cfg_block *block = cfg_block_of(cfg, LLVMGetInstructionParent(value));
		if (!block || !loop_contains(loop, block) || map_get(&seen, value))
			continue;
		map_set(&seen, value, value);
		if (LLVMIsAStoreInst(value) || (LLVMIsATerminatorInst(value) && !is_retry(cfg, block->loop)))
			return true;
		for_each_use (use, value)
			array_push(values, LLVMGetUser(use));
	}
	return false;
}

bool loop_may_wait(const struct cfg *cfg, const struct cfg_block *loop)
{
	if (is_counted_loop(cfg, loop))
		return false;
	struct array observations = { 0 };
	for_each_in_loop (instruction, cfg, loop) {
		if (calls(instruction, BARRIER_FUNCTION) && is_in_every_turn(cfg, loop, instruction))
			return false; /* all others of the group run meanwhile */
		if (learns_of_others(cfg, loop, instruction))
			array_push(&observations, instruction);
	}
	return may_decide(cfg, loop, &observations);
}
