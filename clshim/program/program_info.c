/* What a program tells about itself and its builds. */
#include "clshim/program/program.h"

static cl_int info_binary_sizes(cl_program program, struct info_out out)
{
	size_t sizes[MAX_DEVICES];
	for (cl_uint i = 0; i < program->device_count; i++)
		sizes[i] = program->builds[program->devices[i]->index].binary.size;
	return info_bytes(out, sizes, program->device_count * sizeof(sizes[0]));
}

static cl_int info_binaries(cl_program program, struct info_out out)
{
	void **destinations = (void **)out.value;
	TRY(info_reserve(out, program->device_count * sizeof(*destinations)));
	for (cl_uint i = 0; destinations && i < program->device_count; i++) {
		struct blob binary = program->builds[program->devices[i]->index].binary;
		if (destinations[i] && binary.size)
			memcpy(destinations[i], binary.data, binary.size);
	}
	return CL_SUCCESS;
}

static cl_int info_kernel_names(const struct module *module, struct info_out out)
{
	size_t size = 0;
	for (size_t i = 0; i < module->kernel_count; i++)
		size += strlen(module->kernels[i].info->name) + 1;
	if (!size)
		return info_text(out, "");
	TRY(info_reserve(out, size));
	char *end = out.value;
	for (size_t i = 0; end && i < module->kernel_count; i++)
		end = stpcpy(i ? stpcpy(end, ";") : end, module->kernels[i].info->name);
	return CL_SUCCESS;
}

static cl_int program_info(cl_program program, cl_program_info param_name, struct info_out out)
{
	const struct module *module;
	switch (param_name) {
	case CL_PROGRAM_REFERENCE_COUNT:
		return info_value(out, cl_uint, object_reference_count(program));
	case CL_PROGRAM_CONTEXT:
		return info_value(out, cl_context, program->context);
	case CL_PROGRAM_NUM_DEVICES:
		return info_value(out, cl_uint, program->device_count);
	case CL_PROGRAM_DEVICES:
		return info_bytes(out, (void *)program->devices, program->device_count * sizeof(cl_device_id));
	case CL_PROGRAM_SOURCE:
		return info_bytes(out, program->source.data ? program->source.data : "", program->source.size + 1);
	case CL_PROGRAM_IL:
		return info_bytes(out, program->il.data, program->il.size);
	case CL_PROGRAM_BINARY_SIZES:
		return info_binary_sizes(program, out);
	case CL_PROGRAM_BINARIES:
		return info_binaries(program, out);
	case CL_PROGRAM_NUM_KERNELS:
		TRY(program_any_module(program, &module));
		return info_value(out, size_t, module->kernel_count);
	case CL_PROGRAM_KERNEL_NAMES:
		TRY(program_any_module(program, &module));
		return info_kernel_names(module, out);
	case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
	case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		return info_value(out, cl_bool, CL_FALSE);
	default:
		return info_unknown(param_name);
	}
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_program(program));
	pthread_mutex_lock(&program->lock);
	cl_int error = program_info(program, param_name,
	                            (struct info_out){ param_value_size, param_value, param_value_size_ret });
	pthread_mutex_unlock(&program->lock);
	return error;
}

static cl_int build_info(const struct build *build, cl_program_build_info param_name, struct info_out out)
{
	static const cl_program_binary_type binary_types[] = {
		[BINARY_INVALID] = CL_PROGRAM_BINARY_TYPE_NONE,
		[BINARY_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
		[BINARY_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
		[BINARY_CODE_OBJECT] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
	};
	switch (param_name) {
	case CL_PROGRAM_BUILD_STATUS:
		return info_value(out, cl_build_status, build->status);
	case CL_PROGRAM_BUILD_OPTIONS:
		return info_text(out, build->options);
	case CL_PROGRAM_BUILD_LOG:
		return info_text(out, build->log);
	case CL_PROGRAM_BINARY_TYPE:
		return info_value(out, cl_program_binary_type, binary_types[build->kind]);
	case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return info_value(out, size_t, build->module ? build->module->variable_bytes : 0);
	default:
		return info_unknown(param_name);
	}
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_program(program));
	TRY(check_device_among(device, program->devices, program->device_count));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	pthread_mutex_lock(&program->lock);
	cl_int error = build_info(&program->builds[device->index], param_name, out);
	pthread_mutex_unlock(&program->lock);
	return error;
}
