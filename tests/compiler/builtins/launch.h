/* Launches for the tests of built-in functions, whose group state is their program. */
#pragma once

#include "tests/support/opencl.h"

/* For a group's set-up. */
static inline int set_up_program(void **state, const char *source, const char *options)
{
	int failed = cl_test_setup(state);
	*state = cl_test_program(source, options);
	return failed;
}

static inline cl_kernel kernel_on(void **state, const char *name, void *memory)
{
	cl_kernel kernel = cl_test_kernel(*state, name);
	cl_test_set_svm(kernel, 0, memory);
	return kernel;
}
