/* Cutting the work-item function at its barriers.
 *
 * At a barrier the function notes the region that follows, and returns. Called for that region it first brings back
 * the values that are still needed. The work-items run a region one after the other, so each may find memory as the
 * one before left it. There are three ways to carry a value, and no value may take another:
 *
 * 1. In the work-item's own element of an array in the private segment. This is right for any value: it is stored where
 *    it is computed, nobody else touches the element, and a region reads it before it can compute the value again.
 *    Private variables live there too.
 *
 * 2. Once for the group, in its state. Any work-item's store may be the last, so all must store the same:
 *    - The value is uniform. It comes from the launch, the arguments and stable loads (stable_loads.h) by operations
 *      that depend on nothing else, and not through a phi at which work-items meet that had parted (divergence.h).
 *    - It is of the same turn of its loop in all. Those that meet at a barrier are in the same turn. One that returns
 *      instead may have gone further, so then the value is stored only at the barrier (must_be_held()).
 *    - Stores go to the next state, which becomes the current one when all have finished the region. So an early
 *      work-item cannot overwrite what a late one has yet to read.
 *
 * 3. By computing it again from ids, arguments and values of the second way, which keeps it linear for the vectoriser.
 *    Only operations whose result follows from their operands qualify: no load, phi or freeze. The operands are still
 *    the ones that it was computed from, since a path that computes one anew and reaches a use without computing the
 *    value anew would break dominance. For the same reason a division cannot trap the second time. */
#include <llvm-c/DebugInfo.h>

#include "compiler/host/kernel/debug_variables.h"
#include "compiler/host/kernel/inductions.h"
#include "compiler/host/kernel/kernel.h"
#include "compiler/host/kernel/private_arrays.h"
#include "compiler/host/kernel/shared_tails.h"
#include "compiler/host/kernel/stable_loads.h"
#include "compiler/host/kernel/uniformity.h"
#include "kernels/abi/host_kernel.h"
#include "util/config.h"

#define MAX_RECOMPUTED_DEPTH 10

#if TANDEM_LLVM_VERSION >= 20
#define DROP_UNREACHABLE "unreachableblockelim"
#else
#define DROP_UNREACHABLE "simplifycfg"
#endif

/* A shared value that goes into its slot only at a barrier. Until then it is in a variable of the work-item. */
struct held_value {
	LLVMValueRef value, variable;
	const struct slot *slot;
};

struct crossing {
	LLVMValueRef value;
	LLVMValueRef variable;
};

struct splitter {
	struct kernel *kernel;
	LLVMValueRef function;
	struct array ends;    /* the block before each barrier */
	struct map region_at; /* by first block */
	struct array crossings;
	struct array *arrivals;   /* for each region, the crossings that are live at its start */
	struct array live_blocks; /* of the value in hand */
	struct map last_live;     /* for each block, the latest value that was found live at its start */
	struct map slots;
	struct map saved_by; /* for each store to the group's state, its slot */
	struct array held_values;
	const struct map *unstable_loads;
	struct divergence divergence;
	bool is_analysed, all_arrive;
};

static LLVMValueRef item(const struct splitter *splitter, enum item_value value)
{
	return LLVMGetParam(splitter->function, value);
}

static struct array find_barriers(LLVMValueRef function)
{
	struct array barriers = { 0 };
	for_each_in_function (instruction, function)
		if (calls(instruction, BARRIER_FUNCTION))
			array_push(&barriers, instruction);
	return barriers;
}

static uint64_t reserve(uint64_t *end, uint64_t bytes, unsigned alignment)
{
	uint64_t offset = align_up(*end, alignment);
	*end = offset + bytes;
	return offset;
}

static LLVMValueRef private_array(const struct splitter *splitter, uint64_t offset)
{
	return build_offset(item(splitter, ITEM_PRIVATE_SEGMENT), const_i64(offset * HOST_PRIVATE_SEGMENT_ITEMS));
}

static void move_variables_to_private_segment(struct splitter *splitter)
{
	struct array variables = variables_of(splitter->function);
	array_for_each (LLVMValueRef, variable, &variables) {
		if (is_signpost(variable))
			continue;
		uint64_t offset = reserve(&splitter->kernel->private_segment_bytes, variable_bytes(variable),
		                          LLVMGetAlignment(variable));
		build_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(splitter->function)));
		bool is_debugged = LLVMGetSubprogram(splitter->function);
		replicate_variable(variable, private_array(splitter, offset), HOST_PRIVATE_SEGMENT_ITEMS,
		                   item(splitter, ITEM_LINEAR_ID), !is_debugged);
	}
}

/* Each barrier becomes an edge, for now. */
static void find_regions(struct splitter *splitter, const struct array *barriers)
{
	array_for_each (LLVMValueRef, barrier, barriers) {
		struct region *region = &splitter->kernel->regions[barrier_index + 1];
		region->start = LLVMGetInstructionParent(barrier);
		LLVMBasicBlockRef head = split_before(barrier);
		LLVMBuildBr(unit.builder, region->start);
		/* An earlier region that began in this block now begins in its head. */
		struct region *earlier = map_get(&splitter->region_at, region->start);
		if (earlier) {
			earlier->start = head;
			map_set(&splitter->region_at, head, earlier);
		}
		map_set(&splitter->region_at, region->start, region);
		array_push(&splitter->ends, head);
	}
	array_for_each (LLVMValueRef, barrier, barriers)
		LLVMInstructionEraseFromParent(barrier);
}

static void analyse(struct splitter *splitter)
{
	splitter->is_analysed = analyse_group(&splitter->divergence, splitter->function, splitter->unstable_loads);
}

static bool share_inductions(const struct splitter *splitter)
{
	bool changed = false;
	array_for_each (LLVMBasicBlockRef, end, &splitter->ends)
		for (const struct cfg_block *loop = cfg_block_of(&splitter->divergence.cfg, end)->loop; loop;
		     loop = loop->outer)
			changed |= share_induction_steps(&splitter->divergence, loop);
	return changed;
}

static bool is_shared(const struct splitter *splitter, LLVMValueRef value)
{
	return splitter->is_analysed && is_uniform(&splitter->divergence, value);
}

static bool all_reach_every_barrier(const struct splitter *splitter)
{
	if (!splitter->is_analysed)
		return false;
	array_for_each (LLVMBasicBlockRef, end, &splitter->ends) {
		const struct cfg_block *block = cfg_block_of(&splitter->divergence.cfg, end);
		if (first_waiting(&splitter->divergence, block))
			return false;
	}
	return true;
}

/* The blocks at whose end the phis, or in which the other instructions, use `value`. */
static void add_using_blocks(struct array *blocks, LLVMValueRef value)
{
	for_each_use (use, value) {
		LLVMValueRef user = LLVMGetUser(use);
		if (!LLVMIsAPHINode(user)) {
			array_push(blocks, LLVMGetInstructionParent(user));
			continue;
		}
		for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
			if (LLVMGetIncomingValue(user, i) == value)
				array_push(blocks, LLVMGetIncomingBlock(user, i));
	}
}

static struct crossing *new_crossing(struct splitter *splitter, LLVMValueRef value)
{
	struct crossing *crossing = scratch_new(struct crossing, 1);
	crossing->value = value;
	array_push(&splitter->crossings, crossing);
	return crossing;
}

static void note_if_crossing(struct splitter *splitter, LLVMValueRef value)
{
	struct crossing *crossing = NULL;
	struct array *live = &splitter->live_blocks;
	live->count = 0;
	add_using_blocks(live, value);
	array_for_each (LLVMBasicBlockRef, block, live) {
		if (block == LLVMGetInstructionParent(value) || map_get(&splitter->last_live, block) == value)
			continue;
		map_set(&splitter->last_live, block, value);
		struct region *region = map_get(&splitter->region_at, block);
		if (region && !crossing)
			crossing = new_crossing(splitter, value);
		if (region)
			array_push(&splitter->arrivals[region - splitter->kernel->regions], crossing);
		for_each_use (use, LLVMBasicBlockAsValue(block))
			array_push(live, LLVMGetInstructionParent(LLVMGetUser(use)));
	}
}

static bool can_recompute(const struct splitter *splitter, LLVMValueRef value, unsigned depth)
{
	if (depth > MAX_RECOMPUTED_DEPTH || !is_simple_operation(value) || LLVMIsAFreezeInst(value))
		return false;
	for (int i = 0; i < LLVMGetNumOperands(value); i++) {
		LLVMValueRef operand = LLVMGetOperand(value, i);
		if (LLVMIsAInstruction(operand) && !is_shared(splitter, operand) &&
		    !can_recompute(splitter, operand, depth + 1))
			return false;
	}
	return true;
}

static struct slot *new_slot(struct splitter *splitter, LLVMTypeRef type, bool shared)
{
	struct kernel *kernel = splitter->kernel;
	struct slot *slot = scratch_new(struct slot, 1);
	/* Vectors of bits are packed in memory, and so would not lie side by side. */
	slot->type = element_type(type) == unit.i1 ? with_element(type, unit.i32) : type;
	slot->is_shared = shared;
	slot->offset = reserve(shared ? &kernel->state_bytes : &kernel->private_segment_bytes, size_of(slot->type),
	                       LLVMABIAlignmentOfType(unit.layout, slot->type));
	return slot;
}

static LLVMValueRef slot_address(const struct splitter *splitter, const struct slot *slot, enum item_value state)
{
	if (slot->is_shared)
		return build_offset(item(splitter, state), const_i64(slot->offset));
	LLVMValueRef index = LLVMBuildZExt(unit.builder, item(splitter, ITEM_LINEAR_ID), unit.i64, "");
	return LLVMBuildGEP2(unit.builder, slot->type, private_array(splitter, slot->offset), &index, 1, "");
}

static void store_slot(struct splitter *splitter, const struct slot *slot, LLVMValueRef value)
{
	if (LLVMTypeOf(value) != slot->type)
		value = LLVMBuildSExt(unit.builder, value, slot->type, "");
	LLVMValueRef store = LLVMBuildStore(unit.builder, value, slot_address(splitter, slot, ITEM_NEXT_STATE));
	if (slot->is_shared)
		map_set(&splitter->saved_by, store, (void *)slot);
}

static LLVMValueRef load_slot(const struct splitter *splitter, const struct slot *slot, LLVMTypeRef type)
{
	LLVMValueRef value = LLVMBuildLoad2(unit.builder, slot->type, slot_address(splitter, slot, ITEM_STATE), "");
	return type == slot->type ? value : LLVMBuildTrunc(unit.builder, value, type, "");
}

/* A work-item that returns from a loop has that loop's values of another turn than those that go on to a barrier, and
 * must not leave them in the group's state. */
static bool must_be_held(const struct splitter *splitter, LLVMValueRef value)
{
	return !splitter->all_arrive && is_shared(splitter, value) &&
	       cfg_block_of(&splitter->divergence.cfg, LLVMGetInstructionParent(value))->loop;
}

static void hold(struct splitter *splitter, LLVMValueRef value, const struct slot *slot)
{
	struct held_value *held = scratch_new(struct held_value, 1);
	*held = (struct held_value){ value, build_variable(LLVMTypeOf(value)), slot };
	array_push(&splitter->held_values, held);
	LLVMBuildStore(unit.builder, value, held->variable);
}

/* A value is saved where it is computed, so one that crosses many barriers is saved once. */
static const struct slot *slot_of(struct splitter *splitter, LLVMValueRef value)
{
	struct slot *slot = map_get(&splitter->slots, value);
	if (slot)
		return slot;
	slot = new_slot(splitter, LLVMTypeOf(value), is_shared(splitter, value));
	map_set(&splitter->slots, value, slot);
	LLVMBasicBlockRef current = LLVMGetInsertBlock(unit.builder);
	build_after(value);
	if (must_be_held(splitter, value))
		hold(splitter, value, slot);
	else
		store_slot(splitter, slot, value);
	build_at_end(current);
	return slot;
}

static LLVMValueRef restore(struct splitter *splitter, LLVMValueRef value, struct map *restored)
{
	if (!LLVMIsAInstruction(value))
		return value;
	LLVMValueRef copy = map_get(restored, value);
	if (copy)
		return copy;
	if (can_recompute(splitter, value, 0)) {
		LLVMValueRef *operands = scratch_new(LLVMValueRef, LLVMGetNumOperands(value));
		for (int i = 0; i < LLVMGetNumOperands(value); i++)
			operands[i] = restore(splitter, LLVMGetOperand(value, i), restored);
		copy = build_copy_with(value, operands);
	} else {
		copy = load_slot(splitter, slot_of(splitter, value), LLVMTypeOf(value));
	}
	map_set(restored, value, copy);
	return copy;
}

/* Takes the held values that a region has restored from the end of `before` to the end of `after`. */
static void pass_held_values(struct splitter *splitter, const struct map *restored, LLVMBasicBlockRef before,
                             LLVMBasicBlockRef after)
{
	array_for_each (struct held_value *, held, &splitter->held_values) {
		LLVMValueRef copy = map_get(restored, held->value);
		if (!copy)
			continue;
		build_before(LLVMGetBasicBlockTerminator(before));
		store_slot(splitter, held->slot, build_read(held->variable));
		build_before(LLVMGetBasicBlockTerminator(after));
		LLVMBuildStore(unit.builder, copy, held->variable);
	}
}

/* Puts a block before the region that sets the variable of each live value. It follows the barrier after `end`. */
static void restore_region(struct splitter *splitter, struct region *region, LLVMBasicBlockRef end)
{
	struct map restored = { 0 };
	LLVMBasicBlockRef prologue = LLVMInsertBasicBlockInContext(unit.context, region->start, "resume");
	build_at_end(prologue);
	array_for_each (struct crossing *, crossing, &splitter->arrivals[region - splitter->kernel->regions])
		LLVMBuildStore(unit.builder, restore(splitter, crossing->value, &restored), crossing->variable);
	LLVMBuildBr(unit.builder, region->start);
	region->start = prologue;
	pass_held_values(splitter, &restored, end, prologue);
}

static void read_variable_for(LLVMValueRef user, int operand, const struct crossing *crossing)
{
	bool is_phi = LLVMIsAPHINode(user);
	LLVMBasicBlockRef block = is_phi ? LLVMGetIncomingBlock(user, operand) : LLVMGetInstructionParent(user);
	if (block == LLVMGetInstructionParent(crossing->value))
		return;
	build_before(is_phi ? LLVMGetBasicBlockTerminator(block) : user);
	LLVMValueRef value = build_read(crossing->variable);
	LLVMSetOperand(user, operand, value);
	/* A switch may lead to a phi twice, and must bring it the same value. */
	for (unsigned i = 0; is_phi && i < LLVMCountIncoming(user); i++)
		if (LLVMGetIncomingBlock(user, i) == block)
			LLVMSetOperand(user, i, value);
}

static void route_through_variable(const struct crossing *crossing)
{
	struct array users = users_of(crossing->value);
	array_for_each (LLVMValueRef, user, &users)
		for (int i = 0; i < LLVMGetNumOperands(user); i++)
			if (LLVMGetOperand(user, i) == crossing->value)
				read_variable_for(user, i, crossing);
	build_after(crossing->value);
	LLVMBuildStore(unit.builder, crossing->value, crossing->variable);
}

static void add_once(struct array *array, struct map *seen, void *item)
{
	if (item && !map_get(seen, item)) {
		map_set(seen, item, item);
		array_push(array, item);
	}
}

static void describe_region(const struct splitter *splitter, struct region *region, const struct map *region_after)
{
	struct array blocks = { 0 };
	struct map seen = { 0 };
	add_once(&blocks, &seen, region->start);
	array_for_each (LLVMBasicBlockRef, block, &blocks) {
		for_each_instruction (instruction, block)
			add_once(&region->saved_slots, &seen, map_get(&splitter->saved_by, instruction));
		LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
		if (map_get(region_after, block))
			array_push(&region->successors, map_get(region_after, block));
		else if (!LLVMGetNumSuccessors(terminator))
			region->may_be_last = true;
		for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
			add_once(&blocks, &seen, LLVMGetSuccessor(terminator, i));
	}
}

static void describe_regions(const struct splitter *splitter)
{
	struct map region_after = { 0 };
	array_for_each (LLVMBasicBlockRef, end, &splitter->ends)
		map_set(&region_after, end, &splitter->kernel->regions[end_index + 1]);
	for (unsigned i = 0; i < splitter->kernel->region_count; i++)
		describe_region(splitter, &splitter->kernel->regions[i], &region_after);
}

static void return_at_barriers(const struct splitter *splitter)
{
	array_for_each (LLVMBasicBlockRef, end, &splitter->ends) {
		LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(end));
		build_at_end(end);
		LLVMBuildStore(unit.builder, const_i32(end_index + 1), item(splitter, ITEM_NEXT_STATE));
		LLVMBuildRetVoid(unit.builder);
	}
}

/* Work-items that return while others go on to a barrier break OpenCL's rules. But GPUs let them, and programs rely
 * on it. So each work-item notes whether it has come to a barrier, and is left out from then on if it has not. */
static void skip_finished_items(struct splitter *splitter)
{
	const struct slot *goes_on = new_slot(splitter, unit.i32, false);
	array_for_each (LLVMBasicBlockRef, end, &splitter->ends) {
		build_before(LLVMGetBasicBlockTerminator(end));
		store_slot(splitter, goes_on, const_i32(true));
	}
	for (unsigned i = 0; i < splitter->kernel->region_count; i++) {
		struct region *region = &splitter->kernel->regions[i];
		LLVMBasicBlockRef test = new_block("test"), skip = new_block("finished");
		build_at_end(test);
		LLVMValueRef runs = i ? load_slot(splitter, goes_on, unit.i1) : const_like(unit.i1, true);
		store_slot(splitter, goes_on, const_i32(false));
		LLVMBuildCondBr(unit.builder, runs, region->start, skip);
		build_at_end(skip);
		LLVMBuildRetVoid(unit.builder);
		region->start = test;
	}
}

static void dispatch_to_regions(const struct splitter *splitter, LLVMBasicBlockRef entry)
{
	const struct kernel *kernel = splitter->kernel;
	LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(entry));
	build_at_end(entry);
	LLVMValueRef choice = LLVMBuildSwitch(unit.builder, item(splitter, ITEM_REGION), kernel->regions[0].start,
	                                      kernel->region_count - 1);
	for (unsigned i = 1; i < kernel->region_count; i++)
		LLVMAddCase(choice, const_i32(i), kernel->regions[i].start);
}

static void carry_values(struct splitter *splitter)
{
	splitter->arrivals = scratch_new(struct array, splitter->kernel->region_count);
	for_each_in_function (instruction, splitter->function)
		note_if_crossing(splitter, instruction);

	struct region *first = &splitter->kernel->regions[0];
	first->start = LLVMGetEntryBasicBlock(splitter->function);
	build_at_end(LLVMInsertBasicBlockInContext(unit.context, first->start, "entry"));
	LLVMBuildBr(unit.builder, first->start);
	array_for_each (struct crossing *, crossing, &splitter->crossings)
		crossing->variable = build_variable(LLVMTypeOf(crossing->value));
	array_for_each (LLVMBasicBlockRef, end, &splitter->ends)
		restore_region(splitter, &splitter->kernel->regions[end_index + 1], end);
	array_for_each (struct crossing *, crossing, &splitter->crossings)
		route_through_variable(crossing);
}

bool kernel_split_at_barriers(struct kernel *kernel)
{
	struct splitter splitter = { .kernel = kernel, .function = kernel->item_function };
	if (!run_function_passes(splitter.function, DROP_UNREACHABLE "," CFG_PASSES))
		return false;
	if (!kernel->why_rounds)
		cut_off_shared_tails(splitter.function);
	struct array barriers = find_barriers(splitter.function);
	kernel->region_count = barriers.count + 1;
	kernel->regions = scratch_new(struct region, kernel->region_count);
	if (!barriers.count)
		return true;

	kernel->state_bytes = sizeof(int32_t);
	move_variables_to_private_segment(&splitter);
	gather_signposts(splitter.function);
	if (!kernel->why_rounds)
		splitter.unstable_loads = find_unstable_loads(splitter.function);
	find_regions(&splitter, &barriers);
	if (!kernel->why_rounds) /* else the work-items are not even in the same region */
		analyse(&splitter);
	if (splitter.is_analysed && share_inductions(&splitter))
		analyse(&splitter);
	splitter.all_arrive = all_reach_every_barrier(&splitter);
	carry_values(&splitter);
	return_at_barriers(&splitter);
	describe_regions(&splitter);
	if (!splitter.all_arrive && !kernel->why_rounds)
		skip_finished_items(&splitter);
	dispatch_to_regions(&splitter, LLVMGetEntryBasicBlock(splitter.function));
	hoist_signposts(splitter.function);
	/* Or each region would begin with a copy of the variables of all. */
	return run_function_passes(splitter.function, "mem2reg");
}
