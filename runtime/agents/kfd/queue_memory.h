/* The buffers of a hardware queue, each of the size and kind that KFD and the packet processor insist on. */
#pragma once

#include "runtime/agents/kfd/queue.h"

#define END_OF_PIPE_BYTES 4096

/* After a failure too, the caller frees what there is. */
hsa_status_t queue_memory_allocate(struct gpu_queue *queue);
void queue_memory_free(struct gpu_queue *queue);

/* The size that KFD is told. gfx7 and gfx8 cannot tell a full ring from an empty one, so theirs is mapped twice. */
uint32_t queue_ring_span(const struct gpu_queue *queue);
