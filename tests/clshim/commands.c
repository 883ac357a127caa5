#include "tests/clshim/commands.h"

#include "commands.cl.h"

cl_program commands_program;
static cl_kernel wait_at, trap_after, stamp, step_with, churn;
static atomic_int *stamp_clock;

int commands_setup(void **state)
{
	cl_test_setup(state);
	commands_program = cl_test_program(commands_cl, "-cl-std=CL2.0");
	wait_at = cl_test_kernel(commands_program, "wait_at");
	trap_after = cl_test_kernel(commands_program, "trap_after");
	stamp = cl_test_kernel(commands_program, "stamp");
	step_with = cl_test_kernel(commands_program, "step_with");
	churn = cl_test_kernel(commands_program, "churn");
	stamp_clock = cl_test_svm(sizeof(*stamp_clock));
	return 0;
}

static cl_event launch(cl_command_queue queue, cl_kernel kernel, struct wait_list after)
{
	cl_event event;
	size_t one = 1;
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, after.count,
	                                 after.count ? after.events : NULL, &event));
	return event;
}

static cl_event launch_with_pointers(cl_command_queue queue, cl_kernel kernel, void *first, void *second,
                                     struct wait_list after)
{
	cl_test_set_svm(kernel, 0, first);
	cl_test_set_svm(kernel, 1, second);
	return launch(queue, kernel, after);
}

static cl_event launch_with_value(cl_command_queue queue, cl_kernel kernel, void *pointer, cl_uint value,
                                  struct wait_list after)
{
	cl_test_set_svm(kernel, 0, pointer);
	cl_test_set(kernel, 1, cl_uint, value);
	return launch(queue, kernel, after);
}

cl_event launch_wait_at(cl_command_queue queue, struct gate *gate, struct wait_list after)
{
	return launch_with_pointers(queue, wait_at, &gate->open, &gate->arrived, after);
}

cl_event launch_trap_after(cl_command_queue queue, struct gate *gate, struct wait_list after)
{
	return launch_with_pointers(queue, trap_after, &gate->open, &gate->arrived, after);
}

cl_event launch_stamp(cl_command_queue queue, atomic_int *slot, struct wait_list after)
{
	return launch_with_pointers(queue, stamp, stamp_clock, slot, after);
}

cl_event launch_step(cl_command_queue queue, cl_uint *state, cl_uint addend, struct wait_list after)
{
	return launch_with_value(queue, step_with, state, addend, after);
}

cl_event launch_churn(cl_command_queue queue, cl_uint *result, cl_uint rounds, struct wait_list after)
{
	return launch_with_value(queue, churn, result, rounds, after);
}

cl_uint expected_step(cl_uint state, cl_uint addend)
{
	return state * 31 + addend;
}

cl_uint expected_churn(cl_uint rounds)
{
	cl_uint x = 1;
	for (cl_uint i = 0; i < rounds; i++)
		x = (x ^ x >> 7) * 2654435761u + i;
	return x;
}

cl_command_queue out_of_order_queue(void)
{
	return cl_test_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

cl_event user_event(void)
{
	cl_int error;
	cl_event event = clCreateUserEvent(cl.context, &error);
	assert_cl(error);
	return event;
}

cl_event marker(cl_command_queue queue, struct wait_list after)
{
	cl_event event;
	assert_cl(clEnqueueMarkerWithWaitList(queue, after.count, after.count ? after.events : NULL, &event));
	return event;
}

void release_all(struct wait_list events)
{
	for (cl_uint i = 0; i < events.count; i++)
		assert_cl(clReleaseEvent(events.events[i]));
}
