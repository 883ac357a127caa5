/* Building and running kernels that include the manual's blocks. */
#pragma once

#include "tests/support/opencl.h"

#define INCLUDE_BLOCKS "-I \"" BLOCKS "\""

static inline cl_kernel fragment_kernel(const char *source, const char *name)
{
	return cl_test_kernel(cl_test_program(source, "-cl-std=CL3.0 " INCLUDE_BLOCKS), name);
}

static inline cl_event start(cl_kernel kernel, size_t groups, size_t group_size)
{
	size_t items = groups * group_size;
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, &group_size, 0, NULL, &event));
	return event;
}

static inline void finish(cl_event event)
{
	assert_cl(cl_test_outcome(event));
}
