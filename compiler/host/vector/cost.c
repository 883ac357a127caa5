#include "compiler/host/vector/cost.h"

#include <stdlib.h>

#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/addresses.h"
#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/loops.h"
#include "compiler/host/kernel/math.h"
#include "compiler/host/vector/widener.h"

#define TURNS_PER_LOOP 8
#define MAX_WEIGHED_DEPTH 4
#define CALL_TIME 20
#define DIVISION_TIME 6
#define BRANCH_TIME 2
/* Taking a value out of a lane, using it and putting the result back. */
#define LANE_TIME 2
/* For each lane of a scattered access. One that walks along a row costs more: alone it would stay in a cache line. */
#define SCATTERED_TIME 3
#define ROW_WALK_TIME 7
#define MASKED_LANE_TIME 1 /* more, where inactive lanes must be kept from memory */
/* Of a branch on data, for one work-item, and the share of the work-items that take each side or each further turn. */
#define MISPREDICTION_TIME 5
#define SHARE_OF_SIDE 0.5
#define SHARE_OF_TURN 0.7
#define MAX_CONDITION_DEPTH 6
/* In a loop, one work-item's floating-point operations mostly wait for each other. */
#define SCALAR_LATENCY_FACTOR 2

/* The far side of build_likely_branch(), or where a work-item takes a place in a list now and then. */
static bool is_rare(const struct cfg_block *block)
{
	if (block->predecessors.count != 1 || !block->loop || block->dominator->successors.count == 1 ||
	    loop_latch(block->loop) == block)
		return false;
	LLVMValueRef branch = LLVMGetBasicBlockTerminator(block->dominator->llvm);
	bool rare = LLVMGetMetadata(branch, metadata_kind("prof")) && LLVMGetSuccessor(branch, 1) == block->llvm;
	for_each_instruction (instruction, block->llvm)
		rare |= LLVMIsAAtomicRMWInst(instruction) && LLVMGetFirstUse(instruction);
	return rare || is_rare(block->dominator);
}

static double weight_of(const struct cfg_block *block)
{
	double weight = is_rare(block) ? 1.0 / TURNS_PER_LOOP : 1;
	for (unsigned depth = 0; depth < MIN(block->loop_depth, MAX_WEIGHED_DEPTH); depth++)
		weight *= TURNS_PER_LOOP;
	return weight;
}

static unsigned registers_for(LLVMTypeRef type, unsigned lanes)
{
	if (!LLVMTypeIsSized(type))
		return 0;
	if (element_type(type) == unit.i1)
		type = with_element(type, unit.i32);
	return divide_up(size_of(type) * lanes, cpu.vector_bytes);
}

static unsigned operation_time(LLVMValueRef instruction, unsigned lanes)
{
	if (LLVMIsAPHINode(instruction) || LLVMIsABitCastInst(instruction) || LLVMIsAFreezeInst(instruction) ||
	    is_mere_hint(instruction))
		return 0;
	unsigned registers = MAX(registers_for(LLVMTypeOf(instruction), lanes), 1);
	if (LLVMGetNumOperands(instruction) && !accessed_pointer(instruction))
		registers = MAX(registers, registers_for(LLVMTypeOf(LLVMGetOperand(instruction, 0)), lanes));
	if (LLVMIsAStoreInst(instruction))
		registers = registers_for(accessed_type(instruction), lanes);

	LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
	if (is_math_call(instruction) || (needs_lane_by_lane(instruction) && opcode != LLVMExtractElement))
		return CALL_TIME * registers;
	if (is_division(opcode) || opcode == LLVMFDiv || calls(instruction, "llvm.sqrt"))
		return DIVISION_TIME * registers;
	return registers;
}

static bool is_real(LLVMTypeRef type)
{
	return is_kind(element_type(type), LLVMHalfTypeKind) || is_kind(element_type(type), LLVMFloatTypeKind) ||
	       is_kind(element_type(type), LLVMDoubleTypeKind);
}

/* Tests of an id against a bound part the lanes of few vectors. */
static bool depends_on_data(const struct divergence *divergence, LLVMValueRef condition, unsigned depth)
{
	if (is_uniform(divergence, condition) || compares_linear_value(divergence, condition))
		return false;
	bool is_logic =
	        LLVMIsASelectInst(condition) || LLVMIsABinaryOperator(condition) || LLVMIsAFreezeInst(condition);
	bool depends = !is_logic || depth > MAX_CONDITION_DEPTH;
	for (int i = 0; !depends && i < LLVMGetNumOperands(condition); i++)
		depends = depends_on_data(divergence, LLVMGetOperand(condition, i), depth + 1);
	return depends;
}

static bool branches_on_data(const struct divergence *divergence, const struct cfg_block *block)
{
	return branch_diverges(divergence, block) &&
	       depends_on_data(divergence, LLVMGetCondition(LLVMGetBasicBlockTerminator(block->llvm)), 0);
}

static bool leaves_loop(const struct cfg_block *block)
{
	array_for_each (const struct cfg_block *, to, &block->successors)
		if (block->loop && !loop_contains(block->loop, to))
			return true;
	return false;
}

static bool ends_on_data(const struct divergence *divergence, const struct cfg_block *loop)
{
	for (unsigned i = loop->index; i <= loop_latch(loop)->index; i++) {
		const struct cfg_block *block = divergence->cfg.blocks[i];
		if (block->loop == loop && leaves_loop(block) && branches_on_data(divergence, block))
			return true;
	}
	return false;
}

/* Of the lanes, which are active while the vector code runs `block`. `shares` has those of the blocks before it. */
static double share_of(const struct divergence *divergence, const struct cfg_block *block, const double *shares)
{
	if (!first_waiting(divergence, block))
		return 1;
	double share = 0;
	array_for_each (const struct cfg_block *, from, &block->predecessors) {
		if (from->index >= block->index)
			continue;
		if (from->loop_depth > block->loop_depth)
			share += shares[from->loop->dominator->index];
		else
			share += shares[from->index] *
			         (branches_on_data(divergence, from) && !leaves_loop(from) ? SHARE_OF_SIDE : 1);
	}
	if (block->dominator->loop_depth <= block->loop_depth)
		share = MIN(share, shares[block->dominator->index]);
	return MIN(share, 1) * (block->loop == block && ends_on_data(divergence, block) ? SHARE_OF_TURN : 1);
}

static unsigned scalar_time(const struct divergence *divergence, const struct cfg_block *block)
{
	unsigned time = branches_on_data(divergence, block) ? MISPREDICTION_TIME : 0;
	for_each_instruction (instruction, block->llvm) {
		bool waits = block->loop && is_real(LLVMTypeOf(instruction)) && !LLVMIsALoadInst(instruction);
		if (!LLVMIsAGetElementPtrInst(instruction))
			time += operation_time(instruction, 1) * (waits ? SCALAR_LATENCY_FACTOR : 1);
	}
	return time;
}

static bool walks_along_row(const struct divergence *divergence, LLVMValueRef access)
{
	const struct cfg_block *loop = cfg_block_of(&divergence->cfg, LLVMGetInstructionParent(access))->loop;
	if (!loop || !is_in_buffer(accessed_pointer(access)))
		return false;
	LLVMValueRef step =
	        step_of(&(struct stepping){ .cfg = &divergence->cfg, .loop = loop }, accessed_pointer(access));
	return step && LLVMIsAConstantInt(step) &&
	       llabs(LLVMConstIntGetSExtValue(step)) == bytes_of(accessed_type(access));
}

static bool is_scattered(const struct divergence *divergence, LLVMValueRef instruction)
{
	return is_plain_access(instruction) && access_pattern(divergence, instruction) == ACCESS_SCATTERED;
}

static unsigned vector_time(const struct divergence *divergence, LLVMValueRef instruction)
{
	unsigned lanes = divergence->lanes, once = operation_time(instruction, 1);
	if (shape_of(divergence, instruction).kind != SHAPE_VARYING || !once)
		return LLVMIsAGetElementPtrInst(instruction) ? 0 : once;
	if (is_read_ahead(divergence, instruction))
		return lanes;
	if (is_scattered(divergence, instruction))
		return lanes * (once - 1 + (walks_along_row(divergence, instruction) ? ROW_WALK_TIME : SCATTERED_TIME));
	if (is_batched_texel_access(divergence, instruction))
		return once + lanes;
	if (is_shared_update(divergence, instruction))
		return once + lanes;
	if (needs_lane_by_lane(instruction))
		return lanes * (once + LANE_TIME - 1);
	if (is_plain_access(instruction) && access_pattern(divergence, instruction) == ACCESS_STRIDED)
		return lanes;
	return operation_time(instruction, lanes);
}

/* Lanes that have left a loop keep their results in registers, beside the masks of those in it. */
static unsigned registers_of_exits(const struct divergence *divergence, unsigned depth)
{
	unsigned registers = 0;
	for (unsigned i = 0; i < divergence->cfg.count; i++) {
		const struct cfg_block *block = divergence->cfg.blocks[i];
		const struct cfg_block *from = block->dominator;
		if (!from || from->loop_depth != depth || block->loop_depth >= depth ||
		    !may_wait_at(divergence, from, block))
			continue;
		registers += registers_for(unit.i1, divergence->lanes);
		for_each_phi (phi, block->llvm)
			registers += registers_for(LLVMTypeOf(phi), divergence->lanes);
	}
	return registers;
}

static unsigned deepest_loop(const struct cfg *cfg)
{
	unsigned deepest = 0;
	for (unsigned i = 0; i < cfg->count; i++)
		deepest = MAX(deepest, cfg->blocks[i]->loop_depth);
	return deepest;
}

/* Walks backwards, as if the blocks were one. What a loop only reads from outside is as good in memory. */
static unsigned estimate_registers(const struct divergence *divergence)
{
	const struct cfg *cfg = &divergence->cfg;
	unsigned deepest = deepest_loop(cfg), live = 0, most = 0;
	struct map is_live = { 0 };
	for (unsigned i = cfg->count; i-- > 0;) {
		if (cfg->blocks[i]->loop_depth < deepest || is_rare(cfg->blocks[i]))
			continue;
		LLVMValueRef instruction = LLVMGetLastInstruction(cfg->blocks[i]->llvm);
		for (; instruction; instruction = LLVMGetPreviousInstruction(instruction)) {
			if (map_get(&is_live, instruction))
				live -= registers_for(LLVMTypeOf(instruction), divergence->lanes);
			for (int o = 0; !LLVMIsAPHINode(instruction) && o < LLVMGetNumOperands(instruction); o++) {
				LLVMValueRef operand = LLVMGetOperand(instruction, o);
				if (shape_of(divergence, operand).kind != SHAPE_VARYING || map_get(&is_live, operand) ||
				    cfg_block_of(cfg, LLVMGetInstructionParent(operand))->loop_depth < deepest)
					continue;
				map_set(&is_live, operand, operand);
				live += registers_for(LLVMTypeOf(operand), divergence->lanes);
			}
			most = MAX(most, live);
		}
	}
	return most + registers_of_exits(divergence, deepest);
}

struct estimate estimate_vector(const struct divergence *divergence)
{
	struct estimate estimate = { .registers = estimate_registers(divergence) };
	double *shares = scratch_new(double, divergence->cfg.count);
	unsigned deepest = deepest_loop(&divergence->cfg);
	for (unsigned i = 0; i < divergence->cfg.count; i++) {
		const struct cfg_block *block = divergence->cfg.blocks[i];
		bool is_masked = first_waiting(divergence, block);
		bool is_hot = block->loop && block->loop_depth == deepest && !is_rare(block);
		unsigned time = is_masked ? BRANCH_TIME : 0;
		for_each_instruction (instruction, block->llvm) {
			time += vector_time(divergence, instruction);
			bool scatters = is_scattered(divergence, instruction);
			if (is_masked && scatters)
				time += MASKED_LANE_TIME * divergence->lanes;
			estimate.scatters |= scatters;
			estimate.streams_apart |= is_hot && scatters;
			estimate.diverges |= is_masked || shape_of(divergence, instruction).is_guess;
			estimate.size += is_math_call(instruction) ? LANE_TIME : vector_time(divergence, instruction);
		}
		estimate.time += weight_of(block) * time / divergence->lanes;
		shares[i] = share_of(divergence, block, shares);
		estimate.scalar_time += weight_of(block) * shares[i] * scalar_time(divergence, block);
	}
	return estimate;
}
