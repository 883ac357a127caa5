/* Making kernels and setting their arguments. */
#include "clshim/program/kernel.h"

#include "clshim/images/image.h"
#include "clshim/images/sampler.h"

static void finalize_kernel(struct object *object)
{
	cl_kernel kernel = (cl_kernel)object;
	pthread_mutex_lock(&kernel->program->lock);
	kernel->program->kernel_count--;
	pthread_mutex_unlock(&kernel->program->lock);
	free(kernel->arguments);
	free(kernel->values);
	object_drop(kernel->program);
}

static struct object_class kernel_class = OBJECT_CLASS(struct _cl_kernel, "kernel", CL_INVALID_KERNEL, finalize_kernel);

cl_int check_kernel(cl_kernel kernel)
{
	return object_check(&kernel_class, kernel);
}

static bool same_signature(const struct kernel_code *a, const struct kernel_code *b)
{
	if (a->explicit_count != b->explicit_count)
		return false;
	for (uint32_t i = 0; i < a->explicit_count; i++) {
		const tandem_kernel_arg_t *left = &a->info->args[i], *right = &b->info->args[i];
		/* A local pointer has 32 bits on the GPU. */
		bool same_size = left->size == right->size || left->kind == TANDEM_ARG_DYNAMIC_SHARED_POINTER;
		if (left->kind != right->kind || !same_size)
			return false;
	}
	return true;
}

/* The caller holds the program's lock. */
static cl_int find_code(cl_kernel kernel, const char *name)
{
	const struct module *any_module;
	TRY(program_any_module(kernel->program, &any_module));
	const struct kernel_code *first = NULL;
	bool differs = false;
	for (size_t i = 0; i < MAX_DEVICES; i++) {
		const struct module *module = build_executable(&kernel->program->builds[i]);
		if (!module)
			continue;
		const struct kernel_code *code = kernel->code[i] = module_find_kernel(module, name);
		if (!first)
			first = code;
		differs |= !code || !same_signature(first, code);
	}
	if (!first)
		return refuse(CL_INVALID_KERNEL_NAME, "the program has no kernel named '%s'", name);
	if (differs)
		return refuse(CL_INVALID_KERNEL_DEFINITION, "%s is not the same kernel on every device", name);
	kernel->info = first->info;
	kernel->argument_count = first->explicit_count;
	return CL_SUCCESS;
}

static cl_int allocate_arguments(cl_kernel kernel)
{
	if (!(kernel->arguments = calloc(kernel->argument_count + 1, sizeof(*kernel->arguments))))
		return out_of_host_memory();
	for (cl_uint i = 0; i < kernel->argument_count; i++) {
		kernel->arguments[i].value_offset = kernel->values_bytes;
		kernel->values_bytes += kernel->info->args[i].size;
	}
	kernel->values = calloc(kernel->values_bytes + 1, 1);
	return kernel->values ? CL_SUCCESS : out_of_host_memory();
}

static cl_int create_kernel(cl_program program, const char *name, cl_kernel *out)
{
	TRY(check_program(program));
	if (!name)
		return refuse(CL_INVALID_VALUE, "kernel_name is NULL");
	cl_kernel kernel = *out = object_create(&kernel_class);
	if (!kernel)
		return out_of_host_memory();
	kernel->program = object_hold(program);
	pthread_mutex_lock(&program->lock);
	program->kernel_count++;
	cl_int error = find_code(kernel, name);
	pthread_mutex_unlock(&program->lock);
	return error == CL_SUCCESS ? allocate_arguments(kernel) : error;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
	ENTER();
	cl_kernel kernel = NULL;
	cl_int error = create_kernel(program, kernel_name, &kernel);
	return object_publish(kernel, error, errcode_ret);
}

/* Leaves out the kernels that differ between devices. With `kernels` NULL it only counts. */
static cl_int create_each_kernel(cl_program program, const struct module *module, cl_uint capacity, cl_kernel *kernels,
                                 cl_uint *count)
{
	for (size_t i = 0; i < module->kernel_count; i++) {
		cl_kernel kernel = NULL;
		cl_int error = create_kernel(program, module->kernels[i].info->name, &kernel);
		if (error == CL_SUCCESS && kernels && *count == capacity)
			error = refuse(CL_INVALID_VALUE, "num_kernels is %u, but the program has more", capacity);
		if (error == CL_SUCCESS && kernels)
			kernels[*count] = object_publish(kernel, error, NULL);
		else
			object_drop(kernel);
		if (error == CL_SUCCESS)
			++*count;
		else if (error != CL_INVALID_KERNEL_DEFINITION)
			return error;
	}
	return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels, cl_uint *num_kernels_ret)
{
	ENTER();
	TRY(check_program(program));
	const struct module *found = NULL;
	pthread_mutex_lock(&program->lock);
	cl_int error = program_any_module(program, &found);
	struct module *module = object_hold((void *)found);
	pthread_mutex_unlock(&program->lock);
	TRY(error);

	cl_uint count = 0;
	error = create_each_kernel(program, module, num_kernels, kernels, &count);
	object_drop(module);
	while (error != CL_SUCCESS && kernels && count)
		object_release(&kernel_class, kernels[--count]);
	if (error == CL_SUCCESS && num_kernels_ret)
		*num_kernels_ret = count;
	return error;
}

static cl_int clone_kernel(cl_kernel source, cl_kernel *out)
{
	TRY(check_kernel(source));
	TRY(create_kernel(source->program, kernel_name(source), out));
	memcpy((*out)->arguments, source->arguments, source->argument_count * sizeof(*source->arguments));
	memcpy((*out)->values, source->values, source->values_bytes);
	(*out)->needs_system_sharing = source->needs_system_sharing;
	return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
	ENTER();
	cl_kernel kernel = NULL;
	cl_int error = clone_kernel(source_kernel, &kernel);
	return object_publish(kernel, error, errcode_ret);
}

cl_int clRetainKernel(cl_kernel kernel)
{
	ENTER();
	return object_retain(&kernel_class, kernel);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
	ENTER();
	return object_release(&kernel_class, kernel);
}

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
	argument->mem_generation = atomic_load_explicit(&mem->object.generation, memory_order_relaxed);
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

static cl_int set_image(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_mem image;
	TRY(check_value_given(kernel, index, value));
	TRY(read_handle(kernel, index, size, value, (void **)&image));
	TRY(check_image_argument(image, &kernel->info->args[index]));
	return set_mem(kernel, index, image, image->type);
}

static cl_int set_sampler(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_sampler sampler;
	uint64_t bits;
	TRY(check_value_given(kernel, index, value));
	TRY(read_handle(kernel, index, size, value, (void **)&sampler));
	TRY(sampler_argument(kernel->program->context, sampler, &bits));
	return set_value(kernel, index, sizeof(bits), &bits);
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
		return refuse(CL_INVALID_DEVICE_QUEUE, "device-side queues are not supported");
	}
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint arg_index, const void *arg_value)
{
	ENTER();
	TRY(check_argument_index(kernel, arg_index));
	if (kernel->info->args[arg_index].kind != TANDEM_ARG_GLOBAL_BUFFER)
		return refuse(CL_INVALID_ARG_VALUE, "argument %u of %s is not a global or constant pointer", arg_index,
		              kernel_name(kernel));
	return set_value(kernel, arg_index, sizeof(arg_value), (const void *)&arg_value);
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

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info param_name, size_t param_value_size,
                           const void *param_value)
{
	ENTER();
	TRY(check_kernel(kernel));
	if (!param_value)
		return refuse(CL_INVALID_VALUE, "param_value is NULL");
	switch (param_name) {
	case CL_KERNEL_EXEC_INFO_SVM_PTRS: /* every allocation is always within each device's reach */
		if (param_value_size % sizeof(void *))
			return refuse(CL_INVALID_VALUE, "param_value_size is %zu, not that of some pointers",
			              param_value_size);
		return CL_SUCCESS;
	case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
		return set_system_sharing(kernel, param_value_size, param_value);
	default:
		return info_unknown(param_name);
	}
}
