/* Buffers, SVM, pipes and signals: kernels and the host see the same bytes, and no copy stands between them. */
#include <string.h>
#include <tandem/cl_ext.h>

#include "memory.cl.h"
#include "tests/support/opencl.h"

#define COUNT 256
#define BYTES (COUNT * sizeof(int))

static cl_program program;
static cl_kernel add;

static int setup(void **state)
{
	cl_test_setup(state);
	program = cl_test_program(memory_cl, "-cl-std=CL2.0");
	add = cl_test_kernel(program, "add");
	return 0;
}

static void count_up(int *values)
{
	for (int i = 0; i < COUNT; i++)
		values[i] = i;
}

static void assert_counts_from(const int *values, int first, int count)
{
	for (int i = 0; i < count; i++)
		assert_int_equal(values[i], first + i);
}

static void add_to_buffer(cl_mem buffer, size_t count, int addend)
{
	cl_test_set(add, 0, cl_mem, buffer);
	cl_test_set(add, 1, int, addend);
	cl_test_run(add, count, 0);
}

static void add_to_svm(int *values, int addend)
{
	cl_test_set_svm(add, 0, values);
	cl_test_set(add, 1, int, addend);
	cl_test_run(add, COUNT, 0);
}

static int *map(cl_mem buffer, size_t offset, size_t size)
{
	cl_int error;
	int *mapped = clEnqueueMapBuffer(cl.queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, offset, size, 0, NULL,
	                                 NULL, &error);
	assert_cl(error);
	return mapped;
}

static cl_int unmap(cl_mem buffer, void *mapped)
{
	return clEnqueueUnmapMemObject(cl.queue, buffer, mapped, 0, NULL, NULL);
}

static void kernels_and_mappings_take_turns(void **state)
{
	(void)state;
	cl_mem buffer = cl_test_buffer(CL_MEM_ALLOC_HOST_PTR, BYTES, NULL);
	for (int round = 1; round <= 3; round++) {
		int *values = map(buffer, 0, BYTES);
		count_up(values);
		assert_cl(unmap(buffer, values));
		add_to_buffer(buffer, COUNT, round);
		int *part = map(buffer, 4 * sizeof(int), 8 * sizeof(int));
		assert_ptr_equal(part, values + 4);
		assert_counts_from(part, 4 + round, 8);
		assert_cl_error(unmap(buffer, values), CL_INVALID_VALUE);
		assert_cl(unmap(buffer, part));
	}
}

static void the_applications_memory_is_used_in_place(void **state)
{
	(void)state;
	static int memory[COUNT + 1];
	int *values = memory + 1; /* aligned for an int and no more */
	count_up(values);
	cl_mem buffer = cl_test_buffer(CL_MEM_USE_HOST_PTR, BYTES, values);
	add_to_buffer(buffer, COUNT, 7);
	assert_counts_from(values, 7, COUNT);
	assert_ptr_equal(map(buffer, 0, BYTES), values);
	assert_cl(unmap(buffer, values));
}

static void buffers_may_share_the_applications_memory(void **state)
{
	(void)state;
	static int values[COUNT];
	count_up(values);
	cl_mem half = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, BYTES / 2, values, NULL);
	cl_mem all = cl_test_buffer(CL_MEM_USE_HOST_PTR, BYTES, values);
	cl_mem other_half = cl_test_buffer(CL_MEM_USE_HOST_PTR, BYTES / 2, values + COUNT / 2);
	add_to_buffer(half, COUNT / 2, 1);
	assert_cl(clReleaseMemObject(half));
	add_to_buffer(other_half, COUNT / 2, 1);
	add_to_buffer(all, COUNT, 2);
	assert_counts_from(values, 3, COUNT);

	/* Of two with one address the older has gone. Now it is the newer. */
	cl_mem again = clCreateBuffer(cl.context, CL_MEM_USE_HOST_PTR, BYTES / 2, values, NULL);
	assert_cl(clReleaseMemObject(again));
	add_to_buffer(all, COUNT, 2);
	assert_counts_from(values, 5, COUNT);
}

static void a_sub_buffer_is_part_of_its_parent(void **state)
{
	(void)state;
	enum {
		FIRST = 32,
		LENGTH = 64
	};
	static int host_memory[COUNT];
	int values[COUNT];
	const cl_mem_flags kinds[] = { CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR };
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		count_up(host_memory);
		cl_mem parent = cl_test_buffer(kinds[i], BYTES, host_memory);
		add_to_buffer(cl_test_sub_buffer(parent, 0, FIRST * sizeof(int), LENGTH * sizeof(int)), LENGTH, 1000);
		cl_test_read(parent, values, BYTES);
		assert_counts_from(values, 0, FIRST);
		assert_counts_from(values + FIRST, 1000 + FIRST, LENGTH);
		assert_counts_from(values + FIRST + LENGTH, FIRST + LENGTH, COUNT - FIRST - LENGTH);
	}
}

static void every_pattern_size_fills_exactly_its_range(void **state)
{
	(void)state;
	enum {
		SIZE = 3 * 4096 + 512,
		LARGEST_PATTERN = 128
	};
	static uint8_t bytes[SIZE];
	uint8_t pattern[LARGEST_PATTERN];
	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = i + 1;
	cl_mem buffer = cl_test_buffer(0, SIZE, NULL);
	for (size_t width = 1; width <= LARGEST_PATTERN; width *= 2) {
		assert_cl(clEnqueueFillBuffer(cl.queue, buffer, "", 1, 0, SIZE, 0, NULL, NULL));
		assert_cl(
		        clEnqueueFillBuffer(cl.queue, buffer, pattern, width, width, SIZE - 2 * width, 0, NULL, NULL));
		cl_test_read(buffer, bytes, SIZE);
		for (size_t i = 0; i < SIZE; i++)
			assert_int_equal(bytes[i], i < width || i >= SIZE - width ? 0 : pattern[i % width]);
	}
}

/* The driver copies in another way if the two lie nearly a whole number of pages apart. */
static void a_copy_is_exact_at_every_distance(void **state)
{
	(void)state;
	enum {
		PAGE = 4096,
		SIZE = 2 * PAGE + 5,
		DISTANCES = 80
	};
	uint8_t *from = cl_test_svm((size_t)8 * PAGE), *to = from + (size_t)4 * PAGE;
	for (size_t i = 0; i <= SIZE; i++)
		from[i] = 1 + i % 251;
	for (size_t distance = 0; distance < DISTANCES; distance++) {
		assert_cl(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, to + distance, from, SIZE, 0, NULL, NULL));
		assert_memory_equal(to + distance, from, SIZE);
		assert_int_equal(to[distance + SIZE], 0);
	}
}

static void an_empty_transfer_is_a_command_that_moves_nothing(void **state)
{
	(void)state;
	int value = 5;
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(value), &value);
	cl_event event;
	assert_cl(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, 0, &(int){ 6 }, 0, NULL, &event));
	assert_int_equal(cl_test_status(event), CL_COMPLETE);
	assert_cl(clReleaseEvent(event));
	cl_test_read(buffer, &value, sizeof(value));
	assert_int_equal(value, 5);
}

static void coarse_svm_works_with_every_command(void **state)
{
	(void)state;
	int *values = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, BYTES, 4096), copy[COUNT];
	assert_true(values && (uintptr_t)values % 4096 == 0);
	assert_cl(clEnqueueSVMMap(cl.queue, CL_TRUE, CL_MAP_WRITE, values, BYTES, 0, NULL, NULL));
	count_up(values);
	assert_cl(clEnqueueSVMUnmap(cl.queue, values, 0, NULL, NULL));
	assert_cl(clEnqueueSVMMigrateMem(cl.queue, 1, (const void *[]){ values }, NULL, 0, 0, NULL, NULL));
	add_to_svm(values, 10);
	assert_cl(clEnqueueSVMMemFill(cl.queue, values, &(int){ -1 }, sizeof(int), sizeof(int), 0, NULL, NULL));
	add_to_svm(values, 10);
	assert_cl_error(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, copy, values + 1, BYTES, 0, NULL, NULL),
	                CL_INVALID_VALUE);
	assert_cl(clEnqueueSVMMemcpy(cl.queue, CL_FALSE, copy, values, BYTES, 0, NULL, NULL));
	assert_cl(clEnqueueSVMFree(cl.queue, 1, (void *[]){ values }, NULL, NULL, 0, NULL, NULL));
	assert_cl(clFinish(cl.queue));
	assert_int_equal(copy[0], 9);
	assert_counts_from(copy + 1, 21, COUNT - 1);
	assert_cl_error(clEnqueueSVMMigrateMem(cl.queue, 1, (const void *[]){ values }, NULL, 0, 0, NULL, NULL),
	                CL_INVALID_VALUE);
}

static void a_buffer_can_lie_in_svm(void **state)
{
	(void)state;
	int *values = cl_test_svm(BYTES);
	count_up(values);
	cl_mem buffer = cl_test_buffer(CL_MEM_USE_HOST_PTR, BYTES, values);
	cl_bool uses_svm;
	assert_cl(clGetMemObjectInfo(buffer, CL_MEM_USES_SVM_POINTER, sizeof(uses_svm), &uses_svm, NULL));
	assert_true(uses_svm);
	add_to_buffer(buffer, COUNT, 2);
	assert_counts_from(values, 2, COUNT);
}

struct link {
	struct link *next;
	int value;
};

static int sum_on_device(const struct link *first)
{
	int *sum = cl_test_svm(sizeof(*sum));
	cl_kernel kernel = cl_test_kernel(program, "sum_list");
	cl_test_set_svm(kernel, 0, first);
	cl_test_set_svm(kernel, 1, sum);
	cl_test_run(kernel, 1, 1);
	return *sum;
}

static void pointers_lead_from_allocation_to_allocation(void **state)
{
	(void)state;
	struct link *first = NULL;
	for (int value = 1; value <= 100; value++) {
		struct link *link = cl_test_svm(sizeof(*link));
		*link = (struct link){ first, value };
		first = link;
	}
	assert_int_equal(sum_on_device(first), 5050);
}

static void system_svm_reaches_the_stack_where_it_is_offered(void **state)
{
	(void)state;
	cl_device_svm_capabilities offered;
	assert_cl(clGetDeviceInfo(cl.device, CL_DEVICE_SVM_CAPABILITIES, sizeof(offered), &offered, NULL));
	cl_int error = clSetKernelExecInfo(add, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof(cl_bool),
	                                   &(cl_bool){ CL_TRUE });
	if (offered & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM) {
		assert_cl(error);
		struct link second = { NULL, 2 }, first = { &second, 40 };
		assert_int_equal(sum_on_device(&first), 42);
	} else {
		assert_true(cl.is_gpu);
		assert_cl_error(error, CL_INVALID_OPERATION);
	}
}

static void a_pipe_delivers_each_packet_once(void **state)
{
	(void)state;
	cl_mem pipe = clCreatePipe(cl.context, 0, sizeof(int), COUNT, NULL, NULL);
	int *seen = cl_test_svm(BYTES);
	cl_kernel produce = cl_test_kernel(program, "produce"), consume = cl_test_kernel(program, "consume");
	cl_test_set(produce, 0, cl_mem, pipe);
	cl_test_set(consume, 0, cl_mem, pipe);
	cl_test_set_svm(consume, 1, seen);
	cl_test_run(produce, COUNT, 0);
	cl_test_run(consume, COUNT + 10, 0);
	for (int i = 0; i < COUNT; i++)
		assert_int_equal(seen[i], 1);
	cl_uint capacity;
	assert_cl(clGetPipeInfo(pipe, CL_PIPE_MAX_PACKETS, sizeof(capacity), &capacity, NULL));
	assert_int_equal(capacity, COUNT);
	assert_cl_error(clSetKernelArg(add, 0, sizeof(pipe), (void *)&pipe), CL_INVALID_MEM_OBJECT);
	assert_cl(clReleaseMemObject(pipe));
}

#define EXTENSION_FUNCTION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(cl.platform, #name))

static void a_kernel_wakes_the_host_through_a_signal(void **state)
{
	(void)state;
	cl_ulong handle;
	cl_long value;
	cl_signal_tandem signal = EXTENSION_FUNCTION(clCreateSignalTANDEM)(cl.context, 10, &handle, NULL);
	assert_cl(EXTENSION_FUNCTION(clWaitSignalTANDEM)(signal, 10, NS_PER_MS, &value));
	assert_int_equal(value, 10);

	cl_kernel wake = cl_test_kernel(program, "wake");
	cl_test_set(wake, 0, cl_ulong, handle);
	assert_cl(clEnqueueNDRangeKernel(cl.queue, wake, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
	assert_cl(EXTENSION_FUNCTION(clWaitSignalTANDEM)(signal, 10, CL_ULONG_MAX, &value));
	assert_int_equal(value, 13);
	assert_cl(EXTENSION_FUNCTION(clAddSignalTANDEM)(signal, -20));
	assert_cl(EXTENSION_FUNCTION(clWaitSignalTANDEM)(signal, 13, 0, &value));
	assert_int_equal(value, -7);
	assert_cl(clFinish(cl.queue));
	assert_cl(EXTENSION_FUNCTION(clReleaseSignalTANDEM)(signal));
	assert_cl_error(EXTENSION_FUNCTION(clReleaseSignalTANDEM)(signal), CL_INVALID_VALUE);
}

static void CL_CALLBACK double_first(void *arguments)
{
	int *values;
	memcpy((void *)&values, arguments, sizeof(values));
	values[0] *= 2;
}

static void a_native_kernel_gets_the_buffers_address(void **state)
{
	(void)state;
	int value = 20;
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(value), &value), argument = buffer;
	assert_cl(clEnqueueNativeKernel(cl.queue, double_first, (void *)&argument, sizeof(argument), 1, &buffer,
	                                (const void *[]){ (void *)&argument }, 0, NULL, NULL));
	add_to_buffer(buffer, 1, 2);
	cl_test_read(buffer, &value, sizeof(value));
	assert_int_equal(value, 42);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(kernels_and_mappings_take_turns),
		cmocka_unit_test(the_applications_memory_is_used_in_place),
		cmocka_unit_test(buffers_may_share_the_applications_memory),
		cmocka_unit_test(a_sub_buffer_is_part_of_its_parent),
		cmocka_unit_test(every_pattern_size_fills_exactly_its_range),
		cmocka_unit_test(a_copy_is_exact_at_every_distance),
		cmocka_unit_test(an_empty_transfer_is_a_command_that_moves_nothing),
		cmocka_unit_test(coarse_svm_works_with_every_command),
		cmocka_unit_test(a_buffer_can_lie_in_svm),
		cmocka_unit_test(pointers_lead_from_allocation_to_allocation),
		cmocka_unit_test(system_svm_reaches_the_stack_where_it_is_offered),
		cmocka_unit_test(a_pipe_delivers_each_packet_once),
		cmocka_unit_test(a_kernel_wakes_the_host_through_a_signal),
		cmocka_unit_test(a_native_kernel_gets_the_buffers_address),
	};
	return cmocka_run_group_tests(tests, setup, cl_test_teardown);
}
