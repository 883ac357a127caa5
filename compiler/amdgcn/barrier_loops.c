#include "compiler/amdgcn/barrier_loops.h"

#include "compiler/ir/cfg.h"

/* It is no instruction, but may be neither moved nor copied into the paths that lead to it. */
static void mark_head(LLVMBasicBlockRef block)
{
	build_at_start(block);
	build_intrinsic("llvm.amdgcn.wave.barrier", NULL, NULL);
}

static bool mark_loops(LLVMValueRef function, const struct map *meeting)
{
	if (!run_function_passes(function, CFG_PASSES))
		return false;
	struct cfg cfg;
	if (!cfg_build(&cfg, function)) { /* any block may head a loop with several entries */
		for_each_block (block, function)
			mark_head(block);
		return true;
	}
	struct map marked = { 0 };
	for (unsigned i = 0; i < cfg.count; i++) {
		if (!block_calls_one_of(cfg.blocks[i]->llvm, meeting))
			continue;
		for (struct cfg_block *head = cfg.blocks[i]->loop; head && !map_get(&marked, head);
		     head = head->outer) {
			map_set(&marked, head, head);
			mark_head(head->llvm);
		}
	}
	return true;
}

bool keep_barrier_loops_apart(void)
{
	LLVMValueRef barrier = LLVMGetNamedFunction(unit.module, "llvm.amdgcn.s.barrier");
	if (!barrier)
		return true;
	struct array found = { 0 };
	array_push(&found, barrier);
	struct map meeting = add_callers(&found);
	array_for_each (LLVMValueRef, function, &found)
		if (LLVMIsAFunction(function) && !LLVMIsDeclaration(function) && !mark_loops(function, &meeting))
			return false;
	return true;
}
