/* Drops what a GPU has cached of code, by a packet on a queue of the runtime's own. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

hsa_status_t code_cache_invalidate(struct agent *agent);
