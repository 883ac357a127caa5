#include "compiler/host/kernel/synchronisation.h"

#include "compiler/host/kernel/images.h"
#include "compiler/host/kernel/loops.h"

static bool observes_others(LLVMValueRef instruction)
{
	LLVMValueRef pointer = accessed_pointer(instruction);
	return pointer && !is_plain_access(instruction) && LLVMGetFirstUse(instruction) &&
	       !LLVMIsAAllocaInst(base_pointer(pointer));
}

/* As when a place in a list is taken. Locks are taken by exchanges and by setting bits, and adding 0 only reads. */
static bool only_counts(LLVMValueRef instruction)
{
	if (!LLVMIsAAtomicRMWInst(instruction))
		return false;
	LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
	return (operation == LLVMAtomicRMWBinOpAdd || operation == LLVMAtomicRMWBinOpSub) &&
	       !LLVMIsNull(LLVMGetOperand(instruction, 1));
}

static enum observation observation_of(LLVMValueRef instruction, struct map *callees);

static bool has_loop(LLVMValueRef function)
{
	struct cfg cfg;
	bool found = !cfg_build(&cfg, function);
	for (unsigned i = 0; !found && i < cfg.count; i++)
		found = cfg.blocks[i]->loop;
	return found;
}

/* `callees` has those that were looked into, and among them any that is recursive. */
static enum observation observation_of_call(LLVMValueRef call, struct map *callees)
{
	LLVMValueRef callee = callee_of(call);
	if (is_texel_access(call))
		return OBSERVES_NOTHING;
	if (!callee || LLVMIsDeclaration(callee))
		return callee && (function_is(callee, "nosync") || LLVMIsAMemIntrinsic(call)) ? OBSERVES_NOTHING
		                                                                              : OBSERVES_ANYTHING;
	enum observation *most = map_get(callees, callee);
	if (most)
		return *most;
	most = scratch_new(enum observation, 1);
	map_set(callees, callee, most);
	for_each_in_function (inner, callee) {
		enum observation observation = observation_of(inner, callees);
		*most = MAX(*most, observation);
	}
	if (*most == OBSERVES_COUNTS && (has_loop(callee) || !function_is(callee, "norecurse")))
		*most = OBSERVES_ANYTHING;
	return *most;
}

static enum observation observation_of(LLVMValueRef instruction, struct map *callees)
{
	if (LLVMIsACallInst(instruction))
		return observation_of_call(instruction, callees);
	if (observes_others(instruction))
		return only_counts(instruction) ? OBSERVES_COUNTS : OBSERVES_ANYTHING;
	return LLVMIsAFenceInst(instruction) ? OBSERVES_ANYTHING : OBSERVES_NOTHING;
}

enum observation observation_by(LLVMValueRef instruction)
{
	return observation_of(instruction, &(struct map){ 0 });
}

static bool are_all_counted(const struct cfg *cfg, const struct cfg_block *loop)
{
	return !loop || (is_counted_loop(cfg, loop) && are_all_counted(cfg, loop->outer));
}

const char *way_of_waiting(LLVMValueRef instruction, const struct cfg *cfg, const struct cfg_block *block)
{
	enum observation observation = observation_by(instruction);
	if (observation == OBSERVES_NOTHING)
		return NULL;
	if (observation == OBSERVES_COUNTS)
		return are_all_counted(cfg, block->loop) ? NULL
		                                         : "an atomic addition in a loop that is not a plain count";
	if (LLVMIsACallInst(instruction))
		return "a call of a function that prints, sleeps, signals, or has a fence or an atomic or volatile "
		       "read";
	if (!block->loop)
		return NULL;
	return LLVMIsAFenceInst(instruction) ? "a fence in a loop" : "an atomic or volatile read in a loop";
}
