/* Doorbells: a process has one mapping of them for each GPU, and each queue one word in it. */
#pragma once

#include "runtime/agents/kfd/queue.h"

/* The index that the packet processor reads when it takes the queue up again. */
uint64_t doorbell_write_index_address(const struct gpu_queue *queue);

/* `offset` is what KFD gave with the queue. */
hsa_status_t doorbell_attach(struct gpu_queue *queue, uint64_t offset);

void doorbell_ring(struct agent_queue *queue, uint64_t index);

/* For a packet that starts no kernel, and so need not wait for the end of a lull. */
void doorbell_ring_at_once(struct gpu_queue *queue, uint64_t index);

/* After this, ringing does nothing. */
void doorbell_silence(struct gpu_queue *queue);
