#include "compiler/host/kernel/loops.h"

bool loop_contains(const struct cfg_block *loop, const struct cfg_block *block)
{
	return block->index >= loop->index && block->index <= loop_latch(loop)->index;
}

const struct cfg_block *loop_latch(const struct cfg_block *loop)
{
	const struct cfg_block *latch = loop;
	array_for_each (const struct cfg_block *, from, &loop->predecessors)
		if (from->index > latch->index)
			latch = from;
	return latch;
}

bool is_loop_invariant(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef value)
{
	return !LLVMIsAInstruction(value) || !loop_contains(loop, cfg_block_of(cfg, LLVMGetInstructionParent(value)));
}

bool runs_in_every_turn(const struct cfg_block *loop, const struct cfg_block *block)
{
	const struct cfg_block *dominator = loop_latch(loop);
	while (dominator->index > block->index)
		dominator = dominator->dominator;
	return dominator == block;
}

/* NULL unless there is exactly one. */
static const struct cfg_block *exiting_block(const struct cfg *cfg, const struct cfg_block *loop)
{
	const struct cfg_block *exiting = NULL;
	for (unsigned i = loop->index; i <= loop_latch(loop)->index; i++) {
		array_for_each (const struct cfg_block *, to, &cfg->blocks[i]->successors) {
			if (loop_contains(loop, to))
				continue;
			if (exiting)
				return NULL;
			exiting = cfg->blocks[i];
		}
	}
	return exiting;
}

/* Goes back through casts, and through additions of what does not change in the loop. */
static LLVMValueRef without_steps(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef value)
{
	while (!is_loop_invariant(cfg, loop, value)) {
		LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
		bool adds = opcode == LLVMAdd || opcode == LLVMSub;
		if (LLVMIsACastInst(value) || (adds && is_loop_invariant(cfg, loop, LLVMGetOperand(value, 1))))
			value = LLVMGetOperand(value, 0);
		else if (opcode == LLVMAdd && is_loop_invariant(cfg, loop, LLVMGetOperand(value, 0)))
			value = LLVMGetOperand(value, 1);
		else
			break;
	}
	return value;
}

static bool is_counter(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef value)
{
	LLVMValueRef phi = without_steps(cfg, loop, value);
	if (!LLVMIsAPHINode(phi) || LLVMGetInstructionParent(phi) != loop->llvm)
		return false;
	LLVMValueRef next = incoming_value(phi, loop_latch(loop)->llvm);
	return next != phi && without_steps(cfg, loop, next) == phi;
}

/* A bound in memory is read again after whatever might have changed it. */
static bool is_bound(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef value)
{
	struct array sources = { 0 };
	struct map seen = { 0 };
	array_push(&sources, without_steps(cfg, loop, value));
	if (is_loop_invariant(cfg, loop, sources.items[0]))
		return true;
	array_for_each (LLVMValueRef, source, &sources) {
		if (map_get(&seen, source))
			continue;
		map_set(&seen, source, source);
		if (!LLVMIsAPHINode(source) &&
		    !(is_plain_access(source) && is_loop_invariant(cfg, loop, accessed_pointer(source))))
			return false;
		for (unsigned i = 0; LLVMIsAPHINode(source) && i < LLVMCountIncoming(source); i++)
			array_push(&sources, LLVMGetIncomingValue(source, i));
	}
	return true;
}

bool is_counted_loop(const struct cfg *cfg, const struct cfg_block *loop)
{
	const struct cfg_block *exiting = exiting_block(cfg, loop);
	if (exiting != loop && exiting != loop_latch(loop))
		return false;
	LLVMValueRef branch = LLVMIsABranchInst(LLVMGetBasicBlockTerminator(exiting->llvm));
	LLVMValueRef test = branch ? LLVMIsAICmpInst(LLVMGetCondition(branch)) : NULL;
	for (unsigned side = 0; test && side < 2; side++)
		if (is_counter(cfg, loop, LLVMGetOperand(test, side)) &&
		    is_bound(cfg, loop, LLVMGetOperand(test, !side)))
			return true;
	return false;
}
