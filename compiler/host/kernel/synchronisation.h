#pragma once

#include "compiler/ir/cfg.h"

/* What the code of a work-item learns of others, from least to most. */
enum observation {
	OBSERVES_NOTHING,
	OBSERVES_COUNTS,
	OBSERVES_ANYTHING,
};

enum observation observation_by(LLVMValueRef instruction);

/* How an instruction of `block` might be part of a wait for another work-item or the host, in words that follow "it
 * has". NULL if it cannot be. */
const char *way_of_waiting(LLVMValueRef instruction, const struct cfg *cfg, const struct cfg_block *block);
