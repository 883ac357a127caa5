/* The control flow of a function, in an order in which its blocks can run one after the other for many lanes.
 *
 * Every edge leads forward, but for the one from the last block of each loop to its first. The blocks of a loop are
 * adjacent, and so are those that a block dominates within its loop. */
#pragma once

#include "compiler/ir/edit.h"

/* The function must have been through these passes. */
#define CFG_PASSES "loop-simplify,lcssa"

struct cfg_block {
	LLVMBasicBlockRef llvm;
	unsigned index;
	struct array successors, predecessors; /* of struct cfg_block; one that returns leads to the exit */
	struct cfg_block *dominator;
	struct cfg_block *loop;  /* the header of the innermost loop that the block is in, or NULL */
	struct cfg_block *outer; /* of a header: the header of the loop around its own */
	unsigned loop_depth;
};

struct cfg {
	struct cfg_block **blocks; /* count + 1: after the real ones comes the exit, which has no code */
	unsigned count;
	struct map by_llvm;
};

/* False if a loop has several entries. Unreachable blocks are left out. */
bool cfg_build(struct cfg *cfg, LLVMValueRef function);
struct cfg_block *cfg_block_of(const struct cfg *cfg, LLVMBasicBlockRef block);
