/* What kernels have from OpenCL C 2.0, as a launch through the driver gives it on each device. */
#include <limits.h>

#include "language.cl.h"
#include "tests/support/opencl.h"

/* More than a wavefront, and not a whole number of them. */
#define GROUP_ITEMS 100

static cl_program program;

static int setup(void **state)
{
	cl_test_setup(state);
	program = cl_test_program(language_cl, "-cl-std=CL2.0");
	return 0;
}

struct collected {
	int sum, sum_up_to, largest_before, last, any, all;
	double least;
};

static int sum_of_range(int first, int last)
{
	return (first + last) * (last - first + 1) / 2;
}

static void work_group_functions_cover_a_smaller_last_group(void **state)
{
	(void)state;
	const int items = 2 * GROUP_ITEMS + 7;
	struct collected *out = cl_test_svm(items * sizeof(*out));
	cl_kernel kernel = cl_test_kernel(program, "collect");
	cl_test_set_svm(kernel, 0, out);
	cl_test_run(kernel, items, GROUP_ITEMS);
	for (int id = 0; id < items; id++) {
		int first = id - id % GROUP_ITEMS, last = MIN(first + GROUP_ITEMS, items) - 1;
		assert_int_equal(out[id].sum, sum_of_range(first, last));
		assert_int_equal(out[id].sum_up_to, sum_of_range(first, id));
		assert_int_equal(out[id].largest_before, id == first ? INT_MIN : id - 1);
		assert_int_equal(out[id].last, last);
		assert_int_equal(out[id].any, first == 0);
		assert_int_equal(out[id].all, first != 0);
		assert_true(out[id].least == first + 0x1p-40); /* a float has no such value */
	}
}

static void a_generic_pointer_reaches_each_space(void **state)
{
	(void)state;
	char *spaces = cl_test_svm(sizeof("glp"));
	int *sum = cl_test_svm(sizeof(*sum));
	cl_kernel kernel = cl_test_kernel(program, "visit_spaces");
	cl_test_set_svm(kernel, 0, spaces);
	cl_test_set_svm(kernel, 1, sum);
	cl_test_run(kernel, 1, 1);
	assert_string_equal(spaces, "glp");
	assert_int_equal(*sum, 123);
}

static void atomics_count_with_every_order_and_scope(void **state)
{
	(void)state;
	const size_t orders = 5, scopes = 3, counter_count = orders * scopes + 1;
	int *counters = cl_test_svm(counter_count * sizeof(*counters));
	cl_kernel kernel = cl_test_kernel(program, "count_in_every_way");
	cl_test_set_svm(kernel, 0, counters);
	cl_test_run(kernel, GROUP_ITEMS, GROUP_ITEMS);
	for (size_t i = 0; i < counter_count; i++)
		assert_int_equal(counters[i], GROUP_ITEMS);
}

static void run_on_columns(const char *name, const size_t size[2], int *cells)
{
	cl_kernel kernel = cl_test_kernel(program, name);
	cl_test_set_svm(kernel, 0, cells);
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL));
	assert_cl(clFinish(cl.queue));
}

static void only_a_kernel_that_cannot_tell_gets_large_groups(void **state)
{
	(void)state;
	const size_t size[] = { 9, 600 };
	int *numbers = cl_test_svm(size[0] * size[1] * sizeof(int)),
	    *ids = cl_test_svm(size[0] * size[1] * sizeof(int));
	run_on_columns("number_columns", size, numbers);
	run_on_columns("measure_columns", size, ids);
	for (size_t i = 0; i < size[0] * size[1]; i++) {
		assert_int_equal(numbers[i], i / size[1] * 1000 + i % size[1]);
		assert_true(ids[i] < 256);
	}
}

static void native_vectors_fill_a_register(void **state)
{
	(void)state;
	static const cl_device_info widths[] = { CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,
		                                 CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,
		                                 CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG };
	size_t bytes = __builtin_cpu_supports("avx512vl") ? 64 : __builtin_cpu_supports("avx2") ? 32 : 16;
	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		cl_uint width;
		assert_cl(clGetDeviceInfo(cl.device, widths[i], sizeof(width), &width, NULL));
		assert_int_equal(width, cl.is_gpu ? 1 : MIN(bytes >> i, 16));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(work_group_functions_cover_a_smaller_last_group),
		cmocka_unit_test(a_generic_pointer_reaches_each_space),
		cmocka_unit_test(atomics_count_with_every_order_and_scope),
		cmocka_unit_test(only_a_kernel_that_cannot_tell_gets_large_groups),
		cmocka_unit_test(native_vectors_fill_a_register),
	};
	return cmocka_run_group_tests(tests, setup, cl_test_teardown);
}
