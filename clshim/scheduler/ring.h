/* A ring is an AQL queue that carries one chain of commands: each waits for the one before it. So its packets can
 * all have the barrier bit without holding up anything independent. Rings belong to a device, not to a command queue,
 * and an empty one is free for the next chain. All under the scheduler's lock. */
#pragma once

#include "clshim/scheduler/command.h"

#define RING_PACKETS 1024
#define RING_KERNARG_BYTES (256u << 10)
#define MAX_RINGS_PER_DEVICE 64
#define RING_UNWATCHED UINT64_MAX

struct ring_entry {
	cl_event command;
	uint64_t kernarg_end; /* what is free again once the command is done */
};

struct ring {
	struct list link; /* among the busy, or its device's idle */
	cl_device_id device;
	hsa_queue_t *queue;
	bool profiled;
	atomic_bool failed;

	/* All of these count up and wrap only when used as an index. */
	uint64_t head, tail; /* of `entries` */
	uint64_t read_index; /* as it was when last read */
	uint64_t write_index;
	uint64_t kernarg_head, kernarg_tail;
	uint64_t watched_position; /* no watched command lies before it */

	char *kernargs;
	struct ring_entry entries[RING_PACKETS];
};

extern struct list busy_rings;

/* An empty ring, now counted as busy. NULL if the device has no more, or cannot make one. */
struct ring *ring_acquire(cl_device_id device, bool profiled);

/* For a ring that is empty again. */
void ring_release(struct ring *ring);

/* Stops the ring for good. Its entries can still be removed; then ring_release() frees it. */
void ring_stop(struct ring *ring);

uint32_t rings_busy_on(cl_device_id device);

static inline bool ring_is_empty(const struct ring *ring)
{
	return ring->head == ring->tail;
}

static inline cl_event ring_command_at(const struct ring *ring, uint64_t position)
{
	return ring->entries[position % RING_PACKETS].command;
}

/* Pairs with the release in the queue's error callback, which follows the halt. */
static inline bool ring_has_failed(const struct ring *ring)
{
	return atomic_load_explicit(&ring->failed, memory_order_acquire);
}

bool ring_has_room(struct ring *ring, cl_event command);

/* Writes barrier packets for what the command awaits on other rings, then its own packet, and rings the doorbell. */
cl_int ring_submit(struct ring *ring, cl_event command);

/* How many commands from the head on the device has finished. */
uint64_t ring_count_finished(const struct ring *ring);

cl_event ring_remove_head(struct ring *ring);
