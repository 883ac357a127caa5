#include "tools/bench/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NAME_BYTES 40

void session_check(const struct session *session, cl_int error, const char *call)
{
	if (error != CL_SUCCESS)
		trial_fail(session->trial, "%.*s failed with %s", (int)strcspn(call, "("), call,
		           opencl_error_name(error));
}

cl_command_queue session_new_queue(const struct session *session)
{
	cl_int error;
	cl_command_queue queue = clCreateCommandQueueWithProperties(session->context, session->device, NULL, &error);
	session_check(session, error, "clCreateCommandQueueWithProperties");
	return queue;
}

struct session session_open(struct trial *trial, const char *source, const char *name, const char *options)
{
	struct session session = { .trial = trial, .device = opencl_find_device(NULL, trial->device_type) };
	cl_int error;
	session.context = clCreateContext(NULL, 1, &session.device, NULL, NULL, &error);
	session_check(&session, error, "clCreateContext");
	session.queue = session_new_queue(&session);
	if (!source)
		return session;

	cl_program program = opencl_build(session.context, session.device, source, options);
	if (!program)
		trial_fail(trial, "the kernel did not build");
	session.kernel = clCreateKernel(program, name, &error);
	session_check(&session, error, "clCreateKernel");
	return session;
}

void *session_allocate(const struct session *session, size_t bytes)
{
	void *memory = calloc(bytes, 1);
	if (!memory)
		trial_fail(session->trial, "out of memory");
	return memory;
}

cl_mem session_new_buffer(const struct session *session, size_t bytes, const void *content)
{
	void *zeros = content ? NULL : session_allocate(session, bytes);
	cl_int error;
	cl_mem buffer = clCreateBuffer(session->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes,
	                               content ? (void *)content : zeros, &error);
	free(zeros);
	session_check(session, error, "clCreateBuffer");
	return buffer;
}

const char *numbered_kernel(size_t number)
{
	static char name[NAME_BYTES];
	snprintf(name, sizeof(name), "kernel_number_%zu", number);
	return name;
}

cl_program session_build_numbered_kernels(const struct session *session, size_t count)
{
	char *source = session_allocate(session, count * 2 * NAME_BYTES), *end = source;
	for (size_t i = 0; i < count; i++)
		end += sprintf(end, "kernel void %s(void) {}\n", numbered_kernel(i));
	cl_program program = opencl_build(session->context, session->device, source, "-cl-opt-disable");
	if (!program)
		trial_fail(session->trial, "the kernels did not build");
	return program;
}
