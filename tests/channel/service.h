/* What the tests of services share: the kernels of service.cl, and channels of integers to and from them. */
#pragma once

#include <poll.h>
#include <tandem/channel.h>

#include "tests/channel/plain.h"
#include "tests/support/opencl.h"

#include "service.cl.h"

/* What makes `increment` end badly. */
enum {
	TRAP = -1,
	BREAK_ASSERTION = -2,
	SPIN = -3,
};

static inline cl_kernel service_kernel(const char *name)
{
	static cl_program program;
	if (!program)
		program = cl_test_program(service_cl, "-cl-std=CL3.0 -Werror");
	return cl_test_kernel(program, name);
}

static inline tandem_channel *create(uint32_t element_size, uint32_t capacity, uint32_t senders, uint32_t receivers)
{
	tandem_channel_config config = { element_size, capacity, senders, receivers };
	tandem_channel *channel = tandem_channel_create(cl.context, &config);
	assert_non_null(channel);
	return channel;
}

static inline cl_event launch_kernel(cl_kernel kernel, size_t groups, size_t group_size, cl_event after)
{
	size_t items = groups * group_size;
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, &group_size, after != NULL,
	                                 after ? &after : NULL, &event));
	return event;
}

static inline cl_event launch(const char *name, size_t groups, size_t group_size, void *first, void *second)
{
	cl_kernel kernel = service_kernel(name);
	cl_test_set_svm(kernel, 0, first);
	if (second)
		cl_test_set_svm(kernel, 1, second);
	return launch_kernel(kernel, groups, group_size, NULL);
}

/* Releases the event. */
static inline void expect_end(cl_event event, bool succeeds)
{
	assert_eventually(cl_test_status(event) <= CL_COMPLETE);
	assert_int_equal(clWaitForEvents(1, &event) == CL_SUCCESS, succeeds);
	assert_cl(clReleaseEvent(event));
}

static inline bool is_readable(int descriptor, uint64_t timeout_ns)
{
	return poll(&(struct pollfd){ descriptor, POLLIN, 0 }, 1, (int)(timeout_ns / NS_PER_MS)) == 1;
}

/* A running `increment`. */
struct service {
	tandem_channel *requests, *replies;
	tandem_port out, in;
	cl_event event;
};

static inline struct service service_start(void)
{
	struct service service = { .requests = create(sizeof(int), 4, 1, 1), .replies = create(sizeof(int), 4, 1, 1) };
	service.out = tandem_sender(service.requests);
	service.in = tandem_receiver(service.replies);
	service.event = launch("increment", 1, 1, service.requests, service.replies);
	return service;
}

static inline void service_expect_reply(struct service *service, int number)
{
	assert_int_equal(send_int(&service->out, number, TEST_TIMEOUT_NS), TANDEM_OK);
	assert_int_equal(receive_int(&service->in, TEST_TIMEOUT_NS), number + 1);
}

static inline void service_end(struct service *service, bool succeeds)
{
	tandem_channel_close(service->requests);
	expect_end(service->event, succeeds);
	tandem_channel_destroy(service->requests);
	tandem_channel_destroy(service->replies);
}
