#pragma once

#include "compiler/host/kernel/divergence.h"

/* In the loop of `header`, turns each variable that starts differently in each work-item but advances alike in
 * all, as after `a += TILE`, into its start plus a shared distance. That sum can be computed again after a barrier.
 * Returns whether it changed anything, which makes the analysis stale. */
bool share_induction_steps(const struct divergence *divergence, const struct cfg_block *header);
