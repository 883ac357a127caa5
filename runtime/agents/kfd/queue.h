/* A hardware queue. */
#pragma once

#include "runtime/agents/kfd/kfd.h"
#include "runtime/agents/kfd/placed.h"
#include "runtime/agents/kfd/trap_abi.h"

#define PACKET_BYTES sizeof(hsa_kernel_dispatch_packet_t)
#define MIN_QUEUE_PACKETS (GPU_PAGE_BYTES / PACKET_BYTES)

/* What the packet processor, the trap handler and KFD write to. KFD wants the indices in a buffer of one page. */
struct queue_page {
	amd_queue_t shared;
	uint8_t later_fields[AMD_QUEUE_LATER_BYTES];
	struct queue *owner;
	uint32_t doorbell_id;
	_Atomic uint64_t exceptions;  /* the bits of trap_abi.h, from KFD */
	amd_signal_t inactive_signal; /* why the packet processor has stalled */
	/* Only for the service queue. */
	amd_signal_t completion_signal;
	uint32_t commands[8];
};
_Static_assert(offsetof(struct queue_page, doorbell_id) == QUEUE_DOORBELL_ID_OFFSET, "the trap handler reads it");

struct scratch {
	struct list link; /* in gpu->scratch_order, if it is a part of the pool */
	uint8_t *base;
	uint64_t bytes, wave_bytes;
	struct buffer buffer;    /* of a part of the pool */
	uint64_t needless_index; /* the read index at the latest requests that no packet explained */
	uint32_t needless_count;
};

struct gpu_queue {
	struct agent_queue base;
	struct list link;
	struct gpu *gpu;
	struct queue *owner; /* NULL for the service queue */
	struct queue_page *page;
	void *ring, *end_of_pipe_buffer, *save_area;
	struct placed_memory placed_page, placed_save_area; /* where those are not the thunk's */
	uint32_t packet_count;
	struct save_area_sizes save_area_sizes;
	struct scratch scratch;
	uint32_t lanes_without_scratch; /* of the waves that it has stalled for, or 0; under the GPU's lock */
	uint32_t pins;                  /* threads that keep it in the GPU's list while they have dropped that lock */

	uint32_t id, priority; /* both KFD's */
	bool in_kfd;
	bool is_parked; /* halted while idle, and left in KFD for want of a lull */
	atomic_bool failed;
	/* A halted queue's doorbell goes to the next new queue, so halting waits for the threads that are ringing. */
	atomic_bool halted;
	_Atomic uint32_t ringers;
};

static inline struct gpu_queue *gpu_queue_of(struct agent_queue *queue)
{
	return container_of(queue, struct gpu_queue, base);
}

/* Any queue, the service queue too. */
hsa_status_t gpu_queue_start(struct gpu *gpu, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                             struct gpu_queue **out);

/* In a lull: gives KFD the queue's priority, and lets it run or stops it. `wish` is for the message. */
hsa_status_t gpu_queue_update(struct gpu_queue *queue, bool runs, const char *wish);

/* A chore. */
uint64_t gpu_queues_remove_abandoned(struct gpu *gpu);

/* As in struct agent_ops. */
hsa_status_t gpu_queue_create(struct agent *agent, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                              struct agent_queue **out);
hsa_status_t gpu_queue_halt(struct agent_queue *queue);
void gpu_queue_destroy(struct agent_queue *queue);
hsa_status_t gpu_queue_set_cu_mask(struct agent_queue *queue, uint32_t bit_count, const uint32_t *mask);
hsa_status_t gpu_queue_set_priority(struct agent_queue *queue, hsa_amd_queue_priority_t priority);
hsa_status_t gpu_queue_withdraw(struct agent_queue *queue, uint64_t from);
hsa_status_t gpu_queue_set_profiling(struct agent_queue *queue, bool enable);
hsa_status_t gpu_queue_make_cooperative(struct agent_queue *queue);
