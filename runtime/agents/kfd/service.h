/* The runtime's own queue, for the packets that drop cached code and that read the GPU's clock.
 *
 * The whole machine may have only 8 hardware queues, so this one is made on demand and soon given back. A GPU that
 * cannot save waves keeps it, since making it again could reset the GPU. */
#pragma once

#include "runtime/agents/kfd/queue.h"

#define PACKET_DWORDS (PACKET_BYTES / sizeof(uint32_t))

/* After a success gpu->service.queue is the caller's until service_end(), which takes the outcome of its packets. */
hsa_status_t service_begin(struct gpu *gpu);
void service_end(struct gpu *gpu, hsa_status_t outcome);

/* For the next packet. Afterwards it holds that packet's stamps. */
amd_signal_t *service_signal(struct gpu *gpu);

/* Submits a packet and waits for its signal or, if it has none, for the read index. `job` is for the message. */
hsa_status_t service_run(struct gpu *gpu, const uint32_t packet[PACKET_DWORDS], const char *job);

/* The same for a barrier packet that has both fences of that scope, and the queue's signal. */
hsa_status_t service_run_barrier(struct gpu *gpu, hsa_fence_scope_t scope, const char *job);

void service_give_back(struct gpu *gpu);

/* A chore. */
uint64_t service_give_back_if_unused(struct gpu *gpu);
