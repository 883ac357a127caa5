/* Which loops may go on until another work-item has done something. */
#pragma once

#include "compiler/ir/cfg.h"

bool loop_may_wait(const struct cfg *cfg, const struct cfg_block *loop);
