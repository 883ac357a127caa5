/* A command and its event are one object: a node in the graph that the scheduler works through. A user event is a
 * node without a queue. The scheduler's lock guards every field that changes after the command is enqueued. */
#pragma once

#include "clshim/platform/context.h"
#include "clshim/scheduler/crews.h"

/* What a command does: a kernel dispatch, a function on the host, the one after the other, or (a marker) neither. */
struct command_ops {
	/* Fills all of the packet but its header and signal, and the kernel's arguments. Runs under the lock. */
	cl_int (*write_dispatch)(void *work, const hsa_queue_t *queue, hsa_kernel_dispatch_packet_t *packet,
	                         void *kernarg);
	/* Returns CL_COMPLETE or an error. It follows each dispatch that was written, even one that failed. */
	cl_int (*run_on_host)(void *work);
};

enum stage {
	STAGE_BACKLOG,
	STAGE_ON_RING,
	STAGE_HOST_READY,
	STAGE_HOST_RUNNING,
	STAGE_DONE,
};

/* `to` waits for `from`. */
struct edge {
	struct list link; /* among from->dependents */
	cl_event from;    /* NULL once it is done */
	cl_event to;
	struct completion *pinned; /* the signal of `from`, while a barrier packet names it */
	bool by_queue_order;       /* rather than by the wait list */
	bool passes_failure;
	bool submitted; /* `from` is on a ring, where a packet can wait for it */
};

struct event_callback {
	struct task task;
	cl_event event;
	cl_int trigger, status;
	void(CL_CALLBACK *notify)(cl_event event, cl_int status, void *user_data);
	void *user_data;
};

struct command_times {
	uint64_t queued_ns, submit_ns, start_ns, end_ns;
};

struct _cl_event {
	struct object object;
	cl_context context;
	cl_command_queue queue;
	cl_command_type type;
	_Atomic cl_int status;
	_Atomic uint32_t stage; /* waiters sleep on it */
	cl_int error;           /* it has failed, or is bound to */
	const char *kernel_name;
	char *cause; /* of a failure on the device, until it is reported */

	/* One recycled block has `work`, then `holds`: the objects that must outlive the command. */
	const struct command_ops *ops;
	void *work;
	struct object **holds;
	size_t block_bytes;
	uint32_t hold_count, kernarg_bytes;

	struct edge *edges, only_edge;
	uint32_t edge_count, edge_capacity;
	uint32_t unfinished, unfinished_by_queue_order, unsubmitted; /* counts of edges */
	struct list dependents, callbacks;
	struct list link;       /* in one of the lists of commands that are due or starved */
	struct list queue_link; /* among queue->pending */
	uint64_t serial;        /* its place in the queue */

	struct ring *ring;
	uint64_t ring_position;
	struct completion *completion;
	struct task task;

	bool profiled;
	bool quick;          /* its host function is cheaper than a handover to another thread */
	bool covers_earlier; /* it waits for all that its queue got before */
	bool held;           /* it stays in the backlog until all that it waits for is done */
	bool watched;        /* its completion must be noticed even if nobody waits */
	bool opens_ring;     /* it counts towards queue->opened_rings */
	bool dispatched, has_sleeper;
	struct command_times times;
};

/* The scheduler's part of a command queue. */
struct queue_state {
	struct list pending; /* commands that are not done, oldest first */
	struct list starved; /* ready ones, beyond the queue's share of rings */
	cl_event barrier;    /* of an out-of-order queue: the latest, while it is pending */
	uint64_t next_serial;
	uint64_t full_barrier_serial; /* of the latest barrier that covers all earlier commands */
	uint32_t opened_rings;

	/* A command has failed of itself, and no call has told the application yet. */
	bool has_unreported_failure;
	uint64_t failed_serial; /* of the first such command */
};

struct _cl_command_queue {
	struct object object;
	cl_context context;
	cl_device_id device;
	cl_command_queue_properties flags;
	struct properties properties;
	struct queue_state state;
};

static inline bool queue_is_in_order(cl_command_queue queue)
{
	return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

/* Pairs with the release in set_status(): whoever sees a command complete sees its results and its times. */
static inline cl_int event_status(cl_event event)
{
	return atomic_load_explicit(&event->status, memory_order_acquire);
}

/* Relaxed, as the lock guards it. It is atomic only to serve as a futex. */
static inline enum stage command_stage(cl_event command)
{
	return (enum stage)atomic_load_explicit(&command->stage, memory_order_relaxed);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `edge_` is declared here
#define command_for_each_edge(edge_, command)                                                                          \
	for (struct edge *edge_ = (command)->edges; edge_ < (command)->edges + (command)->edge_count; edge_++)
// NOLINTEND(bugprone-macro-parentheses)
