/* What every clEnqueue call has in common. The driver gets each command as one that does not block, so that commands
 * enter its queues and ours in the same order, and the checker waits afterwards. */
#pragma once

#include "check/model/command.h"
#include "check/opencl/layer.h"

#define WAIT_LIST cl_uint wait_count, const cl_event *wait_list, cl_event *event
/* For the driver. */
#define PASS_WAIT_LIST(enqueue) (enqueue).wait_count, (enqueue).wait_list, enqueue_event(&(enqueue))
#define ENQUEUE(is_blocking)                                                                                           \
	enqueue_begin((struct enqueue){ __func__ + sizeof("wrap_") - 1, queue, is_blocking, wait_count, wait_list,     \
	                                .event = event })

struct enqueue {
	const char *call;
	cl_command_queue queue;
	bool blocks;
	cl_uint wait_count;
	const cl_event *wait_list;
	cl_event *event, own_event;
	bool awaits_all; /* that the queue holds, if it has no wait list */
	bool is_barrier;
	struct command *command;
};

struct enqueue enqueue_begin(struct enqueue enqueue);
cl_event *enqueue_event(struct enqueue *enqueue);
/* `error` is the driver's. */
cl_int enqueue_end(struct enqueue *enqueue, cl_int error);

/* With two touches, which count only if there is no error. One without an address is none. */
cl_int enqueue_end_with(struct enqueue *enqueue, cl_int error, struct touch first, struct touch second);

static inline enum touch_kind kind_of_map(cl_map_flags flags)
{
	return flags == CL_MAP_READ ? TOUCH_MAP_TO_READ : TOUCH_MAP_TO_WRITE;
}

static inline struct touch touch_bytes(enum touch_kind kind, uintptr_t address, size_t bytes)
{
	return (struct touch){ kind, address, .region = { bytes, 1, 1 } };
}

/* Whether a callback is still to come for a command that has finished. The caller holds the lock. */
bool callback_is_due(void);
