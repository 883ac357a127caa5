/* The launch of a block that a kernel has enqueued. */
#pragma once

#include "clshim/launch/grid.h"
#include "kernels/abi/device_enqueue.h"

struct block_call {
	const struct kernel_code *code;
	struct grid grid;
	const uint64_t *local_bytes;
	const void *captures;
	uint32_t capture_bytes;
	struct outbox *outbox;
};

/* The command holds nothing: its family's first launch holds all that it needs. */
cl_int launch_create_for_block(cl_command_queue queue, const struct block_call *call, cl_event *out);
