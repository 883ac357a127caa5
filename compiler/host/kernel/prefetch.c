#include "compiler/host/kernel/prefetch.h"

#include <stdlib.h>

#include "compiler/host/kernel/address_spaces.h"
#include "compiler/host/kernel/addresses.h"

#define TURNS_AHEAD 8
#define SHORTEST_STEP_BYTES 1024
#define MAX_PER_LOOP 4
#define INTO_EVERY_CACHE 3

static bool takes_long_steps(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef instruction)
{
	if (!is_plain_access(instruction) || !is_in_buffer(accessed_pointer(instruction)))
		return false;
	LLVMValueRef step = step_of(&(struct stepping){ .cfg = cfg, .loop = loop }, accessed_pointer(instruction));
	return step && (!LLVMIsAConstantInt(step) || llabs(LLVMConstIntGetSExtValue(step)) >= SHORTEST_STEP_BYTES);
}

static void prefetch(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef access)
{
	build_before(access);
	LLVMValueRef pointer = accessed_pointer(access);
	LLVMValueRef step = step_of(&(struct stepping){ .cfg = cfg, .loop = loop, .builds = true }, pointer);
	LLVMValueRef ahead = build_offset(pointer, LLVMBuildMul(unit.builder, step, const_i64(TURNS_AHEAD), ""));
	LLVMValueRef arguments[] = { ahead, const_i32(false), const_i32(INTO_EVERY_CACHE), const_i32(true) };
	build_intrinsic("llvm.prefetch", LLVMTypeOf(ahead), arguments);
}

void prefetch_long_steps(const struct cfg *cfg)
{
	unsigned *counts = scratch_new(unsigned, cfg->count);
	struct map prefetched = { 0 };
	for (unsigned i = 0; i < cfg->count; i++) {
		const struct cfg_block *loop = cfg->blocks[i]->loop;
		for_each_instruction (instruction, cfg->blocks[i]->llvm) {
			if (!loop || counts[loop->index] == MAX_PER_LOOP || !takes_long_steps(cfg, loop, instruction) ||
			    map_get(&prefetched, accessed_pointer(instruction)))
				continue;
			map_set(&prefetched, accessed_pointer(instruction), instruction);
			counts[loop->index]++;
			prefetch(cfg, loop, instruction);
		}
	}
}
