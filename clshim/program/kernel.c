/* Making kernels. */
#include "clshim/program/kernel.h"

static void finalize_kernel(struct object *object)
{
	cl_kernel kernel = (cl_kernel)object;
	pthread_mutex_lock(&kernel->program->lock);
	kernel->program->kernel_count--;
	pthread_mutex_unlock(&kernel->program->lock);
	free(kernel->arguments);
	free(kernel->values);
	free(kernel->indirect_pointers);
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
	return kernel_set_indirect_pointers(*out, source->indirect_pointers, source->indirect_bytes);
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
