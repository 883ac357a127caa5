/* Preloaded, it gives the OpenCL driver the fault that TEST_FAULT names: "width" refuses rectangle copies of one width,
 * "leak" loses a descriptor in each, and "chatter" prints the options of each build. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))
#define REFUSED_WIDTH 77
#define LEAK_PAUSE_US 20000

static bool has_fault(const char *name)
{
	const char *fault = getenv("TEST_FAULT");
	return fault && !strcmp(fault, name);
}

EXPORTED cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                                        const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                                        size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                                        size_t dst_slice_pitch, cl_uint num_events_in_wait_list,
                                        const cl_event *event_wait_list, cl_event *event)
{
	if (has_fault("width") && region[0] == REFUSED_WIDTH)
		return CL_OUT_OF_RESOURCES;
	if (has_fault("leak") && dup(STDERR_FILENO) >= 0)
		usleep(LEAK_PAUSE_US);
	return NEXT(clEnqueueCopyBufferRect)(command_queue, src_buffer, dst_buffer, src_origin, dst_origin, region,
	                                     src_row_pitch, src_slice_pitch, dst_row_pitch, dst_slice_pitch,
	                                     num_events_in_wait_list, event_wait_list, event);
}

EXPORTED cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                               const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
	static unsigned builds; /* numbered, since `tandem stress` drops a line that repeats */
	if (has_fault("chatter") && options)
		fprintf(stderr, "build %u: %s\n", ++builds, options);
	return NEXT(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}
