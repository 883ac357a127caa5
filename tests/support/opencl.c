#include "tests/support/opencl.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/spirv.h"

enum kind {
	KIND_QUEUE,
	KIND_PROGRAM,
	KIND_KERNEL,
	KIND_BUFFER,
	KIND_SVM,
};

struct made {
	struct made *next;
	enum kind kind;
	void *handle;
};

struct cl_test cl;
static struct made *made;
static char failure_text[1024];
static atomic_uint failure_count;

void cl_test_check(cl_int actual, cl_int expected, const char *call, const char *file, int line)
{
	if (actual == expected)
		return;
	print_error("%s gave %s (%d), not %s\n", call, opencl_error_name(actual), actual, opencl_error_name(expected));
	_fail(file, line);
}

static void *keep(enum kind kind, void *handle)
{
	struct made *entry = malloc(sizeof(*entry));
	if (!entry)
		abort();
	*entry = (struct made){ made, kind, handle };
	made = entry;
	return handle;
}

static void release(const struct made *entry)
{
	switch (entry->kind) {
	case KIND_QUEUE:
		assert_cl(clReleaseCommandQueue(entry->handle));
		break;
	case KIND_PROGRAM:
		assert_cl(clReleaseProgram(entry->handle));
		break;
	case KIND_KERNEL:
		assert_cl(clReleaseKernel(entry->handle));
		break;
	case KIND_BUFFER:
		assert_cl(clReleaseMemObject(entry->handle));
		break;
	case KIND_SVM:
		clSVMFree(cl.context, entry->handle);
		break;
	}
}

static void CL_CALLBACK note_failure(const char *text, const void *private_info, size_t size, void *user_data)
{
	(void)private_info;
	(void)size;
	(void)user_data;
	static atomic_flag writing = ATOMIC_FLAG_INIT;
	while (atomic_flag_test_and_set(&writing))
		sleep_ns(NS_PER_US);
	snprintf(failure_text, sizeof(failure_text), "%s", text);
	atomic_fetch_add(&failure_count, 1);
	atomic_flag_clear(&writing);
}

unsigned cl_test_failure_count(void)
{
	return atomic_load(&failure_count);
}

const char *cl_test_failure_text(void)
{
	return failure_text;
}

int cl_test_setup(void **state)
{
	(void)state;
	cl.is_gpu = test_on_gpu();
	cl.platform = opencl_find_platform("Tandem");
	assert_non_null(cl.platform);
	assert_cl(
	        clGetDeviceIDs(cl.platform, cl.is_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU, 1, &cl.device, NULL));
	cl_int error;
	cl.context = clCreateContext(NULL, 1, &cl.device, note_failure, NULL, &error);
	assert_cl(error);
	cl.queue = cl_test_queue(0);
	return 0;
}

int cl_test_teardown(void **state)
{
	(void)state;
	while (made) {
		struct made *entry = made;
		made = entry->next;
		release(entry);
		free(entry);
	}
	assert_cl(clReleaseContext(cl.context));
	return 0;
}

cl_command_queue cl_test_queue(cl_command_queue_properties properties)
{
	cl_queue_properties list[] = { CL_QUEUE_PROPERTIES, properties, 0 };
	cl_int error;
	cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, list, &error);
	assert_cl(error);
	return keep(KIND_QUEUE, queue);
}

const char *cl_test_build_log(cl_program program)
{
	static char log[1 << 16];
	assert_cl(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL));
	return log;
}

cl_program cl_test_spirv_program(const char *text, const char *options)
{
	struct blob module = test_spirv(text, options);
	cl_int error;
	cl_program program = clCreateProgramWithIL(cl.context, module.data, module.size, &error);
	free(module.data);
	assert_cl(error);
	return keep(KIND_PROGRAM, program);
}

cl_program cl_test_program(const char *source, const char *options)
{
	if (getenv("TEST_THROUGH_SPIRV")) {
		cl_program program = cl_test_spirv_program(source, options);
		if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
			fail_msg("%s", cl_test_build_log(program));
		return program;
	}
	cl_program program = opencl_build(cl.context, cl.device, source, options);
	assert_non_null(program);
	return keep(KIND_PROGRAM, program);
}

cl_kernel cl_test_kernel(cl_program program, const char *name)
{
	cl_int error;
	cl_kernel kernel = clCreateKernel(program, name, &error);
	assert_cl(error);
	return keep(KIND_KERNEL, kernel);
}

cl_mem cl_test_buffer(cl_mem_flags flags, size_t size, void *host_ptr)
{
	cl_int error;
	cl_mem buffer = clCreateBuffer(cl.context, flags, size, host_ptr, &error);
	assert_cl(error);
	return keep(KIND_BUFFER, buffer);
}

cl_mem cl_test_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
	cl_buffer_region region = { origin, size };
	cl_int error;
	cl_mem buffer = clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
	assert_cl(error);
	return keep(KIND_BUFFER, buffer);
}

void *cl_test_svm(size_t size)
{
	void *memory =
	        clSVMAlloc(cl.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, size, 0);
	assert_non_null(memory);
	return keep(KIND_SVM, memset(memory, 0, size));
}

void cl_test_run(cl_kernel kernel, size_t items, size_t group_size)
{
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, group_size ? &group_size : NULL, 0, NULL,
	                                 NULL));
	assert_cl(clFinish(cl.queue));
}

void cl_test_read(cl_mem buffer, void *to, size_t size)
{
	assert_cl(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, size, to, 0, NULL, NULL));
}

cl_int cl_test_status(cl_event event)
{
	cl_int status;
	assert_cl(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	return status;
}

cl_int cl_test_outcome(cl_event event)
{
	assert_eventually(cl_test_status(event) <= CL_COMPLETE);
	cl_int status = cl_test_status(event);
	assert_cl(clReleaseEvent(event));
	return status;
}
