/* A ring carries one chain of commands: each waits for the one before it. So its packets can all have the barrier bit
 * without holding up anything independent. Rings belong to a device, not to a command queue, and an empty one is free
 * for the next chain. All under the scheduler's lock.
 *
 * On a GPU a system fence and an interrupt each cost about as much as a small kernel. So a packet *publishes*, with a
 * system release, only if the host or another ring may look at its results, and it interrupts only if someone is likely
 * to wait for it. A command is retired once it or a later one has published. Whoever wants the last command of a ring
 * after all *seals* it, with a barrier packet that does both. */
#pragma once

#include "clshim/scheduler/command.h"
#include "clshim/scheduler/completion.h"

#define RING_PACKETS 1024
#define RING_KERNARG_BYTES (512u << 10)
#define RING_UNWATCHED UINT64_MAX
/* What a ring needs to start a chain and seal it. A chain grows only while every ring could still have these. */
#define RING_SPARE_COMPLETIONS 3

/* An HSA queue. As a rule it has one ring. One that overlaps has any number, each with a single command and no barrier
 * bit, so that kernels which wait for each other run at once on a GPU that has no more hardware queues to give. */
struct lane {
	cl_device_id device;
	hsa_queue_t *queue;
	struct list rings;
	bool overlaps, profiled;
	bool is_closing;     /* it takes no more packets */
	uint64_t read_index; /* as it was when last read */
	uint64_t write_index;
	struct task close;
};

struct ring_entry {
	cl_event command;
	uint64_t kernarg_end; /* what is free again once the command is done */
};

struct ring {
	struct list link; /* among the busy, or its device's idle */
	struct list lane_link;
	struct lane *lane;
	cl_device_id device;
	bool is_busy, is_stale; /* stale: it has been idle since the keeper last looked */
	bool must_publish;
	uint64_t acquired_at; /* the count of the host's accesses at its last system acquire */

	/* All of these count up and wrap only when used as an index. */
	uint64_t head, tail; /* of `entries` */
	uint64_t kernarg_head, kernarg_tail;
	uint64_t watched_position;         /* no watched command lies before it */
	uint64_t all_watched_end;          /* but those before this one all count as watched */
	uint64_t looked_head, looked_tail; /* when batch.c last looked */

	char *kernargs;
	struct ring_entry entries[RING_PACKETS];
};

extern struct list busy_rings;
extern uint32_t ring_count; /* of all devices */

static inline bool ring_is_empty(const struct ring *ring)
{
	return ring->head == ring->tail;
}

static inline cl_event ring_command_at(const struct ring *ring, uint64_t position)
{
	return ring->entries[position % RING_PACKETS].command;
}

/* From now on the host may write memory that a GPU has cached, so each ring's next packet acquires at system scope. */
void rings_note_host_access(void);

bool lane_has_room(struct lane *lane, uint64_t packet_count);
bool ring_has_room(struct ring *ring, cl_event command);

/* Writes barrier packets for what the command awaits on other rings, then its own packet, and rings the doorbell. */
MUST_CHECK cl_int ring_submit(struct ring *ring, cl_event command);

/* Sees to it that the command can be retired soon after it has run. Returns the signal that tells when. */
struct completion *ring_expose(cl_event command);

/* Publishes, without an interrupt, if the device has run everything. */
void ring_seal_if_drained(struct ring *ring);

/* How many commands from the head on the device has finished and published. */
uint64_t ring_count_finished(const struct ring *ring);

cl_event ring_remove_head(struct ring *ring);
