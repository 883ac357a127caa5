#include "compiler/ir/cfg.h"

struct cfg_block *cfg_block_of(const struct cfg *cfg, LLVMBasicBlockRef block)
{
	return map_get(&cfg->by_llvm, block);
}

static void add_edge(struct cfg_block *from, struct cfg_block *to)
{
	array_for_each (struct cfg_block *, known, &from->successors)
		if (known == to)
			return;
	array_push(&from->successors, to);
	array_push(&to->predecessors, from);
}

static struct cfg_block *discover(struct cfg *cfg, LLVMBasicBlockRef llvm, struct array *postorder)
{
	struct cfg_block *block = cfg_block_of(cfg, llvm);
	if (block)
		return block;
	block = scratch_new(struct cfg_block, 1);
	block->llvm = llvm;
	map_set(&cfg->by_llvm, llvm, block);
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(llvm);
	for (unsigned i = LLVMGetNumSuccessors(terminator); i-- > 0;)
		add_edge(block, discover(cfg, LLVMGetSuccessor(terminator, i), postorder));
	array_push(postorder, block);
	return block;
}

static struct cfg_block *common_dominator(struct cfg_block *a, struct cfg_block *b)
{
	while (a != b) {
		if (a->index > b->index)
			a = a->dominator;
		else
			b = b->dominator;
	}
	return a;
}

/* In reverse postorder the forward edges are enough, if every loop has one entry. */
static void find_dominator(struct cfg_block *block)
{
	array_for_each (struct cfg_block *, from, &block->predecessors)
		if (from->index < block->index)
			block->dominator = block->dominator ? common_dominator(block->dominator, from) : from;
}

static struct cfg_block *outermost_known(struct cfg_block *block)
{
	block = block->loop ? block->loop : block;
	while (block->outer)
		block = block->outer;
	return block;
}

/* Inner loops must have been found already. */
static bool find_loop(struct cfg_block *header)
{
	struct array members = { 0 };
	array_for_each (struct cfg_block *, from, &header->predecessors)
		if (from->index >= header->index)
			array_push(&members, from);
	if (!members.count)
		return true;
	if (members.count > 1 || common_dominator(members.items[0], header) != header)
		return false;

	header->loop = header;
	array_for_each (struct cfg_block *, member, &members) {
		struct cfg_block *top = outermost_known(member);
		if (top == header)
			continue;
		if (top->loop)
			top->outer = header;
		else
			top->loop = header;
		array_for_each (struct cfg_block *, from, &top->predecessors)
			array_push(&members, from);
	}
	return true;
}

static bool is_in_loop(const struct cfg_block *block, const struct cfg_block *header)
{
	const struct cfg_block *loop = block->loop;
	while (loop && loop != header)
		loop = loop->outer;
	return loop != NULL;
}

/* The blocks that come after one block. */
struct followers {
	struct array inside;     /* those that it dominates, unless they are outside its loop */
	struct array after_loop; /* of a header: those outside its loop that a block of the loop dominates */
};

static void follow_dominator(struct cfg_block *block, struct followers *followers)
{
	struct cfg_block *left = NULL;
	for (struct cfg_block *loop = block->dominator->loop; loop && !is_in_loop(block, loop); loop = loop->outer)
		left = loop;
	array_push(left ? &followers[left->index].after_loop : &followers[block->dominator->index].inside, block);
}

static void place(struct cfg_block *block, const struct followers *followers, struct array *order)
{
	array_push(order, block);
	array_for_each (struct cfg_block *, next, &followers[block->index].inside)
		place(next, followers, order);
	array_for_each (struct cfg_block *, next, &followers[block->index].after_loop)
		place(next, followers, order);
}

static void put_in_order(struct cfg *cfg)
{
	struct followers *followers = scratch_new(struct followers, cfg->count);
	for (unsigned i = 1; i < cfg->count; i++)
		follow_dominator(cfg->blocks[i], followers);
	struct array order = { 0 };
	place(cfg->blocks[0], followers, &order);

	struct cfg_block *exit = scratch_new(struct cfg_block, 1);
	array_push(&order, exit);
	for (unsigned i = 0; i <= cfg->count; i++) {
		struct cfg_block *block = cfg->blocks[i] = order.items[i];
		block->index = i;
		for (const struct cfg_block *loop = block->loop; loop; loop = loop->outer)
			block->loop_depth++;
		if (block != exit && !block->successors.count)
			add_edge(block, exit);
	}
}

bool cfg_build(struct cfg *cfg, LLVMValueRef function)
{
	*cfg = (struct cfg){ 0 };
	struct array postorder = { 0 };
	discover(cfg, LLVMGetEntryBasicBlock(function), &postorder);
	cfg->count = postorder.count;
	cfg->blocks = scratch_new(struct cfg_block *, cfg->count + 1);
	for (unsigned i = 0; i < cfg->count; i++) {
		cfg->blocks[i] = postorder.items[cfg->count - 1 - i];
		cfg->blocks[i]->index = i;
	}

	for (unsigned i = 1; i < cfg->count; i++)
		find_dominator(cfg->blocks[i]);
	for (unsigned i = cfg->count; i-- > 0;)
		if (!find_loop(cfg->blocks[i]))
			return false;
	put_in_order(cfg);
	return true;
}
