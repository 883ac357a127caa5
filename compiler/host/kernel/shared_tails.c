/* A region is all the code from one barrier to the next ones, so regions that meet each get a copy of what follows.
 * With loops that may be skipped, every region would have a copy of all later loops. A further barrier where they meet,
 * a cut, makes that tail a region of its own.
 *
 * A cut only rules out some orders of the work-items, provided that all come to it at once. Whether they do hangs on
 * which loads are stable, and that on the cuts. So they are placed as if every load were, and then checked. */
#include "compiler/host/kernel/shared_tails.h"

#include "compiler/host/kernel/kernel.h"
#include "compiler/host/kernel/stable_loads.h"
#include "compiler/host/kernel/uniformity.h"

/* A cut costs a pass over the group, and must save copies of this many instructions. */
#define MIN_SAVING 60
#define MAX_COUNTED_REGIONS 32

struct block_facts {
	unsigned size;    /* up to its first barrier */
	unsigned regions; /* that reach its start */
	bool has_barrier;
	LLVMValueRef cut;
	unsigned visit; /* the last walk that came by */
};

struct tails {
	LLVMValueRef function, barrier;
	struct cfg cfg;
	struct block_facts *blocks;
	unsigned walk;
};

static bool is_new(struct tails *tails, const struct cfg_block *block)
{
	bool was_visited = tails->blocks[block->index].visit == tails->walk;
	tails->blocks[block->index].visit = tails->walk;
	return !was_visited;
}

static void push_all(struct array *blocks, const struct array *more)
{
	array_for_each (struct cfg_block *, block, more)
		array_push(blocks, block);
}

static void count_region(struct tails *tails, const struct array *starts)
{
	struct array blocks = { 0 };
	push_all(&blocks, starts);
	tails->walk++;
	array_for_each (struct cfg_block *, block, &blocks) {
		struct block_facts *facts = &tails->blocks[block->index];
		if (!is_new(tails, block) || facts->regions == MAX_COUNTED_REGIONS)
			continue;
		facts->regions++;
		if (!facts->has_barrier)
			push_all(&blocks, &block->successors);
	}
}

static void gather_facts(struct tails *tails)
{
	tails->blocks = scratch_new(struct block_facts, tails->cfg.count + 1);
	for (unsigned i = 0; i < tails->cfg.count; i++) {
		for_each_instruction (instruction, tails->cfg.blocks[i]->llvm) {
			tails->blocks[i].has_barrier |= callee_of(instruction) == tails->barrier;
			tails->blocks[i].size += !tails->blocks[i].has_barrier && !LLVMIsAPHINode(instruction);
		}
	}
	count_region(tails, &(struct array){ .items = (void **)tails->cfg.blocks, .count = 1 });
	for (unsigned i = 0; i < tails->cfg.count; i++)
		if (tails->blocks[i].has_barrier)
			count_region(tails, &tails->cfg.blocks[i]->successors);
}

static bool regions_meet_at(const struct tails *tails, const struct cfg_block *block)
{
	unsigned regions = tails->blocks[block->index].regions;
	if (regions < 2 || block->predecessors.count < 2)
		return false;
	array_for_each (struct cfg_block *, from, &block->predecessors)
		if (!tails->blocks[from->index].has_barrier && tails->blocks[from->index].regions == regions)
			return regions == MAX_COUNTED_REGIONS;
	return true;
}

static bool is_worth_a_cut(struct tails *tails, struct cfg_block *start)
{
	unsigned size = 0, copies = tails->blocks[start->index].regions - 1;
	struct array blocks = { 0 };
	array_push(&blocks, start);
	tails->walk++;
	array_for_each (struct cfg_block *, block, &blocks) {
		const struct block_facts *facts = &tails->blocks[block->index];
		if (!is_new(tails, block) || facts->cut)
			continue;
		size += facts->size;
		if (size * copies >= MIN_SAVING)
			return true;
		if (!facts->has_barrier)
			push_all(&blocks, &block->successors);
	}
	return false;
}

static LLVMValueRef build_cut(const struct tails *tails, LLVMBasicBlockRef block)
{
	build_at_start(block);
	return build_call(tails->barrier, NULL);
}

static void add_waiting(struct array *blocks, const struct divergence *divergence, const struct cfg_block *block)
{
	if (!first_waiting(divergence, block))
		return;
	for (unsigned i = 0; i <= divergence->cfg.count; i++)
		if (may_wait_at(divergence, block, divergence->cfg.blocks[i]))
			array_push(blocks, divergence->cfg.blocks[i]);
}

/* All the blocks to which those in `blocks` lead. */
static void follow(struct tails *tails, struct array *blocks)
{
	tails->walk++;
	array_for_each (struct cfg_block *, block, blocks)
		if (is_new(tails, block))
			push_all(blocks, &block->successors);
}

static bool others_may_stop_elsewhere(struct tails *tails, const struct divergence *divergence, unsigned index)
{
	struct array blocks = { 0 };
	add_waiting(&blocks, divergence, divergence->cfg.blocks[index]);
	follow(tails, &blocks);
	array_for_each (struct cfg_block *, block, &blocks)
		if (tails->blocks[block->index].has_barrier || tails->blocks[block->index].cut)
			return true;
	return false;
}

/* From the end, since a tail reaches only as far as the next cuts. Returns whether there is one. */
static bool place_cuts(struct tails *tails)
{
	struct divergence hopeful;
	bool is_analysed = false, any = false;
	for (unsigned i = tails->cfg.count; i-- > 0;) {
		struct cfg_block *block = tails->cfg.blocks[i];
		if (!regions_meet_at(tails, block) || !is_worth_a_cut(tails, block))
			continue;
		is_analysed = is_analysed || analyse_group(&hopeful, tails->function, NULL);
		if (!others_may_stop_elsewhere(tails, &hopeful, i)) {
			tails->blocks[i].cut = build_cut(tails, block->llvm);
			any = true;
		}
	}
	return any;
}

static bool remove_cut(struct block_facts *facts)
{
	bool had_one = facts->cut;
	if (had_one)
		LLVMInstructionEraseFromParent(facts->cut);
	facts->cut = NULL;
	return had_one;
}

/* Work-items that stay away from a barrier must not come to a cut, and those that stay away from a cut must come to
 * neither. Returns whether any cut had to go. */
static bool remove_unsound_cuts(struct tails *tails)
{
	struct divergence divergence;
	analyse_group(&divergence, tails->function, find_unstable_loads(tails->function));
	bool removed = false;
	struct array strays = { 0 };
	for (unsigned i = 0; i < tails->cfg.count; i++) {
		if (tails->blocks[i].cut && others_may_stop_elsewhere(tails, &divergence, i))
			removed |= remove_cut(&tails->blocks[i]);
		if (tails->blocks[i].has_barrier)
			add_waiting(&strays, &divergence, divergence.cfg.blocks[i]);
	}
	follow(tails, &strays);
	array_for_each (struct cfg_block *, block, &strays)
		removed |= remove_cut(&tails->blocks[block->index]);
	return removed;
}

void cut_off_shared_tails(LLVMValueRef function)
{
	struct tails tails = { .function = function, .barrier = LLVMGetNamedFunction(unit.module, BARRIER_FUNCTION) };
	if (!tails.barrier || !cfg_build(&tails.cfg, function))
		return;
	gather_facts(&tails);
	for (bool unsettled = place_cuts(&tails); unsettled;)
		unsettled = remove_unsound_cuts(&tails);
}
