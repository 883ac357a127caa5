/* What all clEnqueue* calls share. Each fills a struct enqueue, calls enqueue_check(), checks its own arguments, and
 * ends with enqueue_on_host(), enqueue_marker() or command_create() and command_enqueue(). */
#pragma once

#include "clshim/commands/queue.h"

struct enqueue {
	cl_command_queue queue;
	cl_command_type type;
	cl_uint wait_count;
	const cl_event *wait_list;
	cl_event *event_ret;
	bool blocking;
};

/* For an entry point whose parameters have the specification's names. */
#define ENQUEUE(type_, blocking_) { command_queue, type_, num_events_in_wait_list, event_wait_list, event, blocking_ }

/* Checks the queue and the wait list. */
cl_int enqueue_check(const struct enqueue *enqueue);

/* A command with `work_bytes` at command->work for the caller to fill. NULL if out of memory. */
cl_event command_create(const struct enqueue *enqueue, const struct command_ops *ops, size_t work_bytes,
                        size_t max_holds);

/* Takes over a reference, and keeps it until the command is done. NULL is ignored. */
void command_keep(cl_event command, void *object);

/* Each of these two ends the caller's use of the command. */
cl_int command_enqueue(cl_event command, const struct enqueue *enqueue);
void command_discard(cl_event command);

#define HOST_WORK_OBJECTS 2
#define HOST_WORK_UNKNOWN_BYTES SIZE_MAX

struct host_work {
	const struct command_ops *ops; /* with run_on_host alone, which gets a copy of `data` */
	const void *data;
	size_t data_bytes;
	/* How much memory the function touches. If little, it runs under the scheduler's lock and may neither block nor
	 * call OpenCL. */
	size_t touched_bytes;
	void *objects[HOST_WORK_OBJECTS]; /* kept alive until it is done; may be NULL */
};

cl_int enqueue_on_host(const struct enqueue *enqueue, const struct host_work *work);

/* A command that has nothing to do but take its place in the order. */
cl_int enqueue_marker(const struct enqueue *enqueue);
