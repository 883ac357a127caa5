/* What a kernel tells about itself and its arguments. */
#include <stdio.h>

#include "clshim/program/kernel.h"

#define ATTRIBUTES_BYTES 256

static void print_size_attribute(FILE *text, const char *name, const uint32_t size[DIMENSIONS])
{
	if (size[0])
		fprintf(text, " %s(%u,%u,%u)", name, size[0], size[1], size[2]);
}

static cl_int info_attributes(cl_kernel kernel, struct info_out out)
{
	if (kernel->program->origin == PROGRAM_FROM_BINARY)
		return info_text(out, "");
	char attributes[ATTRIBUTES_BYTES] = { 0 };
	FILE *text = fmemopen(attributes, sizeof(attributes), "w");
	if (!text)
		return out_of_host_memory();
	if (kernel->info->vec_type_hint)
		fprintf(text, " vec_type_hint(%s)", kernel->info->vec_type_hint);
	print_size_attribute(text, "work_group_size_hint", kernel->info->group_size_hint);
	print_size_attribute(text, "reqd_work_group_size", kernel->info->required_group_size);
	fclose(text);
	return info_text(out, WITHOUT_LEADING_SPACE(attributes));
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_kernel(kernel));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_KERNEL_FUNCTION_NAME:
		return info_text(out, kernel_name(kernel));
	case CL_KERNEL_NUM_ARGS:
		return info_value(out, cl_uint, kernel->argument_count);
	case CL_KERNEL_REFERENCE_COUNT:
		return info_value(out, cl_uint, object_reference_count(kernel));
	case CL_KERNEL_CONTEXT:
		return info_value(out, cl_context, kernel->program->context);
	case CL_KERNEL_PROGRAM:
		return info_value(out, cl_program, kernel->program);
	case CL_KERNEL_ATTRIBUTES:
		return info_attributes(kernel, out);
	default:
		return info_unknown(param_name);
	}
}

static bool text_is(const char *text, const char *wanted)
{
	return text && !strcmp(text, wanted);
}

static cl_kernel_arg_address_qualifier address_qualifier(const tandem_kernel_arg_t *argument)
{
	switch (argument->kind) {
	case TANDEM_ARG_GLOBAL_BUFFER:
		return text_is(argument->address_space, "constant") ? CL_KERNEL_ARG_ADDRESS_CONSTANT
		                                                    : CL_KERNEL_ARG_ADDRESS_GLOBAL;
	case TANDEM_ARG_IMAGE:
	case TANDEM_ARG_PIPE:
		return CL_KERNEL_ARG_ADDRESS_GLOBAL;
	case TANDEM_ARG_DYNAMIC_SHARED_POINTER:
		return CL_KERNEL_ARG_ADDRESS_LOCAL;
	default:
		return CL_KERNEL_ARG_ADDRESS_PRIVATE;
	}
}

cl_kernel_arg_access_qualifier access_qualifier(const tandem_kernel_arg_t *argument)
{
	if (argument->kind != TANDEM_ARG_IMAGE && argument->kind != TANDEM_ARG_PIPE)
		return CL_KERNEL_ARG_ACCESS_NONE;
	if (text_is(argument->access, "write_only"))
		return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
	return text_is(argument->access, "read_write") ? CL_KERNEL_ARG_ACCESS_READ_WRITE
	                                               : CL_KERNEL_ARG_ACCESS_READ_ONLY;
}

static cl_kernel_arg_type_qualifier type_qualifier(const tandem_kernel_arg_t *argument)
{
	return (argument->is_const ? CL_KERNEL_ARG_TYPE_CONST : 0) |
	       (argument->is_restrict ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
	       (argument->is_volatile ? CL_KERNEL_ARG_TYPE_VOLATILE : 0) |
	       (argument->is_pipe ? CL_KERNEL_ARG_TYPE_PIPE : 0);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_argument_index(kernel, arg_indx));
	const tandem_kernel_arg_t *argument = &kernel->info->args[arg_indx];
	if (!kernel->program->has_argument_info || !argument->name || !argument->type_name)
		return refuse(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info");
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
		return info_value(out, cl_kernel_arg_address_qualifier, address_qualifier(argument));
	case CL_KERNEL_ARG_ACCESS_QUALIFIER:
		return info_value(out, cl_kernel_arg_access_qualifier, access_qualifier(argument));
	case CL_KERNEL_ARG_TYPE_QUALIFIER:
		return info_value(out, cl_kernel_arg_type_qualifier, type_qualifier(argument));
	case CL_KERNEL_ARG_TYPE_NAME:
		return info_text(out, argument->type_name);
	case CL_KERNEL_ARG_NAME:
		return info_text(out, argument->name);
	default:
		return info_unknown(param_name);
	}
}

static cl_ulong local_memory_bytes(cl_kernel kernel, const struct kernel_code *code)
{
	uint64_t bytes = code->group_segment_bytes;
	for (cl_uint i = 0; i < kernel->argument_count; i++)
		if (kernel->arguments[i].local_bytes)
			group_segment_append(&bytes, &code->info->args[i], kernel->arguments[i].local_bytes);
	return bytes;
}

cl_int kernel_code_to_ask(cl_kernel kernel, cl_device_id *device, const struct kernel_code **code)
{
	TRY(check_kernel(kernel));
	cl_program program = kernel->program;
	if (!*device && program->device_count > 1)
		return refuse(CL_INVALID_DEVICE, "device is NULL, but the kernel has several");
	if (!*device)
		*device = program->devices[0];
	TRY(check_device_among(*device, program->devices, program->device_count));
	*code = kernel->code[(*device)->index];
	return *code ? CL_SUCCESS
	             : refuse(CL_INVALID_DEVICE, "%s was not built for %s", kernel_name(kernel), (*device)->name);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	ENTER();
	const struct kernel_code *code;
	TRY(kernel_code_to_ask(kernel, &device, &code));
	const tandem_kernel_info_t *info = code->info;
	size_t required[DIMENSIONS] = { info->required_group_size[0], info->required_group_size[1],
		                        info->required_group_size[2] };
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_KERNEL_WORK_GROUP_SIZE:
		return info_value(out, size_t, info->max_group_size);
	case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
		return info_bytes(out, required, sizeof(required));
	case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return info_value(out, size_t,
		                  device->type == CL_DEVICE_TYPE_GPU ? info->wavefront_size
		                                                     : device->group_size_multiple);
	case CL_KERNEL_LOCAL_MEM_SIZE:
		return info_value(out, cl_ulong, local_memory_bytes(kernel, code));
	case CL_KERNEL_PRIVATE_MEM_SIZE:
		return info_value(out, cl_ulong, (cl_ulong)code->private_segment_bytes + info->stack_bytes);
	case CL_KERNEL_GLOBAL_WORK_SIZE:
		return refuse(CL_INVALID_VALUE, "CL_KERNEL_GLOBAL_WORK_SIZE is only for built-in kernels");
	default:
		return info_unknown(param_name);
	}
}
