#include <CL/cl_half.h>
#include <math.h>
#include <stdlib.h>

#include "half.cl.h"
#include "tests/compiler/builtins/launch.h"
#include "tests/compiler/builtins/output.h"

#define COUNT 8
#define FLOATS(...) ((const float[COUNT]){ __VA_ARGS__ })

static float *values;

static int set_up(void **state)
{
	int failed = set_up_program(state, half_cl, "-cl-std=CL2.0");
	values = cl_test_svm(COUNT * sizeof(*values));
	return failed;
}

static cl_kernel kernel_with(void **state, const char *name, const float *given)
{
	return kernel_on(state, name, memcpy(values, given, COUNT * sizeof(*values)));
}

static void assert_gives(cl_kernel kernel, size_t items, const float *expected)
{
	cl_test_run(kernel, items, items);
	for (int i = 0; i < COUNT; i++)
		if (values[i] != expected[i])
			fail_msg("value %d is %a, not %a", i, values[i], expected[i]);
}

static cl_half half_of(float value)
{
	return cl_half_from_float(value, CL_HALF_RTE);
}

static void halves_are_arguments(void **state)
{
	cl_kernel kernel = kernel_with(state, "arguments", FLOATS(0));
	cl_half three[] = { half_of(-2), half_of(65504), half_of(0.125f), 0 };
	cl_test_set(kernel, 1, cl_char, 1);
	cl_test_set(kernel, 2, cl_half, half_of(1.5f));
	assert_cl(clSetKernelArg(kernel, 3, sizeof(three), three));
	assert_gives(kernel, 1, FLOATS(2.5f, -1, 65505, 1.125f));
}

static void squares_do_not_overflow(void **state)
{
	assert_gives(kernel_with(state, "geometry", FLOATS(768, 1024, 0, 2, 0, 0, 0.5f, 3)), 1,
	             FLOATS(1280, 1280, 6, 0x1.334p-1f, 0x1.998p-1f, 512, -384, 0));
}

static void halves_are_moved_and_chosen(void **state)
{
	assert_gives(kernel_with(state, "moves", FLOATS(1, 2, 3, 4, 5, 6, 7, 8)), 1, FLOATS(7, 2, 1, 6, 4, 5, 6, -3));
	assert_gives(kernel_with(state, "moves_between_elements", FLOATS(3, 3, 0, 4, 5, 6, 7, 8)), 1,
	             FLOATS(4, 5, 6, 4, 5, 9, 7, 8));
}

static void a_group_combines_halves(void **state)
{
	assert_gives(kernel_with(state, "groups", FLOATS(1, 0.5f, 8, -2)), 4, FLOATS(5, 5.5f, 13.5f, 11.5f));
}

static void images_take_and_give_halves(void **state)
{
	cl_uchar texels[] = { 0, 0, 0, 0, 255, 0, 51, 255 };
	cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE1D, .image_width = 2 };
	cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){ CL_RGBA, CL_UNORM_INT8 },
	                             &shape, texels, NULL);
	cl_kernel kernel = kernel_with(state, "images", FLOATS(-1, 0.2f, 1, 7));
	cl_test_set(kernel, 1, cl_mem, image);
	assert_gives(kernel, 1, FLOATS(0, 0x1.998p-3f, 1, 1, 1, 0, 0x1.998p-3f, 1));
	assert_cl(clReleaseMemObject(image));
}

static void halves_are_printed(void **state)
{
	char *text = output_of(kernel_with(state, "prints", FLOATS(1.25f, -65504, 0x1p-24f, INFINITY)), 1);
	assert_string_equal(text, "1.25 1.25,-65504,5.96046e-08,inf\n");
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(halves_are_arguments),        cmocka_unit_test(squares_do_not_overflow),
		cmocka_unit_test(halves_are_moved_and_chosen), cmocka_unit_test(a_group_combines_halves),
		cmocka_unit_test(images_take_and_give_halves), cmocka_unit_test(halves_are_printed),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
