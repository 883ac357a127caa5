/* The life of rings: the keeper alone opens and closes them, and never holds the scheduler's lock while it does, since
 * the driver may block. All but keeper_prepare() are for callers that hold that lock.
 *
 * A lane ends in one way, whether it failed, holds a packet that must not run, or is not needed. It is claimed, its HSA
 * queue is destroyed, which makes the runtime fail the signals of unfinished packets, and then the engine gets back its
 * commands and reads their fate from those signals. */
#pragma once

#include "clshim/scheduler/ring.h"

#define MAX_RINGS_PER_DEVICE 64
/* A GPU has as few as eight hardware queues for the whole machine. It gets more than these only when work is stuck. */
#define USUAL_GPU_RINGS 4

enum ring_kind {
	RING_OWN, /* with a lane to itself */
	RING_OVERLAPPING,
	RING_KINDS,
};

struct device_rings {
	struct list idle[RING_KINDS]; /* the one used last is first */
	uint32_t counts[RING_KINDS];  /* with those that are opening or closing */
	uint32_t busy_count;
	struct lane *overlapping;
	bool is_trimmed;
};

/* Without wave saving, KFD resets a GPU on which a kernel spins while any queue comes or goes. */
static inline bool rings_may_change_while_busy(cl_device_id device)
{
	return device->can_stop_kernels;
}

const struct device_rings *keeper_rings_of(cl_device_id device);

/* Opens the rings that a device has from its first command queue on. A failure shows when a command needs one. */
void keeper_prepare(cl_device_id device);

/* An idle ring, now counted as busy, or NULL. */
struct ring *keeper_take(cl_device_id device, enum ring_kind kind, bool profiled);

/* For a ring that is empty again. */
void keeper_give(struct ring *ring);

/* The command rests until the ring is there, or cannot be had. */
void keeper_open_for(cl_event command, enum ring_kind kind);

void keeper_close(struct lane *lane);

/* Closes the rings that a GPU has not needed since the last call, which is due while there is a surplus. */
void keeper_trim(void);
bool keeper_has_surplus(void);
