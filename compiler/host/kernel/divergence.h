/* Which values are the same in a set of work-items, the lanes, and where their control flow parts.
 *
 * The lanes go through the blocks together, in the order of the cfg. Where a branch sends them different ways, they
 * take the earliest target first, and the rest wait at theirs until that block's turn comes. A branch that they all
 * take alike stays a branch. This is the partial linearisation of Moll and Hack (PLDI 2018). */
#pragma once

#include "compiler/host/kernel/shape.h"
#include "compiler/ir/cfg.h"

struct divergence {
	/* The caller sets these three. The sets may be NULL. */
	unsigned lanes;
	const struct map *prologue;       /* its guesses and comparisons count as settled */
	const struct map *unshared_loads; /* they vary, whatever their address */

	struct cfg cfg;
	struct map shapes;
	struct waiting *waiting; /* for each block: the blocks at which lanes may wait while it runs */
};

/* `parameters` has the shape of each of the function's. False if the control flow is irreducible. */
bool divergence_analyse(struct divergence *divergence, LLVMValueRef function, const struct shape *parameters);

struct shape shape_of(const struct divergence *divergence, LLVMValueRef value);
bool is_uniform(const struct divergence *divergence, LLVMValueRef value);
bool branch_diverges(const struct divergence *divergence, const struct cfg_block *block);

/* Whether lanes may wait at `other` while `block` runs. */
bool may_wait_at(const struct divergence *divergence, const struct cfg_block *block, const struct cfg_block *other);
/* Whether lanes may arrive at `block` at different times, by different edges or from different turns of a loop. */
bool is_join(const struct divergence *divergence, const struct cfg_block *block);
/* The earliest block at which lanes may wait, or NULL if `block` always runs with all lanes. */
struct cfg_block *first_waiting(const struct divergence *divergence, const struct cfg_block *block);
/* The block whose turn comes after `block` has sent lanes to `target`, or to any successor if that is NULL. */
struct cfg_block *next_turn(const struct divergence *divergence, const struct cfg_block *block,
                            struct cfg_block *target);
