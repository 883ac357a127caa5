/* Loops in which each lane walks along a row of its own, as in a product of a matrix and a vector.
 *
 * A gather in every turn would fetch one element from each row. Here every few turns fetch a run from each, and turn
 * the runs into a stock of vectors. Reading ahead must neither fault nor miss a store, so a turn that could do either
 * gathers after all. */
#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/addresses.h"
#include "compiler/host/kernel/loops.h"
#include "compiler/host/vector/widener.h"

#define STOCK_TURNS 8
#define MAX_STORES 4
/* The stocks of more would fill the first cache, and their code takes long to compile. */
#define MAX_SCATTERED_LOADS 64

struct row_walk {
	struct stepping stepping;
	struct array stores; /* in the loop, that might hit the row; each keeps to one address */
};

static bool has_few_scattered_loads(const struct divergence *divergence, const struct cfg_block *loop)
{
	unsigned count = 0;
	for (unsigned i = loop->index; i <= loop_latch(loop)->index; i++)
		for_each_instruction (instruction, divergence->cfg.blocks[i]->llvm)
			if (LLVMIsALoadInst(instruction) &&
			    access_pattern(divergence, instruction) == ACCESS_SCATTERED &&
			    ++count > MAX_SCATTERED_LOADS)
				return false;
	return true;
}

static bool find_stores(struct row_walk *walk, LLVMValueRef load)
{
	const struct cfg *cfg = walk->stepping.cfg;
	const struct cfg_block *loop = walk->stepping.loop;
	for (unsigned i = loop->index; i <= loop_latch(loop)->index; i++) {
		for_each_instruction (instruction, cfg->blocks[i]->llvm) {
			if (!is_plain_access(instruction) && touches_memory(instruction))
				return false;
			if (!LLVMIsAStoreInst(instruction) ||
			    are_apart(accessed_pointer(instruction), accessed_pointer(load)))
				continue;
			if (walk->stores.count == MAX_STORES ||
			    !is_loop_invariant(cfg, loop, accessed_pointer(instruction)))
				return false;
			array_push(&walk->stores, instruction);
		}
	}
	return true;
}

static const struct cfg_block *block_of(const struct divergence *divergence, LLVMValueRef instruction)
{
	return cfg_block_of(&divergence->cfg, LLVMGetInstructionParent(instruction));
}

static bool find_walk(const struct divergence *divergence, LLVMValueRef load, struct row_walk *walk)
{
	const struct cfg_block *block = block_of(divergence, load);
	LLVMTypeRef type = LLVMTypeOf(load);
	if (!block->loop || !LLVMIsALoadInst(load) || !is_plain_access(load) || is_vector(type) ||
	    access_pattern(divergence, load) != ACCESS_SCATTERED)
		return false;
	*walk = (struct row_walk){ .stepping = { .cfg = &divergence->cfg, .loop = block->loop } };
	if (step_of(&walk->stepping, accessed_pointer(load)) != const_i64(bytes_of(type)))
		return false;
	array_for_each (LLVMValueRef, extension, &walk->stepping.extensions) {
		LLVMValueRef operand = LLVMGetOperand(extension, 0);
		LLVMValueRef step =
		        step_of(&(struct stepping){ .cfg = &divergence->cfg, .loop = block->loop }, operand);
		if (LLVMTypeOf(operand) != unit.i32 || !LLVMIsAConstantInt(step) ||
		    LLVMConstIntGetZExtValue(step) > (uint64_t)bytes_of(type))
			return false;
	}
	return runs_in_every_turn(block->loop, block) && may_read_beyond(load) &&
	       has_few_scattered_loads(divergence, block->loop) && find_stores(walk, load);
}

bool is_read_ahead(const struct divergence *divergence, LLVMValueRef instruction)
{
	return find_walk(divergence, instruction, &(struct row_walk){ 0 });
}

static LLVMValueRef addresses_of(const struct widener *widener, LLVMValueRef access)
{
	return LLVMBuildPtrToInt(unit.builder, vector_of(widener, accessed_pointer(access)),
	                         wide_type(widener, unit.i64), "");
}

/* For each lane: whether its next `bytes` are what the next turns would load. */
static LLVMValueRef may_read_run(const struct widener *widener, const struct row_walk *walk, LLVMValueRef load,
                                 int64_t bytes)
{
	LLVMValueRef may = build_fits_page(vector_of(widener, accessed_pointer(load)), bytes);
	array_for_each (LLVMValueRef, extension, &walk->stepping.extensions) {
		LLVMValueRef indices = vector_of(widener, LLVMGetOperand(extension, 0));
		bool is_signed = LLVMIsASExtInst(extension);
		LLVMValueRef last = const_like(LLVMTypeOf(indices), (is_signed ? INT32_MAX : UINT32_MAX) - bytes);
		may = build_both(may,
		                 LLVMBuildICmp(unit.builder, is_signed ? LLVMIntSLT : LLVMIntULT, indices, last, ""));
	}
	array_for_each (LLVMValueRef, store, &walk->stores) {
		LLVMValueRef run = addresses_of(widener, load), cell = addresses_of(widener, store);
		LLVMValueRef is_apart = LLVMBuildOr(unit.builder, build_ends_by(run, bytes, cell),
		                                    build_ends_by(cell, bytes_of(accessed_type(store)), run), "");
		may = build_both(may, is_apart);
	}
	return LLVMBuildFreeze(unit.builder, may, "");
}

/* `next` is a variable with the number of the vector for this turn. */
struct stock {
	LLVMValueRef vectors, next;
	LLVMTypeRef type;
};

static LLVMValueRef place_in(const struct stock *stock, LLVMValueRef index)
{
	return LLVMBuildGEP2(unit.builder, stock->type, stock->vectors, &index, 1, "");
}

static void put_last(const struct stock *stock, const LLVMValueRef *vectors, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		LLVMBuildStore(unit.builder, vectors[i], place_in(stock, const_i64(STOCK_TURNS - count + i)));
	LLVMBuildStore(unit.builder, const_i64(STOCK_TURNS - count), stock->next);
}

static void refill(struct widener *widener, const struct row_walk *walk, LLVMValueRef load, const struct stock *stock,
                   LLVMBasicBlockRef done)
{
	LLVMTypeRef run = LLVMVectorType(LLVMTypeOf(load), STOCK_TURNS);
	LLVMValueRef may_not = LLVMBuildNot(unit.builder, may_read_run(widener, walk, load, bytes_of(run)), "");
	LLVMBasicBlockRef ahead = new_block("ahead"), single = new_block("single");
	build_likely_branch(
	        LLVMBuildIsNull(unit.builder, build_mask_bits(widener, build_both(widener->mask, may_not)), ""), ahead,
	        single);

	build_at_end(ahead);
	put_last(stock, build_elements(widener, load_each_lane(widener, accessed_pointer(load), run), run),
	         STOCK_TURNS);
	LLVMBuildBr(unit.builder, done);
	build_at_end(single);
	put_last(stock, (LLVMValueRef[]){ widen_access(widener, load) }, 1);
	LLVMBuildBr(unit.builder, done);
}

LLVMValueRef widen_read_ahead(struct widener *widener, LLVMValueRef load)
{
	struct row_walk walk = { 0 };
	find_walk(widener->divergence, load, &walk);
	struct stock stock = { .next = build_variable(unit.i64), .type = wide_type(widener, LLVMTypeOf(load)) };
	stock.vectors = build_variable(LLVMArrayType2(stock.type, STOCK_TURNS));

	LLVMBasicBlockRef current = LLVMGetInsertBlock(unit.builder), empty = new_block("empty"),
	                  stocked = new_block("stocked");
	build_before(
	        LLVMGetFirstInstruction(widener->bodies[block_of(widener->divergence, load)->loop->dominator->index]));
	LLVMBuildStore(unit.builder, const_i64(STOCK_TURNS), stock.next);
	build_at_end(current);
	LLVMValueRef is_empty =
	        LLVMBuildICmp(unit.builder, LLVMIntEQ, build_read(stock.next), const_i64(STOCK_TURNS), "");
	LLVMBuildCondBr(unit.builder, is_empty, empty, stocked);
	build_at_end(empty);
	refill(widener, &walk, load, &stock, stocked);

	build_at_end(stocked);
	LLVMValueRef next = build_read(stock.next);
	LLVMBuildStore(unit.builder, LLVMBuildAdd(unit.builder, next, const_i64(1), ""), stock.next);
	return LLVMBuildLoad2(unit.builder, stock.type, place_in(&stock, next), "");
}
