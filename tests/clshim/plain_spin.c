/* The kernels of plain_spin.cl, built with no options, end when the host sets their flag. */
#include <stdatomic.h>
#include <string.h>

#include "plain_spin.cl.h"
#include "tests/support/opencl.h"

/* No kernel's counter comes to this: it is even and negative. */
#define FLAG_VALUE (-1000)

static cl_program program;

static int setup(void **state)
{
	cl_test_setup(state);
	program = cl_test_program(plain_spin_cl, NULL);
	return 0;
}

static int run_until_flag(const char *name)
{
	atomic_int *flag = cl_test_svm(sizeof(*flag));
	cl_kernel kernel = cl_test_kernel(program, name);
	cl_test_set_svm(kernel, 0, flag);
	size_t one = 1;
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &one, &one, 0, NULL, &event));
	sleep_ns(2 * NS_PER_MS);
	assert_int_equal(cl_test_status(event), CL_RUNNING);
	*flag = FLAG_VALUE;
	assert_eventually(cl_test_status(event) == CL_COMPLETE);
	assert_cl(clReleaseEvent(event));
	return *flag;
}

static void the_device_lists_the_extension(void **state)
{
	(void)state;
	char extensions[4096];
	assert_cl(clGetDeviceInfo(cl.device, CL_DEVICE_EXTENSIONS, sizeof(extensions), extensions, NULL));
	assert_non_null(strstr(extensions, "cl_amd_c11_atomics"));
}

static void counting_up_ends(void **state)
{
	(void)state;
	assert_true(run_until_flag("add") > 0);
	assert_true(run_until_flag("add_fenced") > 0);
}

static void counting_modulo_ten_ends(void **state)
{
	(void)state;
	assert_in_range(run_until_flag("modulo"), 0, 9);
	assert_in_range(run_until_flag("modulo_fenced"), 0, 9);
}

/* A power of three is 1 or 3 modulo 8. */
static void tripling_ends(void **state)
{
	(void)state;
	assert_int_equal(run_until_flag("triple") & 5, 1);
	assert_int_equal(run_until_flag("triple_fenced") & 5, 1);
}

static void c11_calls_work_under_the_pragma(void **state)
{
	(void)state;
	assert_int_equal(run_until_flag("with_calls"), FLAG_VALUE + 3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_device_lists_the_extension),  cmocka_unit_test(counting_up_ends),
		cmocka_unit_test(counting_modulo_ten_ends),        cmocka_unit_test(tripling_ends),
		cmocka_unit_test(c11_calls_work_under_the_pragma),
	};
	return cmocka_run_group_tests(tests, setup, cl_test_teardown);
}
