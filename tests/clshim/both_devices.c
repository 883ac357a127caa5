/* A context with the GPU and the CPU device. */
#include <stdatomic.h>

#include "commands.cl.h"
#include "tests/clshim/commands.h"

enum {
	GPU,
	CPU,
	DEVICES
};

static cl_device_id devices[DEVICES];
static cl_context context;
static cl_command_queue queues[DEVICES];
static cl_program program;

static int setup(void **state)
{
	(void)state;
	cl_context_properties properties[] = { CL_CONTEXT_PLATFORM,
		                               (cl_context_properties)opencl_find_platform("Tandem"), 0 };
	context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
	assert_cl(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(devices), (void *)devices, NULL));
	for (size_t i = 0; i < DEVICES; i++)
		queues[i] = clCreateCommandQueueWithProperties(context, devices[i], NULL, NULL);
	program = clCreateProgramWithSource(context, 1, (const char *[]){ commands_cl }, NULL, NULL);
	assert_cl(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
	return 0;
}

static int teardown(void **state)
{
	(void)state;
	assert_cl(clReleaseProgram(program));
	for (size_t i = 0; i < DEVICES; i++)
		assert_cl(clReleaseCommandQueue(queues[i]));
	return clReleaseContext(context);
}

static cl_event launch(size_t device, cl_kernel kernel, cl_event after)
{
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(queues[device], kernel, 1, NULL, &(size_t){ 1 }, NULL, after ? 1 : 0,
	                                 after ? &after : NULL, &event));
	return event;
}

static void the_gpu_comes_first_and_is_the_default(void **state)
{
	(void)state;
	cl_platform_id platform = opencl_find_platform("Tandem");
	const cl_device_type types[] = { CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_DEFAULT };
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		cl_device_id device;
		assert_cl(clGetDeviceIDs(platform, types[i], 1, &device, NULL));
		assert_ptr_equal(device, devices[i % DEVICES]);
	}
}

static void take_turns_on_a_buffer(cl_program of, cl_mem_flags flags)
{
	cl_uint initial = 1, expected = initial, result;
	cl_mem buffer = clCreateBuffer(context, flags, sizeof(initial), &initial, NULL);
	cl_kernel kernel = clCreateKernel(of, "step_with", NULL);
	cl_test_set(kernel, 0, cl_mem, buffer);
	cl_event previous = NULL;
	for (cl_uint turn = 0; turn < 30; turn++) {
		cl_test_set(kernel, 1, cl_uint, turn);
		cl_event next = launch(turn % DEVICES, kernel, previous);
		if (previous)
			RELEASE(previous);
		previous = next;
		expected = expected_step(expected, turn);
	}
	assert_cl(clEnqueueMigrateMemObjects(queues[GPU], 1, &buffer, 0, 1, &previous, NULL));
	assert_cl(clEnqueueReadBuffer(queues[GPU], buffer, CL_TRUE, 0, sizeof(result), &result, 0, NULL, NULL));
	assert_int_equal(result, expected);
	RELEASE(previous);
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseMemObject(buffer));
}

static void events_order_the_devices_work_on_one_buffer(void **state)
{
	(void)state;
	take_turns_on_a_buffer(program, CL_MEM_COPY_HOST_PTR);
	take_turns_on_a_buffer(program, CL_MEM_USE_HOST_PTR);
}

static void each_device_has_a_binary_of_its_own(void **state)
{
	(void)state;
	size_t sizes[DEVICES];
	assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(sizes), sizes, NULL));
	const unsigned char *binaries[DEVICES] = { test_malloc(sizes[GPU]), test_malloc(sizes[CPU]) };
	assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binaries), (void *)binaries, NULL));

	cl_int statuses[DEVICES];
	const cl_device_id swapped[DEVICES] = { devices[CPU], devices[GPU] };
	assert_null(clCreateProgramWithBinary(context, DEVICES, swapped, sizes, binaries, statuses, NULL));
	assert_cl_error(statuses[0], CL_INVALID_BINARY);
	assert_cl_error(statuses[1], CL_INVALID_BINARY);

	cl_program copy = clCreateProgramWithBinary(context, DEVICES, devices, sizes, binaries, NULL, NULL);
	assert_cl(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
	take_turns_on_a_buffer(copy, CL_MEM_COPY_HOST_PTR);
	assert_cl(clReleaseProgram(copy));
	for (size_t i = 0; i < DEVICES; i++)
		test_free((void *)binaries[i]);
}

static cl_event launch_at_gate(size_t device, const char *name, atomic_int *gate, atomic_int *arrived, cl_event after)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	cl_test_set_svm(kernel, 0, gate);
	cl_test_set_svm(kernel, 1, arrived);
	cl_event event = launch(device, kernel, after);
	assert_cl(clReleaseKernel(kernel));
	return event;
}

static atomic_int *new_flags(void)
{
	atomic_int *flags =
	        clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 2 * sizeof(*flags), 0);
	flags[0] = flags[1] = 0;
	return flags;
}

/* Each kernel's arrival opens the other's gate. */
static void kernels_on_the_two_devices_meet(void **state)
{
	(void)state;
	atomic_int *flags = new_flags();
	cl_event events[] = { launch_at_gate(GPU, "wait_at", &flags[0], &flags[1], NULL),
		              launch_at_gate(CPU, "wait_at", &flags[1], &flags[0], NULL) };
	assert_eventually(cl_test_status(events[GPU]) == CL_COMPLETE && cl_test_status(events[CPU]) == CL_COMPLETE);
	RELEASE(events[GPU], events[CPU]);
}

static void a_failure_on_the_gpu_cancels_the_cpu_devices_kernel(void **state)
{
	(void)state;
	atomic_int *flags = new_flags(), *untouched = new_flags();
	cl_event trap = launch_at_gate(GPU, "trap_after", &flags[0], &flags[1], NULL);
	cl_event dependent = launch_at_gate(CPU, "wait_at", &flags[0], untouched, trap);
	flags[0] = 1;
	assert_cl_error(clWaitForEvents(1, &dependent), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
	assert_int_equal(cl_test_status(trap), CL_OUT_OF_RESOURCES);
	assert_int_equal(*untouched, 0);
	RELEASE(trap, dependent);
}

static void each_device_has_its_own_sub_groups(void **state)
{
	(void)state;
	const char *source = "kernel void count(global ulong *size) { *size = sub_group_reduce_add(1); }";
	cl_program counting = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	assert_cl(clBuildProgram(counting, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
	cl_kernel kernel = clCreateKernel(counting, "count", NULL);
	size_t items = 128, told[DEVICES],
	       *counted = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(size_t), 0);
	assert_cl(clSetKernelArgSVMPointer(kernel, 0, counted));
	for (size_t i = 0; i < DEVICES; i++) {
		assert_cl(clGetKernelSubGroupInfo(kernel, devices[i], CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
		                                  sizeof(items), &items, sizeof(*told), &told[i], NULL));
		assert_cl(clEnqueueNDRangeKernel(queues[i], kernel, 1, NULL, &items, &items, 0, NULL, NULL));
		assert_cl(clFinish(queues[i]));
		assert_int_equal(*counted, told[i]);
	}
	assert_true(told[GPU] > told[CPU]);
	assert_cl_error(
	        clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL, sizeof(*told), told, NULL),
	        CL_INVALID_DEVICE);
	clSVMFree(context, counted);
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(counting));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_gpu_comes_first_and_is_the_default),
		cmocka_unit_test(each_device_has_its_own_sub_groups),
		cmocka_unit_test(events_order_the_devices_work_on_one_buffer),
		cmocka_unit_test(each_device_has_a_binary_of_its_own),
		cmocka_unit_test(kernels_on_the_two_devices_meet),
		cmocka_unit_test(a_failure_on_the_gpu_cancels_the_cpu_devices_kernel),
	};
	return cmocka_run_group_tests(tests, setup, teardown);
}
