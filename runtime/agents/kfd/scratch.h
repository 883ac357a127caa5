/* Scratch: the memory behind work-items' private segments. Each queue has a block, and all
 * blocks of a GPU share one budget. */
#pragma once

#include "runtime/agents/kfd/queue.h"

/* Must come before the GPU's first queue. */
hsa_status_t scratch_reserve_pool(struct gpu *gpu);
void scratch_release_pool(struct gpu *gpu);

/* The rest take the GPU's lock for moments. Only one thread at a time may call them for a queue. */

/* Takes a hint, which may be absurd, for a queue that KFD does not have yet. */
void scratch_prepare(struct gpu_queue *queue, uint32_t private_bytes);

/* Serves a packet processor that has stalled for want of scratch. */
hsa_status_t scratch_grow(struct gpu_queue *queue, uint32_t wave_lanes);

void scratch_release(struct gpu_queue *queue);
