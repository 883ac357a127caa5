/* The packet processor of a CPU queue. These are the queue slots of struct agent_ops. */
#pragma once

#include "runtime/core/agent.h"
#include "runtime/signals/signal.h"

hsa_status_t processor_create(struct agent *agent, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                              struct agent_queue **out);
void processor_ring(struct agent_queue *queue, uint64_t index);
hsa_status_t processor_halt(struct agent_queue *queue);
void processor_destroy(struct agent_queue *queue);
hsa_status_t processor_set_cu_mask(struct agent_queue *queue, uint32_t bit_count, const uint32_t *mask);
hsa_status_t processor_set_priority(struct agent_queue *queue, hsa_amd_queue_priority_t priority);
hsa_status_t processor_withdraw(struct agent_queue *queue, uint64_t from);

/* Runs the packets that lead to the awaited signal, if that is quicker than to wait for their processor. */
signal_helper processor_help;
