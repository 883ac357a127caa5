/* Making flags and channels, on the host: in an OpenCL context, or in memory of the caller's. */
#ifndef TANDEM_CHANNEL_CREATE_H
#define TANDEM_CHANNEL_CREATE_H

#include <stdlib.h>
#include <string.h>

#include "ring.h"

#define TANDEM_CHANNEL_MAX_CAPACITY (1u << 28)

/* A number of senders or receivers that is not known. Such a channel is closed with tandem_channel_close(). */
#define TANDEM_MANY UINT32_MAX

typedef struct {
	uint32_t element_size; /* in bytes */
	uint32_t capacity;     /* in elements: a power of two */
	/* How many threads, work-items or groups use each side at the same time. 0 means 1, which is the fastest. */
	uint32_t senders, receivers;
} tandem_channel_config;

TANDEM_FUNCTION_ size_t tandem_marks_size_(const tandem_channel_config *config, uint32_t members)
{
	size_t bytes = members > 1 ? config->capacity * sizeof(tandem_atomic_) : 0;
	return (bytes + TANDEM_CHANNEL_ALIGNMENT - 1) / TANDEM_CHANNEL_ALIGNMENT * TANDEM_CHANNEL_ALIGNMENT;
}

/* The bytes that such a channel takes, or 0 if the configuration is not valid. */
TANDEM_FUNCTION_ size_t tandem_channel_size(const tandem_channel_config *config)
{
	uint32_t capacity = config->capacity;
	if (!config->element_size || !capacity || (capacity & (capacity - 1)) || capacity > TANDEM_CHANNEL_MAX_CAPACITY)
		return 0;
	return sizeof(tandem_channel) + tandem_marks_size_(config, config->senders) +
	       tandem_marks_size_(config, config->receivers) + (size_t)capacity * config->element_size;
}

TANDEM_FUNCTION_ void tandem_init_side_(tandem_channel *channel, const tandem_channel_config *config, uint32_t side)
{
	/* Positions wrap after the first lap, so that wrapping is not left to long runs. */
	uint32_t start = 0u - config->capacity;
	channel->sides[side].position = start;

	size_t marks_size = tandem_marks_size_(config, side == TANDEM_SENDERS_ ? config->senders : config->receivers);
	if (!marks_size)
		return;
	channel->marks_offset[side] = channel->slots_offset;
	channel->slots_offset += marks_size;
	for (uint32_t slot = 0; slot < config->capacity; slot++)
		tandem_marks_(channel, side)[slot] = start;
}

/* Makes a channel in tandem_channel_size() bytes of fine-grained memory, aligned to TANDEM_CHANNEL_ALIGNMENT. It has no
 * signal, so that a waiting host backs off. Returns NULL if the memory or the configuration is not valid. */
TANDEM_FUNCTION_ tandem_channel *tandem_channel_init(void *memory, const tandem_channel_config *config)
{
	if (!memory || (uintptr_t)memory % TANDEM_CHANNEL_ALIGNMENT || !tandem_channel_size(config))
		return NULL;
	tandem_channel *channel = (tandem_channel *)memset(memory, 0, sizeof(tandem_channel));
	channel->control.version = TANDEM_CHANNEL_VERSION;
	channel->element_size = config->element_size;
	channel->capacity = config->capacity;
	channel->slots_offset = sizeof(tandem_channel);
	channel->senders_left = config->senders ? config->senders : 1;
	tandem_init_side_(channel, config, TANDEM_SENDERS_);
	tandem_init_side_(channel, config, TANDEM_RECEIVERS_);
	return channel;
}

/* The same for a flag, which starts at 0. */
TANDEM_FUNCTION_ tandem_flag *tandem_flag_init(void *memory)
{
	if (!memory || (uintptr_t)memory % TANDEM_CHANNEL_ALIGNMENT)
		return NULL;
	tandem_flag *flag = (tandem_flag *)memset(memory, 0, sizeof(tandem_flag));
	flag->control.version = TANDEM_CHANNEL_VERSION;
	return flag;
}

#ifdef CL_VERSION_2_0

TANDEM_FUNCTION_ cl_platform_id tandem_platform_of_(cl_context context)
{
	cl_platform_id platform = NULL;
	size_t bytes = 0;
	clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &bytes);
	cl_device_id *devices = bytes ? (cl_device_id *)malloc(bytes) : NULL;
	if (devices && clGetContextInfo(context, CL_CONTEXT_DEVICES, bytes, devices, NULL) == CL_SUCCESS)
		clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL);
	free(devices);
	return platform;
}

/* False if the driver has no such function. ISO C has no cast from an object pointer to a function pointer. */
TANDEM_FUNCTION_ bool tandem_look_up_(cl_platform_id platform, const char *name, void *function_pointer)
{
	void *address = clGetExtensionFunctionAddressForPlatform(platform, name);
	memcpy(function_pointer, &address, sizeof(address));
	return address != NULL;
}

/* Where there is no signal to be had, the host backs off instead. */
TANDEM_FUNCTION_ void tandem_add_signal_(tandem_control_ *control, tandem_owner_ *owner)
{
	cl_platform_id platform = tandem_platform_of_(owner->context);
	clCreateSignalTANDEM_fn create;
	if (platform && tandem_look_up_(platform, "clCreateSignalTANDEM", &create) &&
	    tandem_look_up_(platform, "clAddSignalTANDEM", &owner->add) &&
	    tandem_look_up_(platform, "clWaitSignalTANDEM", &owner->wait) &&
	    tandem_look_up_(platform, "clReleaseSignalTANDEM", &owner->release)) {
		cl_ulong handle = 0;
		owner->signal = create(owner->context, 0, &handle, NULL);
		control->signal = owner->signal ? handle : 0;
	}
}

TANDEM_FUNCTION_ void *tandem_allocate_(cl_context context, size_t bytes)
{
	cl_svm_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
	return bytes ? clSVMAlloc(context, flags, bytes, TANDEM_CHANNEL_ALIGNMENT) : NULL;
}

/* Frees the allocation, which starts with `control`, if it fails. */
TANDEM_FUNCTION_ bool tandem_adopt_(tandem_control_ *control, cl_context context)
{
	tandem_owner_ *owner = (tandem_owner_ *)calloc(1, sizeof(*owner));
	if (!owner) {
		clSVMFree(context, control);
		return false;
	}
	clRetainContext(context);
	owner->context = context;
	control->owner = (uintptr_t)owner;
	tandem_add_signal_(control, owner);
	return true;
}

TANDEM_FUNCTION_ void tandem_destroy_(tandem_control_ *control)
{
	tandem_owner_ *owner = tandem_owner_of_(control);
	if (!owner)
		return;
	if (owner->signal)
		owner->release(owner->signal);
	clSVMFree(owner->context, control);
	clReleaseContext(owner->context);
	free(owner);
}

/* Makes a channel for the kernels of `context`, which get it through clSetKernelArgSVMPointer(). Returns NULL if the
 * configuration is not valid, or there is no fine-grained memory with atomics for it. */
TANDEM_FUNCTION_ tandem_channel *tandem_channel_create(cl_context context, const tandem_channel_config *config)
{
	tandem_channel *channel = tandem_channel_init(tandem_allocate_(context, tandem_channel_size(config)), config);
	return channel && tandem_adopt_(&channel->control, context) ? channel : NULL;
}

TANDEM_FUNCTION_ tandem_flag *tandem_flag_create(cl_context context)
{
	tandem_flag *flag = tandem_flag_init(tandem_allocate_(context, sizeof(tandem_flag)));
	return flag && tandem_adopt_(&flag->control, context) ? flag : NULL;
}

/* Only once every kernel and thread is done with it. NULL is allowed. */
TANDEM_FUNCTION_ void tandem_channel_destroy(tandem_channel *channel)
{
	if (channel)
		tandem_destroy_(&channel->control);
}

TANDEM_FUNCTION_ void tandem_flag_destroy(tandem_flag *flag)
{
	if (flag)
		tandem_destroy_(&flag->control);
}

#endif

#endif
