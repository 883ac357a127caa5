#include "compiler/host/vector/cost.h"

#include "compiler/host/kernel/cpu.h"
#include "compiler/host/kernel/math.h"
#include "compiler/host/vector/widener.h"

#define TURNS_PER_LOOP 8
#define MAX_WEIGHED_DEPTH 4
#define CALL_TIME 20
#define DIVISION_TIME 6
#define BRANCH_TIME 2
/* Taking a value out of a lane, using it and putting the result back. */
#define LANE_TIME 2
/* In a loop, one work-item's floating-point operations mostly wait for each other. */
#define SCALAR_LATENCY_FACTOR 2

static double weight_of(const struct cfg_block *block)
{
	double weight = 1;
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
	return is_kind(element_type(type), LLVMFloatTypeKind) || is_kind(element_type(type), LLVMDoubleTypeKind);
}

double estimate_scalar_time(const struct cfg *cfg)
{
	double time = 0;
	for (unsigned i = 0; i < cfg->count; i++) {
		const struct cfg_block *block = cfg->blocks[i];
		for_each_instruction (instruction, block->llvm) {
			bool waits = block->loop && is_real(LLVMTypeOf(instruction)) && !LLVMIsALoadInst(instruction);
			time += weight_of(block) * operation_time(instruction, 1) * (waits ? SCALAR_LATENCY_FACTOR : 1);
		}
	}
	return time;
}

static bool is_scattered(const struct divergence *divergence, LLVMValueRef instruction)
{
	return is_plain_access(instruction) && access_pattern(divergence, instruction) == ACCESS_SCATTERED;
}

static unsigned vector_time(const struct divergence *divergence, LLVMValueRef instruction)
{
	unsigned lanes = divergence->lanes, once = operation_time(instruction, 1);
	if (shape_of(divergence, instruction).kind != SHAPE_VARYING || !once)
		return once;
	if (is_batched_texel_access(divergence, instruction))
		return once + lanes;
	if (is_shared_addition(divergence, instruction))
		return once + lanes;
	if (needs_lane_by_lane(instruction) || is_scattered(divergence, instruction))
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

/* Walks backwards, as if the blocks were one. What a loop only reads from outside is as good in memory. */
static unsigned estimate_registers(const struct divergence *divergence)
{
	const struct cfg *cfg = &divergence->cfg;
	unsigned deepest = 0, live = 0, most = 0;
	for (unsigned i = 0; i < cfg->count; i++)
		deepest = MAX(deepest, cfg->blocks[i]->loop_depth);
	struct map is_live = { 0 };
	for (unsigned i = cfg->count; i-- > 0;) {
		if (cfg->blocks[i]->loop_depth < deepest)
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
	for (unsigned i = 0; i < divergence->cfg.count; i++) {
		const struct cfg_block *block = divergence->cfg.blocks[i];
		bool is_masked = first_waiting(divergence, block);
		unsigned time = is_masked ? BRANCH_TIME : 0;
		for_each_instruction (instruction, block->llvm) {
			time += vector_time(divergence, instruction);
			estimate.scatters |= is_scattered(divergence, instruction);
			estimate.streams_apart |= block->loop && is_scattered(divergence, instruction);
			estimate.diverges |= is_masked || shape_of(divergence, instruction).is_guess;
			estimate.size += is_math_call(instruction) ? LANE_TIME : vector_time(divergence, instruction);
		}
		estimate.time += weight_of(block) * time / divergence->lanes;
	}
	return estimate;
}
