#include "tools/rig/rig_opencl.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "util/blob.h"
#include "util/prefix.h"

static void CL_CALLBACK keep_message(const char *message, const void *details, size_t detail_bytes, void *user)
{
	(void)details, (void)detail_bytes;
	struct rig *rig = user;
	snprintf(rig->driver_message, sizeof(rig->driver_message), " (%s)", message);
}

void rig_check(struct rig *rig, cl_int error, const char *call)
{
	if (error == CL_SUCCESS)
		return;
	char expected[MESSAGE_BYTES];
	snprintf(expected, sizeof(expected), "%.*s succeeds", (int)strcspn(call, "("), call);
	rig_fail(rig, expected, "%s", opencl_error_name(error));
}

/* Drivers disagree on how to quote a path in an option, so the build runs inside the prefix, with relative paths. */
cl_program rig_build(struct rig *rig, const char *file, const char *options)
{
	char path[PATH_MAX], all_options[MESSAGE_BYTES];
	int origin = open(".", O_PATH | O_CLOEXEC);
	if (!prefix_path(".", path) || chdir(path))
		rig_fail(rig, "Tandem's prefix can be entered", "%s", strerror(errno));
	snprintf(path, sizeof(path), PREFIX_DATA "/kernels/%s", file);
	struct blob source;
	int error = blob_read_file(path, &source);
	if (error)
		rig_fail(rig, "the kernels are installed", "%s: %s", path, strerror(-error));

	snprintf(all_options, sizeof(all_options), "%s -I " PREFIX_HEADERS " -I " PREFIX_DATA " %s",
	         rig->subject->language, options);
	cl_program program = opencl_build(rig->context, rig->device, source.data, all_options);
	if (!program)
		rig_fail(rig, "the kernels build", "%s does not; the log is on standard error", file);
	if (origin >= 0 && fchdir(origin))
		rig_fail(rig, "the working directory can be entered again", "%s", strerror(errno));
	close(origin);
	free(source.data);
	return program;
}

void rig_open(struct rig *rig, const char *file)
{
	rig_describe(rig, "setting up the device");
	rig->device = subject_find_device(rig->subject);
	if (!rig->device)
		rig_fail(rig, "the device is still there", "it is gone");
	cl_int error;
	rig->context = clCreateContext(NULL, 1, &rig->device, keep_message, rig, &error);
	rig_check(rig, error, "clCreateContext");
	rig->queue = rig_new_queue(rig, 0);
	if (rig->subject->met_needs & NEED_SVM_ATOMICS)
		rig->go = rig_new_shared(rig, sizeof(*rig->go));
	if (file)
		rig->program = rig_build(rig, file, "");
}

/* By the call of OpenCL 1, which every driver has. */
cl_command_queue rig_new_queue(struct rig *rig, cl_command_queue_properties properties)
{
	cl_int error;
	cl_command_queue queue = clCreateCommandQueue(rig->context, rig->device, properties, &error);
	rig_check(rig, error, "clCreateCommandQueue");
	return queue;
}

cl_kernel rig_new_kernel(struct rig *rig, cl_program program, const char *name)
{
	cl_int error;
	cl_kernel kernel = clCreateKernel(program, name, &error);
	rig_check(rig, error, "clCreateKernel");
	return kernel;
}

cl_event rig_new_user_event(struct rig *rig)
{
	cl_int error;
	cl_event event = clCreateUserEvent(rig->context, &error);
	rig_check(rig, error, "clCreateUserEvent");
	return event;
}

cl_mem rig_new_buffer(struct rig *rig, cl_mem_flags flags, size_t bytes, void *host)
{
	cl_int error;
	cl_mem buffer = clCreateBuffer(rig->context, flags, bytes, host, &error);
	rig_check(rig, error, "clCreateBuffer");
	return buffer;
}

void *rig_new_shared(struct rig *rig, size_t bytes)
{
	cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
	void *memory = clSVMAlloc(rig->context, flags, bytes, 0);
	if (!memory)
		rig_fail(rig, "clSVMAlloc succeeds", "it has no %zu bytes", bytes);
	return memset(memory, 0, bytes);
}

tandem_channel *rig_new_channel(struct rig *rig, tandem_channel_config config, bool is_shared)
{
	tandem_channel *channel =
	        (is_shared ? tandem_channel_create_shared : tandem_channel_create)(rig->context, &config);
	if (!channel)
		rig_fail(rig, "there is memory for a channel", "there is none");
	return channel;
}

void rig_launch(struct rig *rig, cl_kernel kernel, struct launch launch)
{
	for (cl_uint i = 0; i < ARRAY_SIZE(launch.arguments) && launch.arguments[i].value; i++) {
		const struct argument *argument = &launch.arguments[i];
		if (argument->size)
			CHECK(rig, clSetKernelArg(kernel, i, argument->size, argument->value));
		else
			CHECK(rig, clSetKernelArgSVMPointer(kernel, i, argument->value));
	}
	cl_command_queue queue = launch.queue ? launch.queue : rig->queue;
	size_t group_size = MAX(launch.group_size, 1), items = MAX(launch.groups, 1) * group_size;
	CHECK(rig, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group_size, launch.after_count,
	                                  launch.after_count ? launch.after : NULL, launch.event));
	CHECK(rig, clFlush(queue));
}

cl_int rig_event_status(struct rig *rig, cl_event event)
{
	cl_int status;
	CHECK(rig, clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	return status;
}

uint32_t rig_read_word(struct rig *rig, cl_command_queue queue, cl_mem buffer)
{
	uint32_t word = 0;
	CHECK(rig, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(word), &word, 0, NULL, NULL));
	return word;
}
