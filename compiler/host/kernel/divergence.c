#include "compiler/host/kernel/divergence.h"

/* A set of blocks, of which there are few. Sets and shapes only grow, so the analysis ends. */
struct waiting {
	struct array blocks;
};

struct shape shape_of(const struct divergence *divergence, LLVMValueRef value)
{
	if (!LLVMIsAInstruction(value) && !LLVMIsAArgument(value))
		return UNIFORM;
	const struct shape *shape = map_get(&divergence->shapes, value);
	return shape ? *shape : (struct shape){ .kind = SHAPE_UNKNOWN };
}

bool is_uniform(const struct divergence *divergence, LLVMValueRef value)
{
	return shape_of(divergence, value).kind == SHAPE_UNIFORM;
}

bool branch_diverges(const struct divergence *divergence, const struct cfg_block *block)
{
	if (block->successors.count < 2)
		return false;
	LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block->llvm);
	LLVMValueRef condition =
	        LLVMIsASwitchInst(terminator) ? LLVMGetOperand(terminator, 0) : LLVMGetCondition(terminator);
	return shape_of(divergence, condition).kind > SHAPE_UNIFORM;
}

bool may_wait_at(const struct divergence *divergence, const struct cfg_block *block, const struct cfg_block *other)
{
	array_for_each (struct cfg_block *, member, &divergence->waiting[block->index].blocks)
		if (member == other)
			return true;
	return false;
}

static struct cfg_block *earliest(struct cfg_block *first, const struct array *blocks)
{
	array_for_each (struct cfg_block *, block, blocks)
		if (!first || block->index < first->index)
			first = block;
	return first;
}

struct cfg_block *first_waiting(const struct divergence *divergence, const struct cfg_block *block)
{
	return earliest(NULL, &divergence->waiting[block->index].blocks);
}

struct cfg_block *next_turn(const struct divergence *divergence, const struct cfg_block *block,
                            struct cfg_block *target)
{
	if (!target)
		target = earliest(NULL, &block->successors);
	return earliest(target, &divergence->waiting[block->index].blocks);
}

static bool leave_waiting(struct divergence *divergence, const struct cfg_block *running, struct cfg_block *block)
{
	if (block == running || may_wait_at(divergence, running, block))
		return false;
	array_push(&divergence->waiting[running->index].blocks, block);
	return true;
}

static bool leave_all_waiting(struct divergence *divergence, const struct cfg_block *running,
                              const struct array *blocks)
{
	bool changed = false;
	array_for_each (struct cfg_block *, block, blocks)
		changed |= leave_waiting(divergence, running, block);
	return changed;
}

static bool pass_on_waiting(struct divergence *divergence, const struct cfg_block *block)
{
	const struct array *waiting = &divergence->waiting[block->index].blocks;
	bool changed = false;
	if (waiting->count) /* a block without lanes is skipped */
		changed |= leave_all_waiting(divergence, first_waiting(divergence, block), waiting);

	bool diverges = branch_diverges(divergence, block);
	array_for_each (struct cfg_block *, successor, &block->successors) {
		const struct cfg_block *next = next_turn(divergence, block, diverges ? NULL : successor);
		changed |= leave_all_waiting(divergence, next, waiting);
		changed |= leave_waiting(divergence, next, successor);
	}
	return changed;
}

bool is_join(const struct divergence *divergence, const struct cfg_block *block)
{
	array_for_each (struct cfg_block *, from, &block->predecessors)
		if (may_wait_at(divergence, from, block))
			return true;
	return false;
}

static bool follows_loop(const struct cfg_block *block)
{
	array_for_each (struct cfg_block *, from, &block->predecessors)
		if (from->loop_depth > block->loop_depth)
			return true;
	return false;
}

/* Lanes that meet again with like strides have mostly all come one way, or computed the same on both. */
static struct shape phi_shape(const struct divergence *divergence, const struct cfg_block *block, LLVMValueRef phi)
{
	struct shape shape = { .kind = SHAPE_UNKNOWN };
	for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
		if (cfg_block_of(&divergence->cfg, LLVMGetIncomingBlock(phi, i)))
			shape = shape_merge(shape, shape_of(divergence, LLVMGetIncomingValue(phi, i)));
	if (!is_join(divergence, block))
		return shape;
	shape.is_guess = true;
	return shape.stride && !follows_loop(block) ? shape : VARYING;
}

static bool widen_shape(struct divergence *divergence, LLVMValueRef value, struct shape shape)
{
	struct shape *known = map_get(&divergence->shapes, value);
	if (!known) {
		known = scratch_new(struct shape, 1);
		map_set(&divergence->shapes, value, known);
	}
	struct shape old = *known;
	*known = shape_merge(old, shape);
	return known->kind != old.kind || known->is_guess != old.is_guess;
}

static bool update_shapes(struct divergence *divergence, const struct cfg_block *block)
{
	bool changed = false;
	for_each_instruction (instruction, block->llvm) {
		struct shape shape = LLVMIsAPHINode(instruction) ? phi_shape(divergence, block, instruction)
		                                                 : shape_derive(divergence, instruction);
		changed |= widen_shape(divergence, instruction, shape);
	}
	return changed;
}

bool divergence_analyse(struct divergence *divergence, LLVMValueRef function, const struct shape *parameters)
{
	if (!cfg_build(&divergence->cfg, function))
		return false;
	divergence->waiting = scratch_new(struct waiting, divergence->cfg.count + 1);
	for (unsigned i = 0; i < LLVMCountParams(function); i++)
		widen_shape(divergence, LLVMGetParam(function, i), parameters[i]);

	for (bool changed = true; changed;) {
		changed = false;
		for (unsigned i = 0; i < divergence->cfg.count; i++) {
			changed |= update_shapes(divergence, divergence->cfg.blocks[i]);
			changed |= pass_on_waiting(divergence, divergence->cfg.blocks[i]);
		}
	}
	return true;
}
