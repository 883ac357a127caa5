/* Launching the kernels of commands.cl. Each function returns the launch's event, for the caller to release. */
#pragma once

#include <stdatomic.h>

#include "tests/support/opencl.h"

struct gate {
	atomic_int open, arrived;
};

struct wait_list {
	cl_uint count;
	const cl_event *events;
};

#define NOW ((struct wait_list){ 0, NULL })
#define AFTER(...) ((struct wait_list){ ARRAY_SIZE(((cl_event[]){ __VA_ARGS__ })), (cl_event[]){ __VA_ARGS__ } })

extern cl_program commands_program;

int commands_setup(void **state);

cl_event launch_wait_at(cl_command_queue queue, struct gate *gate, struct wait_list after);
cl_event launch_trap_after(cl_command_queue queue, struct gate *gate, struct wait_list after);
/* Writes a number to *slot that is larger than that of each earlier stamp. */
cl_event launch_stamp(cl_command_queue queue, atomic_int *slot, struct wait_list after);
cl_event launch_step(cl_command_queue queue, cl_uint *state, cl_uint addend, struct wait_list after);
cl_event launch_churn(cl_command_queue queue, cl_uint *result, cl_uint rounds, struct wait_list after);

cl_uint expected_step(cl_uint state, cl_uint addend);
cl_uint expected_churn(cl_uint rounds);

cl_command_queue out_of_order_queue(void);
cl_event user_event(void);
cl_event marker(cl_command_queue queue, struct wait_list after);

void release_all(struct wait_list events);
#define RELEASE(...) release_all(AFTER(__VA_ARGS__))
