/* Kernels that enqueue kernels. */
#include <stdatomic.h>
#include <tandem/cl_ext.h>

#include "device_enqueue.cl.h"
#include "tests/support/opencl.h"

#define ON_DEVICE (CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
#define OUT_INTS 16
#define CELL_BYTES 128

/* From OpenCL C. */
enum {
	CLK_OUT_OF_RESOURCES = -5,
	CLK_INVALID_ARG_SIZE = -51,
	CLK_INVALID_EVENT_WAIT_LIST = -57,
	CLK_EVENT_ALLOCATION_FAILURE = -100,
	CLK_ENQUEUE_FAILURE = -101,
	CLK_INVALID_QUEUE = -102,
	CLK_INVALID_NDRANGE = -160,
	CLK_DEVICE_QUEUE_FULL = -161,
};

static cl_program program, debug_program;
static cl_command_queue default_queue;
static int *out;

static cl_command_queue device_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                     cl_uint bytes)
{
	cl_int error;
	cl_queue_properties properties[] = { CL_QUEUE_PROPERTIES, ON_DEVICE | flags, bytes ? CL_QUEUE_SIZE : 0, bytes,
		                             0 };
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, &error);
	assert_cl(error);
	return queue;
}

static int setup(void **state)
{
	cl_test_setup(state);
	program = cl_test_program(device_enqueue_cl, "-cl-std=CL3.0");
	debug_program = cl_test_program(device_enqueue_cl, "-cl-std=CL2.0 -g");
	default_queue = device_queue(cl.context, cl.device, CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_PROFILING_ENABLE, 0);
	out = cl_test_svm(OUT_INTS * sizeof(int));
	return 0;
}

static int teardown(void **state)
{
	assert_cl(clReleaseCommandQueue(default_queue));
	return cl_test_teardown(state);
}

static cl_kernel kernel_of(cl_program from, const char *name)
{
	cl_kernel kernel = cl_test_kernel(from, name);
	cl_test_set_svm(kernel, 0, out);
	return kernel;
}

static cl_event launch(cl_command_queue queue, cl_kernel kernel, size_t items)
{
	cl_event event;
	memset(out, 0, OUT_INTS * sizeof(int));
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event));
	return event;
}

static cl_int run(cl_kernel kernel, size_t items)
{
	return cl_test_outcome(launch(cl.queue, kernel, items));
}

static cl_kernel tree_of(cl_program from, int depth, int width)
{
	cl_kernel kernel = kernel_of(from, "tree");
	cl_test_set(kernel, 1, int, depth);
	cl_test_set(kernel, 2, int, width);
	return kernel;
}

static cl_uint device_number(cl_device_info name)
{
	cl_ulong value = 0;
	assert_cl(clGetDeviceInfo(cl.device, name, sizeof(value), &value, NULL));
	return value;
}

static void a_block_gets_its_range_captures_and_local_memory_with_every_flag(void **state)
{
	(void)state;
	cl_command_queue queue = device_queue(cl.context, cl.device, 0, 0);
	for (int flags = 0; flags < 3; flags++) {
		cl_kernel kernel = kernel_of(flags == 1 ? debug_program : program, "capture");
		cl_test_set(kernel, 1, cl_command_queue, queue);
		cl_test_set(kernel, 2, int, flags);
		assert_cl(run(kernel, 1));
		assert_int_equal(out[15], 0);
		for (int i = 0; i < 15; i++) {
			int x = i % 5, y = i / 5, width = x == 4 ? 1 : 2;
			assert_int_equal(out[i],
			                 ((10 + x) * 100 + 20 + y) * 1000 + width * 200 + (int8_t)(130 - flags) + 7);
		}
	}
	assert_cl(clReleaseCommandQueue(queue));
}

static void children_nest_wide_and_deep(void **state)
{
	(void)state;
	assert_cl(run(tree_of(program, 3, 4), 4));
	assert_int_equal(out[0], 4 * (1 + 4 + 16 + 64));
	int depth = cl.is_gpu ? 100 : 10000;
	assert_cl(run(tree_of(program, depth, 1), 1));
	assert_int_equal(out[0], depth + 1);
}

static void events_and_markers_order_whole_trees(void **state)
{
	(void)state;
	assert_cl(run(kernel_of(program, "order"), 1));
	assert_int_equal(out[2], 15 + 100);
}

static cl_ulong time_of(cl_event event, cl_profiling_info name)
{
	cl_ulong ns;
	assert_cl(clGetEventProfilingInfo(event, name, sizeof(ns), &ns, NULL));
	return ns;
}

static void a_parent_completes_only_after_its_child(void **state)
{
	(void)state;
	const uint64_t pause_ns = 5 * NS_PER_MS;
	atomic_int *gate = (atomic_int *)out;
	cl_command_queue queue = cl_test_queue(CL_QUEUE_PROFILING_ENABLE);
	cl_event parent = launch(queue, kernel_of(program, "linger"), 1), marker;
	assert_cl(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
	assert_eventually(atomic_load(&gate[1]));
	sleep_ns(pause_ns);
	assert_int_equal(cl_test_status(parent), CL_RUNNING);
	assert_true(cl_test_status(marker) > CL_COMPLETE);
	atomic_store(gate, 1);
	assert_cl(cl_test_outcome(marker));
	assert_true(time_of(parent, CL_PROFILING_COMMAND_COMPLETE) >=
	            time_of(parent, CL_PROFILING_COMMAND_END) + pause_ns / 2);
	assert_cl(cl_test_outcome(parent));
}

static void stopping_a_parent_stops_its_descendants(void **state)
{
	(void)state;
	clStopKernelTANDEM_fn stop =
	        (clStopKernelTANDEM_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, "clStopKernelTANDEM");
	cl_kernel endless[] = { kernel_of(program, "linger"), tree_of(program, INT32_MAX, 1) };
	for (size_t i = 0; i < ARRAY_SIZE(endless); i++) {
		cl_event parent = launch(cl.queue, endless[i], 1);
		assert_eventually(atomic_load((atomic_int *)out) > 2 || atomic_load((atomic_int *)out + 1));
		assert_cl(stop(parent));
		assert_cl_error(cl_test_outcome(parent), CL_OUT_OF_RESOURCES);
	}
}

static void a_full_queue_refuses_and_is_empty_again_afterwards(void **state)
{
	(void)state;
	cl_command_queue queue = device_queue(cl.context, cl.device, 0, 10 * CELL_BYTES);
	for (int is_debug = 0; is_debug < 2; is_debug++) {
		cl_kernel kernel = kernel_of(is_debug ? debug_program : program, "fill");
		cl_test_set(kernel, 1, cl_command_queue, queue);
		assert_cl(run(kernel, 100));
		assert_int_equal(out[0], 10);
		assert_int_equal(out[1], 90);
		assert_int_equal(out[2], is_debug ? CLK_DEVICE_QUEUE_FULL : CLK_ENQUEUE_FAILURE);
	}
	assert_cl(clReleaseCommandQueue(queue));
}

static void a_fault_of_a_child_fails_the_parent_and_leaks_nothing(void **state)
{
	(void)state;
	cl_command_queue queue = device_queue(cl.context, cl.device, 0, 4 * CELL_BYTES);
	cl_kernel fault = kernel_of(debug_program, "fault"), fill = kernel_of(program, "fill");
	cl_test_set(fault, 1, cl_command_queue, queue);
	cl_test_set(fill, 1, cl_command_queue, queue);
	unsigned failures = cl_test_failure_count();
	assert_cl_error(run(fault, 1), CL_OUT_OF_RESOURCES);
	assert_int_equal(out[0], 0);
	assert_int_equal(cl_test_failure_count(), failures + 1);
	assert_non_null(strstr(cl_test_failure_text(), "fault.block."));
	assert_non_null(strstr(cl_test_failure_text(), "as planned"));
	assert_cl(run(fill, 5));
	assert_int_equal(out[0], 4);
	assert_cl(clReleaseCommandQueue(queue));
}

static void a_user_event_cancels_only_what_waits_for_it(void **state)
{
	(void)state;
	assert_cl_error(run(kernel_of(program, "cancel"), 1), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	assert_int_equal(out[0], 0);
	assert_int_equal(out[1], 1);
}

static void a_user_event_that_nobody_sets_fails_the_launch(void **state)
{
	(void)state;
	assert_cl_error(run(kernel_of(program, "forget"), 1), CL_OUT_OF_RESOURCES);
	assert_int_equal(out[0], 0);
	assert_non_null(strstr(cl_test_failure_text(), "no kernel is left to complete"));
}

static void events_run_out_at_the_limit_and_end_with_their_launch(void **state)
{
	(void)state;
	for (int i = 0; i < (cl.is_gpu ? 1 : 2); i++) {
		assert_cl(run(kernel_of(debug_program, "hoard"), 1));
		assert_int_equal(out[0], device_number(CL_DEVICE_MAX_ON_DEVICE_EVENTS));
		assert_int_equal(out[1], CLK_EVENT_ALLOCATION_FAILURE);
		assert_int_equal(out[2], 0);
	}
}

static void wrong_calls_get_the_specified_errors(void **state)
{
	(void)state;
	static const int errors[] = { CLK_INVALID_QUEUE,    CLK_INVALID_NDRANGE,  CLK_INVALID_EVENT_WAIT_LIST,
		                      CLK_INVALID_ARG_SIZE, CLK_OUT_OF_RESOURCES, CLK_INVALID_EVENT_WAIT_LIST };
	for (int is_debug = 0; is_debug < 2; is_debug++) {
		cl_kernel kernel = kernel_of(is_debug ? debug_program : program, "refusals");
		cl_test_set(kernel, 1, int, device_number(CL_DEVICE_LOCAL_MEM_SIZE));
		assert_cl(run(kernel, 1));
		assert_int_equal(out[0], 0);
		for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
			assert_int_equal(out[1 + i], is_debug ? errors[i] : CLK_ENQUEUE_FAILURE);
		assert_int_equal(out[7], 0);
		assert_int_equal(out[8], device_number(CL_DEVICE_MAX_WORK_GROUP_SIZE));
		size_t multiple;
		assert_cl(clGetKernelWorkGroupInfo(kernel, cl.device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
		                                   sizeof(multiple), &multiple, NULL));
		assert_int_equal(out[9], multiple);
		assert_int_equal(out[10], 0);
	}
}

static void a_parent_foretells_its_childs_sub_groups(void **state)
{
	(void)state;
	assert_cl(run(kernel_of(program, "sub_groups"), 1));
	assert_int_equal(out[0], out[2]);
	assert_int_equal(out[1], out[3]);
	assert_int_equal(out[1], divide_up(77, out[0]));
}

static void times_are_captured_before_and_after_completion(void **state)
{
	(void)state;
	assert_cl(run(kernel_of(program, "profile"), 1));
	cl_ulong times[5];
	memcpy(times, out, sizeof(times));
	assert_in_range(times[0], 1, times[1] - 1);
	assert_in_range(times[2], 1, times[3] - 1);
	assert_int_equal(times[4], times[1]);
}

static cl_command_queue default_of(cl_command_queue queue)
{
	cl_command_queue found;
	assert_cl(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE_DEFAULT, sizeof(found), (void *)&found, NULL));
	return found;
}

static void the_default_queue_is_shared_replaced_and_forgotten(void **state)
{
	(void)state;
	assert_ptr_equal(device_queue(cl.context, cl.device, CL_QUEUE_ON_DEVICE_DEFAULT, 0), default_queue);
	assert_cl(clReleaseCommandQueue(default_queue));
	assert_ptr_equal(default_of(cl.queue), default_queue);

	cl_command_queue small = device_queue(cl.context, cl.device, 0, 2 * CELL_BYTES);
	assert_cl(clSetDefaultDeviceCommandQueue(cl.context, cl.device, small));
	cl_event gate = clCreateUserEvent(cl.context, NULL);
	assert_cl(clEnqueueBarrierWithWaitList(cl.queue, 1, &gate, NULL));
	cl_event parent = launch(cl.queue, tree_of(program, 1, 3), 1);
	assert_cl(clReleaseCommandQueue(small));
	assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
	assert_cl(clReleaseEvent(gate));
	assert_cl(cl_test_outcome(parent));
	assert_int_equal(out[0], 1 + 2);

	assert_null(default_of(cl.queue));
	assert_cl(run(tree_of(program, 1, 3), 1));
	assert_int_equal(out[1], 3);
	assert_cl(clSetDefaultDeviceCommandQueue(cl.context, cl.device, default_queue));
}

static void host_and_device_queues_are_not_mixed_up(void **state)
{
	(void)state;
	assert_cl_error(clEnqueueMarkerWithWaitList(default_queue, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
	assert_cl_error(clFinish(default_queue), CL_INVALID_COMMAND_QUEUE);
	assert_cl_error(clSetDefaultDeviceCommandQueue(cl.context, cl.device, cl.queue), CL_INVALID_COMMAND_QUEUE);
	assert_cl_error(clSetKernelArg(kernel_of(program, "fill"), 1, sizeof(cl.queue), (void *)&cl.queue),
	                CL_INVALID_DEVICE_QUEUE);
	const cl_queue_properties wrong[][5] = {
		{ CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE },
		{ CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE },
		{ CL_QUEUE_PROPERTIES, ON_DEVICE, CL_QUEUE_SIZE,
		  device_number(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE) + 1 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		cl_int error;
		assert_null(clCreateCommandQueueWithProperties(cl.context, cl.device, wrong[i], &error));
		assert_cl_error(error, CL_INVALID_VALUE);
	}
}

static cl_program compiled(const char *source)
{
	cl_program object = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
	assert_cl(clCompileProgram(object, 0, NULL, "-cl-std=CL2.0", 0, NULL, NULL, NULL, NULL));
	return object;
}

static cl_program through_binary(cl_program built)
{
	size_t size;
	assert_cl(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
	unsigned char *binary = malloc(size);
	assert_cl(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof(binary), (void *)&binary, NULL));
	cl_program loaded = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, (const unsigned char **)&binary,
	                                              NULL, NULL);
	free(binary);
	assert_cl(clReleaseProgram(built));
	assert_cl(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
	return loaded;
}

#define SEND(index)                                                                                                    \
	"static void send(global int *out) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ out[" #index     \
	"] = 5 + " #index "; }); }"

static void blocks_of_the_same_name_link_and_survive_a_binary_unseen(void **state)
{
	(void)state;
	cl_program objects[] = {
		compiled(SEND(
		        0) "void other(global int *out); kernel void both(global int *out) { send(out); other(out); }"),
		compiled(SEND(1) "void other(global int *out) { send(out); }"),
	};
	cl_int error;
	cl_program linked = clLinkProgram(cl.context, 0, NULL, NULL, ARRAY_SIZE(objects), objects, NULL, NULL, &error);
	assert_cl(error);
	cl_program loaded = through_binary(linked);
	char names[64];
	assert_cl(clGetProgramInfo(loaded, CL_PROGRAM_KERNEL_NAMES, sizeof(names), names, NULL));
	assert_string_equal(names, "both");
	assert_cl(run(kernel_of(loaded, "both"), 1));
	assert_int_equal(out[0], 5);
	assert_int_equal(out[1], 6);
	assert_cl(clReleaseProgram(loaded));
	for (size_t i = 0; i < ARRAY_SIZE(objects); i++)
		assert_cl(clReleaseProgram(objects[i]));
}

/* On the CPU device alone, this is two launches that share a queue. */
static void families_of_all_devices_run_at_once_in_one_context(void **state)
{
	(void)state;
	cl_device_id devices[] = { cl.device, opencl_find_device(cl.platform, CL_DEVICE_TYPE_CPU) };
	cl_context context = clCreateContext(NULL, cl.is_gpu ? 2 : 1, devices, NULL, NULL, NULL);
	cl_program shared = clCreateProgramWithSource(context, 1, (const char *[]){ device_enqueue_cl }, NULL, NULL);
	assert_cl(clBuildProgram(shared, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
	cl_kernel kernel = clCreateKernel(shared, "tree", NULL);
	cl_test_set(kernel, 1, int, 4);
	cl_test_set(kernel, 2, int, 3);
	cl_command_queue on_host[2], on_device[2];
	cl_mem counts[2];
	for (size_t i = 0; i < 2; i++) {
		on_host[i] = clCreateCommandQueueWithProperties(context, devices[i], NULL, NULL);
		on_device[i] = device_queue(context, devices[i], CL_QUEUE_ON_DEVICE_DEFAULT, 0);
		counts[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 2 * sizeof(int), (int[2]){ 0 }, NULL);
		cl_test_set(kernel, 0, cl_mem, counts[i]);
		assert_cl(clEnqueueNDRangeKernel(on_host[i], kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
	}
	for (size_t i = 0; i < 2; i++) {
		int count;
		assert_cl(clEnqueueReadBuffer(on_host[i], counts[i], CL_TRUE, 0, sizeof(count), &count, 0, NULL, NULL));
		assert_int_equal(count, 1 + 3 + 9 + 27 + 81);
		assert_cl(clReleaseMemObject(counts[i]));
		assert_cl(clReleaseCommandQueue(on_host[i]));
		assert_cl(clReleaseCommandQueue(on_device[i]));
	}
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(shared));
	assert_cl(clReleaseContext(context));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_block_gets_its_range_captures_and_local_memory_with_every_flag),
		cmocka_unit_test(children_nest_wide_and_deep),
		cmocka_unit_test(events_and_markers_order_whole_trees),
		cmocka_unit_test(a_parent_completes_only_after_its_child),
		cmocka_unit_test(stopping_a_parent_stops_its_descendants),
		cmocka_unit_test(a_full_queue_refuses_and_is_empty_again_afterwards),
		cmocka_unit_test(a_fault_of_a_child_fails_the_parent_and_leaks_nothing),
		cmocka_unit_test(a_user_event_cancels_only_what_waits_for_it),
		cmocka_unit_test(a_user_event_that_nobody_sets_fails_the_launch),
		cmocka_unit_test(events_run_out_at_the_limit_and_end_with_their_launch),
		cmocka_unit_test(wrong_calls_get_the_specified_errors),
		cmocka_unit_test(a_parent_foretells_its_childs_sub_groups),
		cmocka_unit_test(times_are_captured_before_and_after_completion),
		cmocka_unit_test(the_default_queue_is_shared_replaced_and_forgotten),
		cmocka_unit_test(host_and_device_queues_are_not_mixed_up),
		cmocka_unit_test(blocks_of_the_same_name_link_and_survive_a_binary_unseen),
		cmocka_unit_test(families_of_all_devices_run_at_once_in_one_context),
	};
	if (getenv("TEST_SKIP"))
		cmocka_set_skip_filter(getenv("TEST_SKIP"));
	return cmocka_run_group_tests(tests, setup, teardown);
}
