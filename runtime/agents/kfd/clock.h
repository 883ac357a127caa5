/* Turns the packet processor's stamps into system time.
 *
 * KFD reads a counter of the GPU's. The stamps come from one of the same rate, which on gfx11.5 has another origin, and
 * both may start again after a suspend. So a run of the counters begins with finding that offset, by a packet of our
 * own. Within a run, time goes by the counter's rate, and is corrected only as far as a new reading contradicts it. So
 * durations are true, the order of stamps is kept, and a stamp converts to the same time while its points are kept. */
#pragma once

#include <pthread.h>

#include "runtime/core/agent.h"

#define CLOCK_POINTS 64

struct gpu;

struct clock_run {
	struct clock_point {
		int64_t stamp, ns;
	} points[CLOCK_POINTS]; /* oldest first; the very first is never dropped */
	uint32_t count;
	int64_t stamp_offset; /* a stamp, less the counter that KFD reads */
	uint64_t ticks_per_second;
};

struct gpu_clock {
	pthread_mutex_t lock; /* never held while the GPU or KFD is asked */
	struct clock_run current, previous;
	int64_t checked_ns; /* when the current run was last seen to go on */
};

/* Does ahead what the first conversion would have to do. */
void gpu_clock_prepare(struct gpu *gpu);

/* As in struct agent_ops. */
struct interval gpu_clock_ticks_to_ns(struct agent *agent, struct interval ticks);
