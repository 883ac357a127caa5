/* Neither the state of the calling thread nor the names of the host's libraries change what a program does. */
#include <fenv.h>
#include <pmmintrin.h>
#include <stdlib.h>

#include "host_side.cl.h"
#include "tests/compiler/builtins/launch.h"
#include "tests/compiler/builtins/output.h"

#define BLOCK_WORDS 1024
#define FLUSHING (_MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON)

static const int directions[] = { FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO };

static void disturb_thread(int direction)
{
	fesetround(direction);
	_mm_setcsr(_mm_getcsr() | FLUSHING);
}

static void restore_thread(int direction)
{
	assert_int_equal(fegetround(), direction);
	assert_int_equal(_mm_getcsr() & FLUSHING, FLUSHING);
	fesetenv(FE_DFL_ENV);
}

static void kernels_round_to_nearest_and_keep_denormals(void **state)
{
	static const float inputs[] = { 1, 3, -1, 0x1p-140F }, expected[] = { 1.0F / 3, 3, -1.0F / 3, 0x1p-141F };
	float *values = cl_test_svm(sizeof(inputs));
	for (size_t i = 0; i < ARRAY_SIZE(directions); i++) {
		memcpy(values, inputs, sizeof(inputs));
		disturb_thread(directions[i]);
		cl_test_run(kernel_on(state, "divide", values), 1, 1);
		restore_thread(directions[i]);
		assert_memory_equal(values, expected, sizeof(expected));
	}
}

static void printf_rounds_to_nearest(void **state)
{
	static const float inputs[] = { 0.11F, 0.19F, 0x1p-140F };
	float *values = memcpy(cl_test_svm(sizeof(inputs)), inputs, sizeof(inputs));
	for (size_t i = 0; i < ARRAY_SIZE(directions); i++) {
		disturb_thread(directions[i]);
		char *output = output_of(kernel_on(state, "print", values), 1);
		restore_thread(directions[i]);
		assert_string_equal(output, "0.1 0.2 7.17465e-43");
		free(output);
	}
}

static void fills_round_to_nearest(void **state)
{
	(void)state;
	static const float color[] = { 10.2F / 255, 10.8F / 255, 0x1p-140F, 1 };
	static const cl_uchar expected[] = { 10, 11, 0, 255 };
	const size_t origin[] = { 0, 0, 0 }, region[] = { 1, 1, 1 };
	cl_mem image =
	        clCreateImage(cl.context, 0, &(cl_image_format){ CL_RGBA, CL_UNORM_INT8 },
	                      &(cl_image_desc){ .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 1 }, NULL, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(directions); i++) {
		cl_uchar pixel[sizeof(expected)];
		disturb_thread(directions[i]);
		assert_cl(clEnqueueFillImage(cl.queue, image, color, origin, region, 0, NULL, NULL));
		assert_cl(clEnqueueReadImage(cl.queue, image, CL_TRUE, origin, region, 0, 0, pixel, 0, NULL, NULL));
		restore_thread(directions[i]);
		assert_memory_equal(pixel, expected, sizeof(expected));
	}
	assert_cl(clReleaseMemObject(image));
}

static void variables_and_kernels_may_have_a_librarys_names(void **state)
{
	(void)state;
	static const int expected[] = { 28, 2, 2, 24, 4615, 0 };
	int *words = cl_test_svm(sizeof(int[2][BLOCK_WORDS]));
	words[5] = words[BLOCK_WORDS - 1] = 42;
	cl_kernel kernel = cl_test_kernel(cl_test_program(host_side_cl, "-cl-std=CL2.0 -DLIBRARY_NAMES"), "remainderf");
	cl_test_set_svm(kernel, 0, words);
	cl_test_set(kernel, 1, float, 100);
	cl_test_run(kernel, 1, 1);
	assert_memory_equal(words, expected, sizeof(expected));
	assert_int_equal(words[2 * BLOCK_WORDS - 1], 42);
}

/* The driver's first threads start here. */
static int set_up(void **state)
{
	disturb_thread(FE_UPWARD);
	int failed = set_up_program(state, host_side_cl, NULL);
	restore_thread(FE_UPWARD);
	return failed;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kernels_round_to_nearest_and_keep_denormals),
		cmocka_unit_test(printf_rounds_to_nearest),
		cmocka_unit_test(fills_round_to_nearest),
		cmocka_unit_test(variables_and_kernels_may_have_a_librarys_names),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
