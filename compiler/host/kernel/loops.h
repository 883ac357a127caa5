/* Questions about a loop, which its header stands for. */
#pragma once

#include "compiler/ir/cfg.h"

bool loop_contains(const struct cfg_block *loop, const struct cfg_block *block);
const struct cfg_block *loop_latch(const struct cfg_block *loop); /* its last block */
bool is_loop_invariant(const struct cfg *cfg, const struct cfg_block *loop, LLVMValueRef value);
bool runs_in_every_turn(const struct cfg_block *loop, const struct cfg_block *block); /* one of its blocks */

/* Whether its only way out is a test, made in every turn, of a counter against a bound. */
bool is_counted_loop(const struct cfg *cfg, const struct cfg_block *loop);
