/* What the first release stored still opens, and its kernels still agree with the host on each layout. */
#include "format1_gfx90c_code.bin.h"
#include "format1_gfx90c_library.bin.h"
#include "format1_gfx90c_object.bin.h"
#include "format1_host_code.bin.h"
#include "format1_host_library.bin.h"
#include "format1_host_object.bin.h"
#include "tests/compiler/builtins/output.h"
#include "util/config.h"

#define LLVM_OF_THE_OBJECTS 22
#define ITEMS 4

#define OPEN(array) open_binary(array, sizeof(array) - 1) /* less the NUL */
#define STORED(part) (cl.is_gpu ? OPEN(format1_gfx90c_##part##_bin) : OPEN(format1_host_##part##_bin))

static cl_program open_binary(const char *bytes, size_t size)
{
	cl_int error;
	cl_program program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, (const unsigned char **)&bytes,
	                                               NULL, &error);
	assert_cl(error);
	return program;
}

static void expect_local_memory_and_barriers(cl_program program)
{
	int *values = cl_test_svm(2 * ITEMS * sizeof(*values));
	for (int i = 0; i < 2 * ITEMS; i++)
		values[i] = i;
	cl_kernel kernel = cl_test_kernel(program, "mirror");
	cl_test_set_svm(kernel, 0, values);
	assert_cl(clSetKernelArg(kernel, 1, ITEMS * sizeof(int), NULL));
	cl_test_run(kernel, 2 * ITEMS, ITEMS);
	for (int i = 0; i < 2 * ITEMS; i++)
		assert_int_equal(values[i], 1000 + 11 * (i ^ (ITEMS - 1)) + 1 + i);
}

static void expect_printf(cl_program program)
{
	int *status = cl_test_svm(sizeof(*status));
	cl_kernel kernel = cl_test_kernel(program, "print");
	cl_test_set_svm(kernel, 0, status);
	for (int launch = 7; launch < 9; launch++) {
		*status = launch;
		char *text = output_of(kernel, 1);
		assert_string_equal(text, launch == 7 ? "7 text 2.5 3,4\n" : "8 text 2.5 3,4\n");
		assert_int_equal(*status, 0);
		free(text);
	}
}

static cl_mem row_of_pixels(uint8_t *pixels)
{
	cl_int error;
	cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = ITEMS, .image_height = 1 };
	cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){ CL_R, CL_UNSIGNED_INT8 },
	                             &shape, pixels, &error);
	assert_cl(error);
	return image;
}

static void expect_images(cl_program program)
{
	uint8_t pixels[ITEMS] = { 10, 20, 30, 40 };
	cl_mem from = row_of_pixels(pixels), to = row_of_pixels(pixels);
	const cl_sampler_properties clamping[] = {
		CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP_TO_EDGE, 0,
	};
	cl_sampler sampler = clCreateSamplerWithProperties(cl.context, clamping, NULL);
	cl_kernel kernel = cl_test_kernel(program, "shift_image");
	cl_test_set(kernel, 0, cl_mem, from);
	cl_test_set(kernel, 1, cl_sampler, sampler);
	cl_test_set(kernel, 2, cl_mem, to);
	cl_test_run(kernel, ITEMS, ITEMS);
	assert_cl(clEnqueueReadImage(cl.queue, to, CL_TRUE, (size_t[3]){ 0 }, (size_t[3]){ ITEMS, 1, 1 }, 0, 0, pixels,
	                             0, NULL, NULL));
	assert_memory_equal(pixels, ((uint8_t[ITEMS]){ 24, 34, 44, 44 }), ITEMS);
	assert_cl(clReleaseSampler(sampler));
	assert_cl(clReleaseMemObject(from));
	assert_cl(clReleaseMemObject(to));
}

static void expect_pipes(cl_program program)
{
	cl_mem pipe = clCreatePipe(cl.context, 0, sizeof(int), ITEMS, NULL, NULL);
	int *digits = cl_test_svm(sizeof(*digits));
	cl_kernel fill = cl_test_kernel(program, "fill_pipe"), drain = cl_test_kernel(program, "drain_pipe");
	cl_test_set(fill, 0, cl_mem, pipe);
	cl_test_set(drain, 0, cl_mem, pipe);
	cl_test_set_svm(drain, 1, digits);
	for (int lap = 0; lap < 2; lap++) {
		cl_test_run(fill, 1, 1);
		cl_test_run(drain, 1, 1);
	}
	assert_int_equal(*digits, 567567);
	assert_cl(clReleaseMemObject(pipe));
}

static void expect_results(cl_program program)
{
	expect_local_memory_and_barriers(program);
	expect_printf(program);
	expect_images(program);
	expect_pipes(program);
	assert_cl(clReleaseProgram(program));
}

static void a_code_object_runs(void **state)
{
	(void)state;
	cl_program program = STORED(code);
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	expect_results(program);
}

static void an_object_and_a_library_link_and_run(void **state)
{
	(void)state;
	if (TANDEM_LLVM_VERSION < LLVM_OF_THE_OBJECTS)
		skip();
	cl_program parts[] = { STORED(object), STORED(library) };
	cl_int error;
	cl_program program = clLinkProgram(cl.context, 0, NULL, NULL, 2, parts, NULL, NULL, &error);
	assert_cl(error);
	assert_cl(clReleaseProgram(parts[0]));
	assert_cl(clReleaseProgram(parts[1]));
	expect_results(program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_code_object_runs),
		cmocka_unit_test(an_object_and_a_library_link_and_run),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
