/* Scratch: the memory behind work-items' private segments. Each queue has a block, which only grows. */
#pragma once

#include "runtime/agents/kfd/queue.h"

/* Must come before the GPU's first queue. */
hsa_status_t scratch_reserve_pool(struct gpu *gpu);
void scratch_release_pool(struct gpu *gpu);

/* The rest need the GPU's lock. */

/* Takes a hint, which may be absurd, for a new queue. */
void scratch_prepare(struct gpu_queue *queue, uint32_t private_bytes);

/* Serves a packet processor that has stalled for want of scratch. */
hsa_status_t scratch_grow(struct gpu_queue *queue, uint32_t wave_lanes);

void scratch_release(struct gpu_queue *queue);
