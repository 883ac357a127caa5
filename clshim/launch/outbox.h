/* The host's half of kernels/abi/device_enqueue.h: outboxes, and reading what kernels have left in them. */
#pragma once

#include "clshim/program/module.h"
#include "clshim/scheduler/command.h"
#include "kernels/abi/device_enqueue.h"

/* What all the outboxes of a family have in common. */
struct heritage {
	uint32_t family;
	cl_device_id device;
	const struct module *module;
	struct slot_pool *events;
	cl_command_queue default_queue; /* may be NULL */
	cl_command_queue *queues;       /* all that the family can know of */
	size_t queue_count;
};

/* A command from a device queue, copied out of the kernels' reach. It keeps its cells until request_free(). */
struct request {
	cl_command_queue queue;
	struct device_command command;
	uint64_t *waits, *local_bytes, *captures;
	uint64_t *cells;
	size_t cell_count;
};

/* Gives `family` and `events` their values. */
cl_int heritage_begin(struct heritage *heritage);

cl_int outbox_take(const struct heritage *heritage, struct outbox **out);
void outbox_give(struct outbox *outbox); /* NULL is ignored */

/* `address` is from an outbox or from the command after. Returns NULL, or why it cannot be read. */
const char *request_read(const struct heritage *heritage, uint64_t address, struct request *request);
void request_free(const struct heritage *heritage, struct request *request);
