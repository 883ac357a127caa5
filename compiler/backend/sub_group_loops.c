#include "compiler/backend/sub_group_loops.h"

#include <string.h>

#include "compiler/ir/cfg.h"

/* Of kernels/builtins/sub_groups.h. LLVM neither copies a call of it into the paths that lead there, nor knows that
 * its result is true. */
#define MEET "__tandem_sub_group_meet"

static bool is_sub_group_function(LLVMValueRef function)
{
	const char *name = strstr(ir_name(function), "sub_group_") ? ir_overloaded_name(ir_name(function)) : NULL;
	return LLVMIsDeclaration(function) &&
	       (name ? text_starts_with(name, "sub_group_") : name_starts_with(function, "__sub_group_"));
}

static LLVMValueRef build_meeting(void)
{
	LLVMValueRef function = declare_function(MEET, LLVMFunctionType(unit.i1, NULL, 0, false));
	add_attribute(function, LLVMAttributeFunctionIndex, "convergent", 0);
	return build_call(function, NULL);
}

/* Where each block stands in the source, and for the head of a loop, where the loop's last block does. */
struct places {
	unsigned *own, *last;
};

static struct places find_places(const struct cfg *cfg)
{
	struct places places = { scratch_new(unsigned, cfg->count), scratch_new(unsigned, cfg->count) };
	unsigned place = 0;
	for_each_block (llvm, LLVMGetBasicBlockParent(cfg->blocks[0]->llvm)) {
		const struct cfg_block *block = cfg_block_of(cfg, llvm);
		if (!block)
			continue;
		places.own[block->index] = ++place;
		for (const struct cfg_block *loop = block->loop; loop; loop = loop->outer)
			places.last[loop->index] = place;
	}
	return places;
}

/* The loop that has the block in its text, though the block never leads back to its head. NULL if there is none. */
static const struct cfg_block *loop_left_by(const struct places *places, const struct cfg_block *block)
{
	unsigned place = places->own[block->index];
	for (const struct cfg_block *head = block; head && head != block->loop; head = head->dominator)
		if (places->own[head->index] < place && place < places->last[head->index])
			return head;
	return NULL;
}

/* A way back that is never taken makes such a block a part of the loop. */
static void tie_exits(const struct cfg *cfg, const struct map *reaching)
{
	struct places places = find_places(cfg);
	const struct cfg_block **loops = scratch_new(const struct cfg_block *, cfg->count);
	LLVMBasicBlockRef *starts = scratch_new(LLVMBasicBlockRef, cfg->count);
	for (unsigned i = 0; i < cfg->count; i++) {
		LLVMBasicBlockRef block = cfg->blocks[i]->llvm;
		loops[i] = block_calls_one_of(block, reaching) ? loop_left_by(&places, cfg->blocks[i]) : NULL;
		starts[i] = loops[i] ? split_before(LLVMGetBasicBlockTerminator(block)) : block;
	}
	for (unsigned i = 0; i < cfg->count; i++) {
		if (!loops[i])
			continue;
		LLVMBasicBlockRef head = starts[loops[i]->index];
		build_at_end(starts[i]);
		build_likely_branch(build_meeting(), cfg->blocks[i]->llvm, head);
		for_each_phi (phi, head)
			LLVMAddIncoming(phi, &phi, &starts[i], 1);
	}
}

static bool ends_turn(const struct cfg_block *block, const struct cfg_block *loop)
{
	array_for_each (const struct cfg_block *, next, &block->successors)
		if (next == loop || next->loop_depth < loop->loop_depth)
			return true;
	return false;
}

/* Marks where their turns begin and end. */
static void mark_loops(const struct cfg *cfg, const struct map *reaching)
{
	bool *is_kept = scratch_new(bool, cfg->count);
	for (unsigned i = 0; i < cfg->count; i++)
		if (block_calls_one_of(cfg->blocks[i]->llvm, reaching))
			for (const struct cfg_block *loop = cfg->blocks[i]->loop; loop; loop = loop->outer)
				is_kept[loop->index] = true;
	for (unsigned i = 0; i < cfg->count; i++) {
		bool is_marked = is_kept[i];
		for (const struct cfg_block *loop = cfg->blocks[i]->loop; loop; loop = loop->outer)
			is_marked |= is_kept[loop->index] && ends_turn(cfg->blocks[i], loop);
		if (is_marked) {
			build_before(LLVMGetBasicBlockTerminator(cfg->blocks[i]->llvm));
			build_meeting();
		}
	}
}

static bool edit_functions(const struct array *functions, const struct map *reaching,
                           void (*edit)(const struct cfg *cfg, const struct map *reaching))
{
	/* With no machine, since the functions still name the features of the front end's. */
	if (!ir_run_passes(unit.module, NULL, "function(" CFG_PASSES ")"))
		return false;
	struct cfg cfg;
	array_for_each (LLVMValueRef, function, functions)
		if (LLVMIsAFunction(function) && !LLVMIsDeclaration(function) && cfg_build(&cfg, function))
			edit(&cfg, reaching);
	return true;
}

bool keep_sub_group_loops(LLVMModuleRef module, LLVMTargetMachineRef machine)
{
	struct array functions = { 0 };
	ir_for_each_function (function, module)
		if (is_sub_group_function(function))
			array_push(&functions, function);
	if (!functions.count)
		return true;
	unit_begin(module, machine);
	struct map reaching = add_callers(&functions);
	return edit_functions(&functions, &reaching, tie_exits) && edit_functions(&functions, &reaching, mark_loops);
}
