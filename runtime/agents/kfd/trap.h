/* The host's side of the trap handler, which is trap_handler.S. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* Must come after the events and before the GPU's first queue. The handler then stays. */
hsa_status_t trap_install(struct gpu *gpu);

/* Returns, and forgets, the exceptions that waves have reported for a doorbell. */
uint32_t trap_take(struct gpu *gpu, uint32_t doorbell_id);

/* The address at which a wave of this doorbell was lost, or 0. After a memory access it may be a little further on. */
uint64_t trap_place(const struct gpu *gpu, uint32_t doorbell_id);

/* Where KFD saves no waves, lets those end that have reported for a doorbell, and all that will. */
void trap_dismiss(struct gpu *gpu, uint32_t doorbell_id);

/* For a new queue: drops what the last one with its doorbell has left. */
void trap_forget(struct gpu *gpu, uint32_t doorbell_id);

/* As link_code in struct agent_ops. */
hsa_status_t trap_link(struct agent *agent, void *code, size_t bytes);
