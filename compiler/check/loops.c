/* Loops that poll. On a GPU a lane that leaves a loop waits for the rest of its wave, and the checker does the same. */
#include "compiler/check/pass.h"
#include "compiler/ir/cfg.h"

struct polling_loop {
	uint32_t site;
	bool stores;
};

static struct map loops_by_poll;

static bool is_poll(LLVMValueRef instruction)
{
	enum operation operation = atomic_operation_of(instruction);
	bool reads =
	        operation ? operation != OPERATION_STORE : LLVMIsALoadInst(instruction) && LLVMGetVolatile(instruction);
	return reads && LLVMGetFirstUse(instruction);
}

static bool encloses(const struct cfg_block *header, const struct cfg_block *block)
{
	for (const struct cfg_block *loop = block->loop; loop; loop = loop->outer)
		if (loop == header)
			return true;
	return false;
}

static void note_block(const struct cfg_block *block, struct polling_loop *loop)
{
	for_each_instruction (instruction, block->llvm) {
		loop->stores |= atomic_operation_of(instruction) > OPERATION_LOAD;
		if (!is_poll(instruction))
			continue;
		map_set(&loops_by_poll, instruction, loop);
		if (!loop->site)
			loop->site = site_add(instruction, (struct site){ .origin_name = NULL });
	}
}

/* Each exit block is entered only from the loop that it ends. */
static void mark_exit(const struct cfg_block *block, const struct polling_loop *loops)
{
	const struct cfg_block *from = block->predecessors.items[0];
	for (const struct cfg_block *header = from->loop; header && !encloses(header, block); header = header->outer) {
		if (!loops[header->index].site)
			continue;
		build_at_start(block->llvm);
		CALL_HOOK(unit.none, leave_loop, const_i64(loops[header->index].site));
		return;
	}
}

void instrument_loops(LLVMValueRef function)
{
	struct cfg cfg;
	if (!cfg_build(&cfg, function))
		return;
	struct polling_loop *loops = scratch_new(struct polling_loop, cfg.count);
	for (unsigned i = 0; i < cfg.count; i++)
		if (cfg.blocks[i]->loop)
			note_block(cfg.blocks[i], &loops[cfg.blocks[i]->loop->index]);
	for (unsigned i = 1; i < cfg.count; i++)
		mark_exit(cfg.blocks[i], loops);
}

void describe_loop(LLVMValueRef poll, struct check_site *fields)
{
	const struct polling_loop *loop = map_get(&loops_by_poll, poll);
	if (!loop)
		return;
	map_set(&loops_by_poll, poll, NULL); /* the poll may be erased, and its address taken by another */
	fields->loop = loop->site;
	if (!loop->stores)
		fields->flags |= SITE_WAITS;
}
