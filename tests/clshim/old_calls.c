/* The entry points of OpenCL 1 that later versions replaced. */
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include "tests/clshim/commands.h"

static void step_as_task(cl_command_queue queue, cl_uint *value, cl_uint addend)
{
	cl_kernel kernel = cl_test_kernel(commands_program, "step_with");
	cl_test_set_svm(kernel, 0, value);
	cl_test_set(kernel, 1, cl_uint, addend);
	assert_cl(clEnqueueTask(queue, kernel, 0, NULL, NULL));
}

static void waits_barriers_and_markers_order_tasks(void **state)
{
	(void)state;
	cl_command_queue queue =
	        clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
	cl_uint *value = cl_test_svm(sizeof(*value));
	cl_event first_gate = user_event(), second_gate = user_event(), end;
	assert_cl(clEnqueueWaitForEvents(queue, 1, &first_gate));
	step_as_task(queue, value, 1);
	cl_event held = marker(queue, AFTER(second_gate));
	assert_cl(clEnqueueBarrier(queue));
	step_as_task(queue, value, 2);
	assert_cl(clEnqueueMarker(queue, &end));

	assert_int_equal(*value, 0);
	assert_cl(clSetUserEventStatus(first_gate, CL_COMPLETE));
	assert_int_equal(cl_test_status(end), CL_QUEUED);
	assert_cl(clSetUserEventStatus(second_gate, CL_COMPLETE));
	assert_cl(clWaitForEvents(1, &end));
	assert_int_equal(*value, expected_step(1, 2));

	assert_cl_error(clEnqueueMarker(queue, NULL), CL_INVALID_VALUE);
	assert_cl_error(clEnqueueWaitForEvents(queue, 1, (cl_event[]){ NULL }), CL_INVALID_EVENT);
	RELEASE(first_gate, second_gate, held, end);
	assert_cl(clReleaseCommandQueue(queue));
}

static void a_queue_can_be_put_out_of_order(void **state)
{
	(void)state;
	cl_command_queue queue = cl_test_queue(CL_QUEUE_PROFILING_ENABLE);
	cl_command_queue_properties old;
	assert_cl(clSetCommandQueueProperty(queue, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_TRUE, &old));
	assert_int_equal(old, CL_QUEUE_PROFILING_ENABLE);

	atomic_int *slot = cl_test_svm(sizeof(*slot));
	cl_event user = user_event();
	cl_event held = marker(queue, AFTER(user));
	cl_event passing = launch_stamp(queue, slot, NOW);
	assert_eventually(*slot);
	assert_cl(clSetUserEventStatus(user, CL_COMPLETE));
	assert_cl(clFinish(queue));
	RELEASE(user, held, passing);
}

static void assert_image_holds(cl_mem image, const size_t size[3], const char *expected)
{
	char pixels[8] = "";
	assert_cl(clEnqueueReadImage(cl.queue, image, CL_TRUE, (size_t[3]){ 0 }, size, 0, 0, pixels, 0, NULL, NULL));
	assert_string_equal(pixels, expected);
	assert_cl(clReleaseMemObject(image));
}

static void images_are_made_from_pitches(void **state)
{
	(void)state;
	const cl_image_format bytes = { CL_R, CL_UNSIGNED_INT8 };
	char pixels[] = "abcdefghijkl";
	assert_image_holds(clCreateImage2D(cl.context, CL_MEM_COPY_HOST_PTR, &bytes, 2, 3, 4, pixels, NULL),
	                   (size_t[]){ 2, 3, 1 }, "abefij");
	assert_image_holds(clCreateImage3D(cl.context, CL_MEM_COPY_HOST_PTR, &bytes, 1, 2, 2, 2, 6, pixels, NULL),
	                   (size_t[]){ 1, 2, 2 }, "acgi");
	cl_int error;
	assert_null(clCreateImage2D(cl.context, CL_MEM_COPY_HOST_PTR, &bytes, 2, 3, 1, pixels, &error));
	assert_cl_error(error, CL_INVALID_IMAGE_SIZE);
}

static void a_sampler_keeps_its_modes(void **state)
{
	(void)state;
	cl_sampler sampler = clCreateSampler(cl.context, CL_TRUE, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, NULL);
	const cl_uint modes[][2] = {
		{ CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE },
		{ CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT },
		{ CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR },
	};
	for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
		cl_uint value;
		assert_cl(clGetSamplerInfo(sampler, modes[i][0], sizeof(value), &value, NULL));
		assert_int_equal(value, modes[i][1]);
	}
	assert_cl(clReleaseSampler(sampler));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(waits_barriers_and_markers_order_tasks),
		cmocka_unit_test(a_queue_can_be_put_out_of_order),
		cmocka_unit_test(images_are_made_from_pitches),
		cmocka_unit_test(a_sampler_keeps_its_modes),
	};
	return cmocka_run_group_tests(tests, commands_setup, cl_test_teardown);
}
