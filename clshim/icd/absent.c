/* The entry points of optional features that the devices report as absent. */
#include "clshim/commands/queue.h"
#include "clshim/program/kernel.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static const char no_partitions[] = "devices cannot be partitioned";
static const char no_egl[] = "sharing with EGL is not supported";

/* For a call that would make an object of an absent feature. A bad handle, which `checked` tells of, comes first. */
static void *refuse_creation(cl_int checked, cl_int error, const char *why, cl_int *errcode_ret)
{
	set_error(errcode_ret, checked == CL_SUCCESS ? refuse(error, "%s", why) : checked);
	return NULL;
}

cl_int clCreateSubDevices(cl_device_id in_device, const cl_device_partition_property *properties, cl_uint num_devices,
                          cl_device_id *out_devices, cl_uint *num_devices_ret)
{
	ENTER();
	TRY(check_device(in_device));
	return refuse(CL_INVALID_VALUE, no_partitions);
}

cl_int clCreateSubDevicesEXT(cl_device_id in_device, const cl_device_partition_property_ext *properties,
                             cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices)
{
	ENTER();
	TRY(check_device(in_device));
	return refuse(CL_INVALID_VALUE, no_partitions);
}

cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                             const char *kernel_names, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_VALUE, "there are no built-in kernels", errcode_ret);
}

cl_int clSetProgramReleaseCallback(cl_program program,
                                   void(CL_CALLBACK *pfn_notify)(cl_program program, void *user_data), void *user_data)
{
	ENTER();
	TRY(check_program(program));
	return refuse(CL_INVALID_OPERATION, "program-scope destructors are not supported");
}

cl_event clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_OPERATION, "cl_khr_gl_event is not supported",
	                       errcode_ret);
}

cl_mem clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR egldisplay, CLeglImageKHR eglimage,
                               cl_mem_flags flags, const cl_egl_image_properties_khr *properties, cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_OPERATION, no_egl, errcode_ret);
}

cl_event clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                                     cl_int *errcode_ret)
{
	ENTER();
	return refuse_creation(check_context(context), CL_INVALID_OPERATION, no_egl, errcode_ret);
}

cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	TRY(check_queue(command_queue));
	return refuse(CL_INVALID_OPERATION, no_egl);
}

cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                     cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	TRY(check_queue(command_queue));
	return refuse(CL_INVALID_OPERATION, no_egl);
}
