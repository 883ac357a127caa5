/* Programs from SPIR-V. */
#include "clshim/program/program.h"
#include "compiler/shared/spirv.h"

/* What is wrong beyond its first word shows in the build, which has a log for the reason. */
static cl_int create_from_il(cl_context context, const void *il, size_t length, cl_program *out)
{
	TRY(check_context(context));
	if (!il || !length)
		return refuse(CL_INVALID_VALUE, "il is empty");
	if (!is_spirv((struct blob){ (void *)il, length }))
		return refuse(CL_INVALID_VALUE, "il does not start with the magic number of SPIR-V");
	TRY(program_create(context, PROGRAM_FROM_IL, context->device_count, context->devices, out));
	TRY(copy_blob(il, length, &(*out)->il));
	TRY(copy_blob(il, length, &(*out)->specialized));
	spirv_to_host_order((*out)->specialized);
	return CL_SUCCESS;
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *errcode_ret)
{
	ENTER();
	cl_program program = NULL;
	cl_int error = create_from_il(context, il, length, &program);
	return object_publish(program, error, errcode_ret);
}

static cl_int specialize(struct blob module, cl_uint id, size_t size, const void *value)
{
	struct spirv_constant constant;
	if (!spirv_describe_constant(module, id, &constant))
		return refuse(CL_INVALID_SPEC_ID, "the module has no specialisation constant with the id %u", id);
	if (!value)
		return refuse(CL_INVALID_VALUE, "spec_value is NULL");
	if (size != constant.bytes)
		return refuse(CL_INVALID_VALUE, "spec_size is %zu, and the constant's size is %zu", size,
		              constant.bytes);
	spirv_set_constant(module, id, value);
	return CL_SUCCESS;
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint spec_id, size_t spec_size, const void *spec_value)
{
	ENTER();
	TRY(check_program(program));
	if (program->origin != PROGRAM_FROM_IL)
		return refuse(CL_INVALID_PROGRAM, "the program %p was not made from SPIR-V", (void *)program);
	pthread_mutex_lock(&program->lock);
	cl_int error = specialize(program->specialized, spec_id, spec_size, spec_value);
	pthread_mutex_unlock(&program->lock);
	return error;
}

cl_int program_copy_specialized(cl_program program, struct blob *out)
{
	pthread_mutex_lock(&program->lock);
	cl_int error = copy_blob(program->specialized.data, program->specialized.size, out);
	pthread_mutex_unlock(&program->lock);
	return error;
}
