/* When a processor looks whether the application has put a handler of its own in place of the guard's.
 *
 * Nothing tells us of that, and a look takes a system call for each signal, which can cost more than a whole launch. So
 * before a kernel it looks at SIGSEGV alone, which every crash handler takes, and one look serves all the packets that
 * were submitted before it. It does not look at all for a dispatch that repeats the last in every argument, in a loop
 * so tight and steady that a system call would have shown in its pace. The other signals get a look when that costs
 * little beside the rest. */
#pragma once

#include "runtime/agents/cpu/job.h"

#define LOOKOUT_KERNARG_BYTES 512

/* Zeroed to begin with. The times are in ticks of the time-stamp counter. */
struct lookout {
	_Atomic uint64_t covered_index; /* the packets below it were submitted before a look */
	uint64_t look_ticks;            /* the least that a look has taken */
	uint64_t pace_ticks;            /* about the shortest time between dispatches of late */
	uint64_t last_dispatch, last_look_at_all;

	/* The last dispatch that was compared. */
	uint64_t kernel_object;
	uint32_t grid_size[3];
	char kernarg[LOOKOUT_KERNARG_BYTES];
};

/* For the thread whose turn it is, once the job is filled in. */
void lookout_before_kernel(struct lookout *lookout, struct runner *runner, struct job *job);

/* For a producer that has taken packets back, and will put others in their places. */
static inline void lookout_forget_submitted(struct lookout *lookout)
{
	atomic_store(&lookout->covered_index, 0);
}
