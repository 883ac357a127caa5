/* Making flags and channels in an OpenCL context, and stopping a kernel. */
#ifndef TANDEM_CHANNEL_CREATE_H
#define TANDEM_CHANNEL_CREATE_H

#include "../cl_ext.h"
#include "host.h"

#ifdef CL_VERSION_2_0

/* Between this header and Tandem's driver alone. The driver keeps the flag or channel that will be made at `control`.
 * If `file_bytes` is not 0, it also maps a file of that size for the body. */
typedef struct {
	uint32_t version; /* first in every version */
	bool is_channel;
	tandem_control_ *control;
	size_t file_bytes;

	tandem_keeper_ *keeper;
	uint64_t signals[2];
	void *body;
} tandem_keeping_;

typedef cl_int(CL_API_CALL *tandem_keep_fn_)(cl_context context, tandem_keeping_ *keeping);

/* False if the driver has no such function. ISO C has no cast from an object pointer to a function pointer. */
TANDEM_FUNCTION_ bool tandem_look_up_(cl_context context, const char *name, void *function_pointer)
{
	cl_platform_id platform = NULL;
	size_t bytes = 0;
	clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &bytes);
	cl_device_id *devices = bytes ? (cl_device_id *)malloc(bytes) : NULL;
	if (devices && clGetContextInfo(context, CL_CONTEXT_DEVICES, bytes, devices, NULL) == CL_SUCCESS)
		clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL);
	free(devices);
	void *address = platform ? clGetExtensionFunctionAddressForPlatform(platform, name) : NULL;
	memcpy(function_pointer, &address, sizeof(address));
	return address != NULL;
}

/* On another driver there is no keeper, and waiters back off. */
TANDEM_FUNCTION_ bool tandem_allocate_(cl_context context, size_t bytes, tandem_keeping_ *keeping)
{
	cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
	keeping->version = TANDEM_CHANNEL_VERSION;
	keeping->control = (tandem_control_ *)clSVMAlloc(context, flags, bytes, TANDEM_CHANNEL_ALIGNMENT);
	if (!keeping->control)
		return false;
	tandem_keep_fn_ keep;
	if (tandem_look_up_(context, "clKeepChannelTANDEM", &keep) ? keep(context, keeping) == CL_SUCCESS
	                                                           : !keeping->file_bytes)
		return true;
	clSVMFree(context, keeping->control);
	return false;
}

TANDEM_FUNCTION_ void tandem_free_(tandem_control_ *control)
{
	cl_context context = (cl_context)(uintptr_t)control->context;
	tandem_keeper_ *keeper = tandem_keeper_of_(control);
	if (keeper)
		keeper->release(keeper); /* the driver frees the memory, once no launch has it as an argument */
	else
		clSVMFree(context, control);
	clReleaseContext(context);
}

TANDEM_FUNCTION_ void tandem_adopt_(cl_context context, const tandem_keeping_ *keeping)
{
	tandem_control_ *control = keeping->control;
	clRetainContext(context);
	control->context = (uintptr_t)context;
	control->destroy = (uintptr_t)tandem_free_;
	control->keeper = (uintptr_t)keeping->keeper;
	memcpy(control->signals, keeping->signals, sizeof(control->signals));
}

TANDEM_FUNCTION_ tandem_channel *tandem_create_(cl_context context, const tandem_channel_config *config, bool is_shared)
{
	size_t bytes = tandem_channel_size(config);
	tandem_keeping_ keeping = { 0, true, NULL, is_shared ? tandem_body_size_(config) : 0, NULL, { 0, 0 }, NULL };
	if (!bytes || !tandem_allocate_(context, is_shared ? sizeof(tandem_channel) : bytes, &keeping))
		return NULL;
	tandem_channel *channel = tandem_init_body_(tandem_init_head_(keeping.control, config, keeping.body));
	tandem_adopt_(context, &keeping);
	return channel;
}

/* Makes a channel for the kernels of `context`, which get it through clSetKernelArgSVMPointer(). Returns NULL if the
 * configuration is not valid, or there is no fine-grained memory with atomics for it. */
TANDEM_FUNCTION_ tandem_channel *tandem_channel_create(cl_context context, const tandem_channel_config *config)
{
	return tandem_create_(context, config, false);
}

/* Makes a channel that can be exported to other processes. It is otherwise as tandem_channel_create(), and needs
 * Tandem's driver. */
TANDEM_FUNCTION_ tandem_channel *tandem_channel_create_shared(cl_context context, const tandem_channel_config *config)
{
	return tandem_create_(context, config, true);
}

/* Makes a flag for the kernels of `context`, which starts at 0. Returns NULL if there is no fine-grained memory with
 * atomics for it. */
TANDEM_FUNCTION_ tandem_flag *tandem_flag_create(cl_context context)
{
	tandem_keeping_ keeping = { 0, false, NULL, 0, NULL, { 0, 0 }, NULL };
	if (!tandem_allocate_(context, sizeof(tandem_flag), &keeping))
		return NULL;
	tandem_flag *flag = tandem_flag_init(keeping.control);
	tandem_adopt_(context, &keeping);
	return flag;
}

/* Stops the launch that `event` stands for, even if its kernel spins, as if it had faulted. It does not wait. Returns
 * CL_INVALID_OPERATION on another driver, and on a GPU that cannot stop a kernel. */
TANDEM_FUNCTION_ cl_int tandem_stop_kernel(cl_event event)
{
	cl_context context;
	cl_int error = clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof(context), &context, NULL);
	if (error != CL_SUCCESS)
		return error;
	clStopKernelTANDEM_fn stop;
	return tandem_look_up_(context, "clStopKernelTANDEM", &stop) ? stop(event) : CL_INVALID_OPERATION;
}

#endif

#endif
