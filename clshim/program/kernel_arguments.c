/* Setting what a kernel's launches get. */
#include "clshim/channels/kept.h"
#include "clshim/commands/queue.h"
#include "clshim/images/image.h"
#include "clshim/images/sampler.h"
#include "clshim/program/kernel.h"

cl_int check_argument_index(cl_kernel kernel, cl_uint index)
{
	TRY(check_kernel(kernel));
	if (index >= kernel->argument_count)
		return refuse(CL_INVALID_ARG_INDEX, "arg_index is %u, but %s has %u arguments", index,
		              kernel_name(kernel), kernel->argument_count);
	return CL_SUCCESS;
}

static cl_int check_argument_size(cl_kernel kernel, cl_uint index, size_t size, size_t expected)
{
	if (size != expected)
		return refuse(CL_INVALID_ARG_SIZE, "arg_size is %zu, but argument %u of %s takes %zu bytes", size,
		              index, kernel_name(kernel), expected);
	return CL_SUCCESS;
}

static cl_int check_value_given(cl_kernel kernel, cl_uint index, const void *value)
{
	if (!value)
		return refuse(CL_INVALID_ARG_VALUE, "arg_value is NULL for argument %u of %s", index,
		              kernel_name(kernel));
	return CL_SUCCESS;
}

static cl_int set_value(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	TRY(check_value_given(kernel, index, value));
	TRY(check_argument_size(kernel, index, size, kernel->info->args[index].size));
	struct argument *argument = &kernel->arguments[index];
	memcpy(kernel->values + argument->value_offset, value, size);
	argument->mem = NULL;
	argument->lease = NULL;
	argument->is_set = true;
	return CL_SUCCESS;
}

static cl_int set_local(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	if (value)
		return refuse(CL_INVALID_ARG_VALUE, "argument %u of %s is local memory, so arg_value must be NULL",
		              index, kernel_name(kernel));
	if (!size)
		return refuse(CL_INVALID_ARG_SIZE, "arg_size is 0 for the local argument %u of %s", index,
		              kernel_name(kernel));
	kernel->arguments[index].local_bytes = size;
	kernel->arguments[index].is_set = true;
	return CL_SUCCESS;
}

static cl_int set_mem(cl_kernel kernel, cl_uint index, cl_mem mem, cl_mem_object_type type)
{
	TRY(check_mem(mem));
	if (mem->type != type || mem->context != kernel->program->context)
		return refuse(CL_INVALID_MEM_OBJECT, "the object for argument %u of %s is of another kind or context",
		              index, kernel_name(kernel));
	struct argument *argument = &kernel->arguments[index];
	argument->mem = mem;
	argument->generation = atomic_load_explicit(&mem->object.generation, memory_order_relaxed);
	argument->is_set = true;
	return CL_SUCCESS;
}

/* The application's pointer need not be aligned. */
static cl_int read_handle(cl_kernel kernel, cl_uint index, size_t size, const void *value, void **handle)
{
	TRY(check_argument_size(kernel, index, size, sizeof(*handle)));
	*handle = NULL;
	if (value)
		memcpy((void *)handle, value, sizeof(*handle));
	return CL_SUCCESS;
}

/* A parameter whose type is a typedef takes any image. That is safe, since all have the same descriptor. */
static cl_int check_image_fits(cl_mem image, const tandem_kernel_arg_t *parameter)
{
	const struct image_kind *wanted = image_kind_named(parameter->type_name), *given = image_of(image)->kind;
	if (wanted && wanted != given)
		return refuse(CL_INVALID_MEM_OBJECT, "the parameter is an %s, but the image is an %s",
		              parameter->type_name, given->type_name);
	cl_kernel_arg_access_qualifier access = access_qualifier(parameter);
	if (image->flags & CL_MEM_WRITE_ONLY && access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY)
		return refuse(CL_INVALID_ARG_VALUE, "the image's flags do not let a kernel read it");
	if (image->flags & CL_MEM_READ_ONLY && access != CL_KERNEL_ARG_ACCESS_READ_ONLY)
		return refuse(CL_INVALID_ARG_VALUE, "the image's flags do not let a kernel write it");
	return CL_SUCCESS;
}

static cl_int set_image(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_mem image;
	TRY(check_value_given(kernel, index, value));
	TRY(read_handle(kernel, index, size, value, (void **)&image));
	TRY(check_image(image));
	TRY(check_image_fits(image, &kernel->info->args[index]));
	return set_mem(kernel, index, image, image->type);
}

static cl_int set_sampler(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_sampler sampler;
	uint64_t bits;
	TRY(read_handle(kernel, index, size, value, (void **)&sampler));
	TRY(sampler_argument(kernel->program->context, sampler, &bits));
	return set_value(kernel, index, sizeof(bits), &bits);
}

static cl_int set_queue(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_command_queue queue;
	TRY(read_handle(kernel, index, size, value, (void **)&queue));
	if (!is_device_queue(queue) || queue->context != kernel->program->context)
		return refuse(CL_INVALID_DEVICE_QUEUE, "argument %u of %s takes a device queue of its context", index,
		              kernel_name(kernel));
	struct argument *argument = &kernel->arguments[index];
	argument->queue = queue;
	argument->generation = atomic_load_explicit(&queue->object.generation, memory_order_relaxed);
	argument->is_set = true;
	return CL_SUCCESS;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
	ENTER();
	TRY(check_argument_index(kernel, arg_index));
	void *handle;
	switch (kernel->info->args[arg_index].kind) {
	case TANDEM_ARG_BY_VALUE:
		return set_value(kernel, arg_index, arg_size, arg_value);
	case TANDEM_ARG_DYNAMIC_SHARED_POINTER:
		return set_local(kernel, arg_index, arg_size, arg_value);
	case TANDEM_ARG_GLOBAL_BUFFER:
		TRY(read_handle(kernel, arg_index, arg_size, arg_value, &handle));
		if (!handle)
			return set_value(kernel, arg_index, sizeof(handle), (void *)&handle);
		return set_mem(kernel, arg_index, handle, CL_MEM_OBJECT_BUFFER);
	case TANDEM_ARG_PIPE:
		TRY(check_value_given(kernel, arg_index, arg_value));
		TRY(read_handle(kernel, arg_index, arg_size, arg_value, &handle));
		return set_mem(kernel, arg_index, handle, CL_MEM_OBJECT_PIPE);
	case TANDEM_ARG_IMAGE:
		return set_image(kernel, arg_index, arg_size, arg_value);
	case TANDEM_ARG_SAMPLER:
		return set_sampler(kernel, arg_index, arg_size, arg_value);
	default:
		return set_queue(kernel, arg_index, arg_size, arg_value);
	}
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
	ENTER();
	TRY(check_argument_index(kernel, arg_index));
	if (kernel->info->args[arg_index].kind != TANDEM_ARG_GLOBAL_BUFFER)
		return refuse(CL_INVALID_ARG_VALUE, "argument %u of %s is not a global or constant pointer", arg_index,
		              kernel_name(kernel));
	TRY(set_value(kernel, arg_index, sizeof(arg_value), (const void *)&arg_value));
	struct argument *argument = &kernel->arguments[arg_index];
	argument->lease = channel_lease_at(arg_value, &argument->generation);
	return CL_SUCCESS;
}

static cl_int set_system_sharing(cl_kernel kernel, size_t size, const cl_bool *wanted)
{
	if (size != sizeof(*wanted))
		return refuse(CL_INVALID_VALUE, "param_value_size is %zu, not that of a cl_bool", size);
	cl_context context = kernel->program->context;
	bool offered = false;
	for (cl_uint i = 0; i < context->device_count; i++)
		offered |= context->devices[i]->system_sharing;
	if (*wanted && !offered)
		return refuse(CL_INVALID_OPERATION, "no device of the context has fine-grained system SVM");
	kernel->needs_system_sharing = *wanted;
	return CL_SUCCESS;
}

/* Every allocation is always within each device's reach, so they matter only to the channels among them. */
cl_int kernel_set_indirect_pointers(cl_kernel kernel, const void *pointers, size_t bytes)
{
	if (bytes % sizeof(void *))
		return refuse(CL_INVALID_VALUE, "param_value_size is %zu, not that of some pointers", bytes);
	void *copy = bytes ? malloc(bytes) : NULL;
	if (bytes && !copy)
		return out_of_host_memory();
	free(kernel->indirect_pointers);
	kernel->indirect_pointers = bytes ? memcpy(copy, pointers, bytes) : NULL;
	kernel->indirect_bytes = bytes;
	return CL_SUCCESS;
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name, size_t param_value_size,
                           const void *param_value)
{
	ENTER();
	TRY(check_kernel(kernel));
	if (!param_value && param_value_size)
		return refuse(CL_INVALID_VALUE, "param_value is NULL, but param_value_size is %zu", param_value_size);
	switch (param_name) {
	case CL_KERNEL_EXEC_INFO_SVM_PTRS:
		return kernel_set_indirect_pointers(kernel, param_value, param_value_size);
	case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
		return set_system_sharing(kernel, param_value_size, param_value);
	default:
		return info_unknown(param_name);
	}
}
