/* Turns a GPU's ticks into system time, by interpolating between readings of both clocks.
 *
 * A tick that is newer than the last reading causes a new one. So no result is extrapolated, the order of ticks is
 * kept, and a tick converts to the same time for as long as its two readings are remembered. */
#pragma once

#include <pthread.h>

#include "runtime/core/agent.h"

#define CLOCK_READINGS 64

struct gpu_clock {
	pthread_mutex_t lock;
	struct clock_reading {
		uint64_t ticks, ns;
	} readings[CLOCK_READINGS]; /* oldest first; the very first is never dropped */
	uint32_t count;
};

/* Takes the first reading, which must come before any packet. */
hsa_status_t gpu_clock_start(struct agent *agent);
uint64_t gpu_clock_ticks_to_ns(struct agent *agent, uint64_t ticks);
