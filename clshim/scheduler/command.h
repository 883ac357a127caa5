/* A command and its event are one object: a node in the graph that the scheduler works through. A user event is a
 * node without a queue. The scheduler's lock guards every field that changes after the command is enqueued. */
#pragma once

#include "clshim/platform/context.h"
#include "clshim/scheduler/crews.h"

/* What a command does: a kernel dispatch, a function on the host, the one after the other, or (a marker) neither. */
struct command_ops {
	/* Takes what a dispatch needs besides a ring. Runs under the lock. If it returns false, the command rests until
	 * scheduler_resume(). */
	bool (*claim)(cl_event command);
	/* Fills all of the packet but its header and signal, and the kernel's arguments. Runs under the lock. */
	cl_int (*write_dispatch)(void *work, const hsa_queue_t *queue, hsa_kernel_dispatch_packet_t *packet,
	                         void *kernarg);
	/* Returns CL_COMPLETE or an error. With a dispatch it follows each claim, even if the kernel failed. */
	cl_int (*run_on_host)(void *work);
};

/* Those of a command that does nothing but wait. */
extern const struct command_ops marker_ops;

enum stage {
	STAGE_BACKLOG,
	STAGE_ON_RING,
	STAGE_HOST_READY,
	STAGE_HOST_RUNNING,
	STAGE_AWAITS_CHILDREN,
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

/* What the scheduler knows of the kernels that a launch enqueues. It posts each task once, with a reference. */
struct children {
	struct object object;
	struct task begin; /* after the command's function on the host. It leads to scheduler_end_children() */
	struct task stop;  /* for scheduler_stop() */
	bool is_stopping;
};

struct event_callback {
	struct task task;
	struct crew *crew;
	cl_event event;
	cl_int trigger, status;
	void(CL_CALLBACK *notify)(cl_event event, cl_int status, void *user_data);
	void *user_data;
};

struct command_times {
	uint64_t queued_ns, submit_ns, start_ns, end_ns;
	uint64_t ready_ns; /* when the last of those that it waited for ended */
	uint64_t children_end_ns;
};

/* What failures.c keeps about a command. */
struct failure {
	bool is_fault;           /* it goes back to a command that failed, and not to a user event */
	cl_event first;          /* held: the command of the same queue that it began with, unless that is this one */
	uint64_t follows_serial; /* the queue's order puts it behind all commands before this one */

	/* Of a failure that begins here. */
	struct list link;         /* among the queue's unreported ones */
	uint64_t reported_serial; /* the report covered the commands before this one */
	bool has_cancelled_barrier;
};

struct _cl_event {
	struct object object;
	cl_context context;
	cl_command_queue queue;
	cl_command_type type;
	_Atomic cl_int status;
	enum stage stage;
	_Atomic uint32_t stage_count; /* waiters sleep on it, since a stage can come back */
	cl_int error;                 /* it has failed, or is bound to */
	const char *kernel_name;
	char *cause;                    /* of a failure on the device, until it is reported */
	void (*on_failure)(void *work); /* if not NULL, it runs on the host before the failure shows */
	struct children *children;      /* among `holds`, if it may have any */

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
	struct completion *completion, *seal; /* see ring.h */
	struct task task;

	bool profiled, has_event, has_wait_list;
	bool quick;                    /* its host function is cheaper than a handover to another thread */
	bool covers_earlier;           /* it waits for all that its queue got before */
	bool held;                     /* it stays in the backlog until all that it waits for is done */
	bool watched;                  /* its completion must be noticed even if nobody waits */
	bool awaited;                  /* a thread waits for it */
	bool opens_ring;               /* it counts towards queue->opened_rings */
	bool is_batched, awaits_batch; /* see batch.h */
	bool publishes, interrupts;    /* its own packet does */
	bool is_stopped;               /* by the application. It fails, even if its kernel has ended meanwhile */
	bool awaits_fence;             /* it has run, on a ring that ended before its results were published */
	bool claimed, is_timed, has_sleeper, watches_awaited, was_refused_ring;
	struct command_times times;

	struct failure failure;
	cl_event gate;   /* held: a user event that was found in its way */
	uint64_t walked; /* see user_wait.c */
};

/* The scheduler's part of a command queue. */
struct queue_state {
	struct list link; /* among those of waits.c, if `is_listed` */
	bool is_listed;
	struct list pending;    /* commands that are not done, oldest first */
	struct list starved;    /* ready ones, beyond the queue's share of rings */
	cl_event barrier;       /* of an out-of-order queue: the latest, while it is pending */
	cl_event last_of_batch; /* while it is pending */
	uint64_t next_serial;
	uint64_t full_barrier_serial; /* of the latest barrier that covers all earlier commands */
	uint32_t opened_rings;

	/* What foretells whether the host will want to hear of a command's end. */
	bool is_streaming;       /* nobody has waited since the last submission */
	bool was_awaited_midway; /* someone has waited for a command that had others behind it */

	struct list unreported; /* held: commands with which a failure began, oldest first */
	uint32_t cancelled_barriers;
	uint64_t report_count;
	bool is_forsaken; /* by the application */
};

struct _cl_command_queue {
	struct object object;
	cl_context context;
	cl_device_id device;
	cl_command_queue_properties flags;
	struct properties properties;
	struct queue_state state;

	/* Of a device queue. The commands in its state are the children that kernels have put into its cells. */
	struct slot_pool *cells;
	cl_uint size_bytes;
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

// NOLINTBEGIN(bugprone-macro-parentheses): `edge_` is declared here
#define command_for_each_edge(edge_, command)                                                                          \
	for (struct edge *edge_ = (command)->edges; edge_ < (command)->edges + (command)->edge_count; edge_++)
// NOLINTEND(bugprone-macro-parentheses)
