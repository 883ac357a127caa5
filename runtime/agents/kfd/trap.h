/* The host's side of the trap handler, which is trap_handler.S. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* Must come after the events and before the GPU's first queue. The handler then stays. */
hsa_status_t trap_install(struct gpu *gpu);

/* Returns, and forgets, the exceptions that waves have reported for a doorbell. */
uint32_t trap_take(struct gpu *gpu, uint32_t doorbell_id);
