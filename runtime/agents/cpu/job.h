/* A queue's current dispatch, and the threads that run its work-groups. */
#pragma once

#include <sched.h>
#include <stdalign.h>

#include "kernels/abi/host_kernel.h"
#include "runtime/agents/cpu/guard.h"
#include "runtime/core/packet.h"
#include "runtime/signals/signal.h"

/* A queue has one, which it fills anew for each dispatch. The parts lie on separate cache lines, by who writes them. */
struct job {
	/* Constant while the job is open. */
	struct host_launch launch; /* without the segments, which are each runner's own */
	uint64_t kernel_object;
	uint64_t tenant; /* its kernels must not see what another's have left in a runner's memory */
	uint32_t private_bytes;
	uint64_t shortest_run; /* 0 if groups may wait for each other, and so are claimed one at a time */
	const union packet *next_packet;
	_Atomic uint64_t group_count;

	alignas(CACHE_LINE_BYTES) _Atomic uint64_t next_group;
	_Atomic uint32_t members; /* a futex: the helpers at work, and crew.c's flags */
	_Atomic uint32_t serial;  /* counts the dispatches that were opened */

	alignas(CACHE_LINE_BYTES) _Atomic uint32_t invitation; /* changes when the attached helpers should join */
	_Atomic uint32_t attached_count;
	_Atomic int processors_core; /* at the last invitation; only a hint, so always relaxed */

	/* These last as long as the queue. */
	alignas(CACHE_LINE_BYTES) struct queue *owner;
	_Atomic bool stop;
	_Atomic uint32_t core_count;
	_Atomic hsa_amd_queue_priority_t priority;

	/* Under the crew's lock. */
	alignas(CACHE_LINE_BYTES) cpu_set_t cores;
	struct list link;
	uint32_t seen_serial, stalled_ticks, starved_ticks;
	uint64_t seen_group;
};

/* A thread that runs work-groups. */
struct runner {
	pthread_t thread;
	struct guard guard;
	void *stack; /* NULL if it is the thread's own */
	void *group_segment, *private_segment;
	size_t private_segment_bytes;
	uint64_t tenant; /* of the last job that it ran */
	struct job *job;
	uint64_t groups_run;
	void (*between_runs)(struct runner *runner); /* NULL, or called after each claimed run, as part of the kernel */
	void (*body)(struct runner *runner);
};

/* Starts a thread in `body`, on any of `cores`. A failure leaves nothing behind. */
hsa_status_t runner_start(struct runner *runner, const char *name, const cpu_set_t *cores,
                          void (*body)(struct runner *runner));

/* For a runner with a stack of GUARD_STACK_BYTES in place of a thread. A failure leaves nothing behind. */
bool runner_init_with_stack(struct runner *runner, void (*body)(struct runner *runner));

/* After its thread was joined. */
void runner_finish(struct runner *runner);

/* Runs the job's groups, all of them or, if it is open to others, as many as it can claim. A fault fails the queue
 * and sets job->stop. */
void runner_run_all(struct runner *runner, struct job *job);
uint64_t runner_run_claimed(struct runner *runner, struct job *job); /* returns how many it ran */

/* What kernels call as host_launch.signal_changed. */
void job_signal_changed(uint64_t signal);
