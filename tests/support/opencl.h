/* A fixture for tests that use OpenCL. The device is the one that TEST_DEVICE names: cpu or gpu.
 *
 *     return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
 *
 * Each function fails the running test if a call fails. What it makes is released by cl_test_teardown(). */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

#include "tests/support/test.h"
#include "util/opencl.h"

struct cl_test {
	cl_platform_id platform;
	cl_device_id device;
	cl_context context;     /* of that device alone */
	cl_command_queue queue; /* in order */
	bool is_gpu;
};

extern struct cl_test cl;

int cl_test_setup(void **state);
int cl_test_teardown(void **state);

#define assert_cl_error(call, expected) cl_test_check(call, expected, #call, __FILE__, __LINE__)
#define assert_cl(call) assert_cl_error(call, CL_SUCCESS)
void cl_test_check(cl_int actual, cl_int expected, const char *call, const char *file, int line);

cl_command_queue cl_test_queue(cl_command_queue_properties properties);
/* With TEST_THROUGH_SPIRV in the environment, the driver gets the source as SPIR-V. */
cl_program cl_test_program(const char *source, const char *options);
cl_program cl_test_spirv_program(const char *text, const char *options); /* not yet built; see test_spirv() */
const char *cl_test_build_log(cl_program program);
cl_kernel cl_test_kernel(cl_program program, const char *name);
cl_mem cl_test_buffer(cl_mem_flags flags, size_t size, void *host_ptr);
cl_mem cl_test_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size);

/* Zeroed, fine-grained and with atomics. */
void *cl_test_svm(size_t size);

#define cl_test_set(kernel, index, type, value) assert_cl(clSetKernelArg(kernel, index, sizeof(type), &(type){ value }))
#define cl_test_set_svm(kernel, index, pointer)                                                                        \
	assert_cl(clSetKernelArgSVMPointer(kernel, index, (const void *)(pointer)))

/* Runs `items` work-items on cl.queue, and waits for them. A `group_size` of 0 leaves it to the driver. */
void cl_test_run(cl_kernel kernel, size_t items, size_t group_size);

/* A blocking read from the start of the buffer. */
void cl_test_read(cl_mem buffer, void *to, size_t size);

cl_int cl_test_status(cl_event event);

/* Waits for the command to end, releases its event, and returns its last status. */
cl_int cl_test_outcome(cl_event event);

/* How many failures the context's callback has been told of, and the text of the latest. */
unsigned cl_test_failure_count(void);
const char *cl_test_failure_text(void);
