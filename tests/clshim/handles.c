/* Bad handles and arguments get the specification's error. */
#include <CL/cl_icd.h>

#include "tests/support/opencl.h"

static void no_slot_of_the_dispatch_table_is_empty(void **state)
{
	(void)state;
	void *const *slots = *(void *const *const *)cl.platform;
	for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof(*slots); i++)
		assert_non_null(slots[i]);
}

static void a_handle_of_another_kind_is_refused(void **state)
{
	(void)state;
	void *queue = cl.queue, *context = cl.context;
	assert_cl_error(clRetainContext(queue), CL_INVALID_CONTEXT);
	assert_cl_error(clRetainCommandQueue(context), CL_INVALID_COMMAND_QUEUE);
	assert_cl_error(clRetainMemObject(queue), CL_INVALID_MEM_OBJECT);
	assert_cl_error(clRetainProgram(queue), CL_INVALID_PROGRAM);
	assert_cl_error(clRetainKernel(queue), CL_INVALID_KERNEL);
	assert_cl_error(clRetainEvent(queue), CL_INVALID_EVENT);
	assert_cl_error(clRetainDevice(queue), CL_INVALID_DEVICE);
	assert_cl_error(clUnloadPlatformCompiler(queue), CL_INVALID_PLATFORM);
}

static void a_released_or_wild_handle_is_refused(void **state)
{
	(void)state;
	cl_mem buffer = clCreateBuffer(cl.context, 0, 4, NULL, NULL);
	assert_cl(clReleaseMemObject(buffer));
	assert_cl_error(clReleaseMemObject(buffer), CL_INVALID_MEM_OBJECT);
	int value;
	cl_mem live = cl_test_buffer(0, sizeof(value), NULL);
	const cl_mem wild[] = { NULL, (cl_mem)16, (cl_mem)&value, (cl_mem)((char *)live + sizeof(void *)) };
	for (size_t i = 0; i < ARRAY_SIZE(wild); i++) {
		assert_cl_error(
		        clEnqueueReadBuffer(cl.queue, wild[i], CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL),
		        CL_INVALID_MEM_OBJECT);
		assert_cl_error(clEnqueueMarkerWithWaitList(cl.queue, 1, (const cl_event *)&wild[i], NULL),
		                CL_INVALID_EVENT_WAIT_LIST);
	}
}

static void CL_CALLBACK note_gone(cl_context context, void *flag)
{
	(void)context;
	*(bool *)flag = true;
}

static void objects_stay_in_their_context_and_keep_it_alive(void **state)
{
	(void)state;
	cl_context other = clCreateContext(NULL, 1, &cl.device, NULL, NULL, NULL);
	bool gone = false;
	assert_cl(clSetContextDestructorCallback(other, note_gone, &gone));
	cl_mem buffer = clCreateBuffer(other, 0, 4, NULL, NULL);
	cl_event event = clCreateUserEvent(other, NULL);
	assert_cl(clReleaseContext(other));
	assert_cl_error(clReleaseContext(other), CL_INVALID_CONTEXT);
	assert_cl_error(clEnqueueFillBuffer(cl.queue, buffer, "", 1, 0, 4, 0, NULL, NULL), CL_INVALID_CONTEXT);
	assert_cl_error(clEnqueueMarkerWithWaitList(cl.queue, 1, &event, NULL), CL_INVALID_CONTEXT);
	assert_cl(clReleaseMemObject(buffer));
	assert_false(gone);
	assert_cl(clReleaseEvent(event));
	assert_true(gone);
}

static cl_int buffer_error(cl_mem_flags flags, size_t size, void *host_ptr)
{
	cl_int error;
	assert_null(clCreateBuffer(cl.context, flags, size, host_ptr, &error));
	return error;
}

static cl_int sub_buffer_error(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
	cl_int error;
	assert_null(clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){ origin, size },
	                              &error));
	return error;
}

static void bad_memory_requests_are_refused(void **state)
{
	(void)state;
	char bytes[4];
	assert_cl_error(buffer_error(0, 0, NULL), CL_INVALID_BUFFER_SIZE);
	assert_cl_error(buffer_error(0, SIZE_MAX, NULL), CL_INVALID_BUFFER_SIZE);
	assert_cl_error(buffer_error(0, 4, bytes), CL_INVALID_HOST_PTR);
	assert_cl_error(buffer_error(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, NULL), CL_INVALID_VALUE);
	assert_cl_error(buffer_error(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, bytes), CL_INVALID_VALUE);
	assert_null(clSVMAlloc(cl.context, CL_MEM_SVM_ATOMICS, 4, 0));
	assert_null(clSVMAlloc(cl.context, 0, 4, 3));

	cl_mem parent = cl_test_buffer(CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 256, NULL);
	assert_cl_error(sub_buffer_error(parent, CL_MEM_READ_WRITE, 0, 4), CL_INVALID_VALUE);
	assert_cl_error(sub_buffer_error(parent, 0, 128, SIZE_MAX), CL_INVALID_VALUE);
	assert_cl_error(sub_buffer_error(parent, 0, 4, 4), CL_MISALIGNED_SUB_BUFFER_OFFSET);
	cl_mem part = cl_test_sub_buffer(parent, 0, 128, 128);
	assert_cl_error(clEnqueueReadBuffer(cl.queue, part, CL_TRUE, 0, 4, bytes, 0, NULL, NULL), CL_INVALID_OPERATION);
	assert_cl_error(clEnqueueWriteBuffer(cl.queue, part, CL_TRUE, SIZE_MAX, 4, bytes, 0, NULL, NULL),
	                CL_INVALID_VALUE);
	assert_cl_error(clEnqueueCopyBuffer(cl.queue, parent, part, 127, 0, 2, 0, NULL, NULL), CL_MEM_COPY_OVERLAP);
	assert_cl(clEnqueueCopyBuffer(cl.queue, parent, part, 126, 0, 2, 0, NULL, NULL));
}

static void properties_are_checked_and_given_back(void **state)
{
	(void)state;
	const cl_queue_properties given[] = { CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0 };
	cl_queue_properties kept[ARRAY_SIZE(given)];
	cl_command_queue queue = cl_test_queue(CL_QUEUE_PROFILING_ENABLE);
	assert_cl(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof(kept), kept, NULL));
	assert_memory_equal(kept, given, sizeof(given));
	assert_cl_error(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof(kept) - 1, kept, NULL),
	                CL_INVALID_VALUE);

	cl_int error;
	const cl_queue_properties twice[] = { CL_QUEUE_PROPERTIES, 0, CL_QUEUE_PROPERTIES, 0, 0 };
	assert_null(clCreateCommandQueueWithProperties(cl.context, cl.device, twice, &error));
	assert_cl_error(error, CL_INVALID_VALUE);
	assert_null(clCreateBufferWithProperties(cl.context, given, 0, 4, NULL, &error));
	assert_cl_error(error, CL_INVALID_PROPERTY);

	size_t bytes;
	cl_mem buffer = clCreateBufferWithProperties(cl.context, (cl_mem_properties[]){ 0 }, 0, 4, NULL, NULL);
	assert_cl(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES, 0, NULL, &bytes));
	assert_int_equal(bytes, sizeof(cl_mem_properties));
	assert_cl(clReleaseMemObject(buffer));
}

static void absent_features_say_so(void **state)
{
	(void)state;
	cl_int error;
	assert_null(clCreateProgramWithIL(cl.context, "SPIR", 4, &error));
	assert_cl_error(error, CL_INVALID_VALUE);
	cl_device_partition_property equally[] = { CL_DEVICE_PARTITION_EQUALLY, 1, 0 };
	assert_cl_error(clCreateSubDevices(cl.device, equally, 0, NULL, &(cl_uint){ 0 }), CL_INVALID_VALUE);
	assert_null(clCreateProgramWithBuiltInKernels(cl.context, 1, &cl.device, "any", &error));
	assert_cl_error(error, CL_INVALID_VALUE);

	cl_program program = cl_test_program("kernel void idle(void) {}", NULL);
	assert_cl_error(clSetProgramSpecializationConstant(program, 0, 1, ""), CL_INVALID_PROGRAM);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_slot_of_the_dispatch_table_is_empty),
		cmocka_unit_test(a_handle_of_another_kind_is_refused),
		cmocka_unit_test(a_released_or_wild_handle_is_refused),
		cmocka_unit_test(objects_stay_in_their_context_and_keep_it_alive),
		cmocka_unit_test(bad_memory_requests_are_refused),
		cmocka_unit_test(properties_are_checked_and_given_back),
		cmocka_unit_test(absent_features_say_so),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
