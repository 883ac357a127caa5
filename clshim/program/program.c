/* Making programs. */
#include "clshim/program/program.h"

void build_clear(struct build *build)
{
	free(build->options);
	free(build->log);
	free(build->binary.data);
	object_drop(build->module);
	*build = (struct build){ .status = CL_BUILD_NONE };
}

static void finalize_program(struct object *object)
{
	cl_program program = (cl_program)object;
	for (size_t i = 0; i < MAX_DEVICES; i++)
		build_clear(&program->builds[i]);
	free(program->source.data);
	free(program->il.data);
	free(program->specialized.data);
	pthread_mutex_destroy(&program->lock);
	object_drop(program->context);
}

static struct object_class program_class =
        OBJECT_CLASS(struct _cl_program, "program", CL_INVALID_PROGRAM, finalize_program);

cl_int check_program(cl_program program)
{
	return object_check(&program_class, program);
}

cl_int check_device_list(cl_uint count, const cl_device_id *list, cl_uint allowed_count, const cl_device_id *allowed)
{
	if (!count != !list)
		return refuse(CL_INVALID_VALUE, "num_devices is %u, but device_list is %p", count, (void *)list);
	for (cl_uint i = 0; i < count; i++)
		TRY(check_device_among(list[i], allowed, allowed_count));
	return CL_SUCCESS;
}

cl_int program_create(cl_context context, enum program_origin origin, cl_uint device_count, const cl_device_id *devices,
                      cl_program *out)
{
	cl_program program = *out = object_create(&program_class);
	if (!program)
		return out_of_host_memory();
	program->context = object_hold(context);
	program->origin = origin;
	pthread_mutex_init(&program->lock, NULL);
	for (cl_uint i = 0; i < device_count; i++) {
		struct build *build = &program->builds[devices[i]->index];
		if (build->status == CL_BUILD_NONE) /* listed before */
			continue;
		build->status = CL_BUILD_NONE;
		program->devices[program->device_count++] = devices[i];
	}
	return CL_SUCCESS;
}

cl_int copy_blob(const void *data, size_t size, struct blob *out)
{
	char *copy = malloc(size + 1);
	if (!copy)
		return out_of_host_memory();
	memcpy(copy, data, size);
	copy[size] = '\0';
	*out = (struct blob){ copy, size };
	return CL_SUCCESS;
}

/* Programs often count the closing NUL in. If more text follows a NUL, as in UTF-16, the compiler gets all of it. */
static size_t string_length(const char **strings, const size_t *lengths, cl_uint i)
{
	if (!lengths || !lengths[i])
		return strlen(strings[i]);
	size_t length = strnlen(strings[i], lengths[i]);
	for (size_t at = length; at < lengths[i]; at++)
		if (strings[i][at])
			return lengths[i];
	return length;
}

static cl_int create_from_source(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                 cl_program *out)
{
	TRY(check_context(context));
	if (!count || !strings)
		return refuse(CL_INVALID_VALUE, "strings is empty");
	size_t size = 0;
	for (cl_uint i = 0; i < count; i++) {
		if (!strings[i])
			return refuse(CL_INVALID_VALUE, "strings[%u] is NULL", i);
		size += string_length(strings, lengths, i);
	}
	TRY(program_create(context, PROGRAM_FROM_SOURCE, context->device_count, context->devices, out));
	char *end = calloc(size + 1, 1);
	if (!end)
		return out_of_host_memory();
	(*out)->source = (struct blob){ end, size };
	for (cl_uint i = 0; i < count; i++)
		end = mempcpy(end, strings[i], string_length(strings, lengths, i));
	return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode_ret)
{
	ENTER();
	cl_program program = NULL;
	cl_int error = create_from_source(context, count, strings, lengths, &program);
	return object_publish(program, error, errcode_ret);
}

/* A code object is loaded at once, since only the loader can tell whether it is whole and for this device. */
static cl_int take_binary(struct build *build, cl_device_id device, const unsigned char *data, size_t size)
{
	if (!data || !size)
		return refuse(CL_INVALID_VALUE, "the binary for %s is empty", device->name);
	build_clear(build);
	TRY(copy_blob(data, size, &build->binary));
	build->kind = binary_kind_for_target(build->binary, device->target);
	if (build->kind == BINARY_INVALID && blob_starts_with(build->binary, OBJECT_MAGIC))
		return refuse(CL_INVALID_BINARY, "the binary for %s %s", device->name,
		              object_problem(build->binary, device->target));
	const char *why = "it is damaged, or for another device";
	if (build->kind == BINARY_CODE_OBJECT)
		build->module = module_load(device, build->binary, &why);
	if (build->kind == BINARY_INVALID || (build->kind == BINARY_CODE_OBJECT && !build->module))
		return refuse(CL_INVALID_BINARY, "the binary for %s does not load: %s", device->name, why);
	return CL_SUCCESS;
}

static cl_int create_from_binaries(cl_context context, cl_uint count, const cl_device_id *devices,
                                   const size_t *lengths, const unsigned char **binaries, cl_int *statuses,
                                   cl_program *out)
{
	TRY(check_context(context));
	if (!count || !lengths || !binaries)
		return refuse(CL_INVALID_VALUE, "device_list, lengths or binaries is empty");
	TRY(check_device_list(count, devices, context->device_count, context->devices));
	TRY(program_create(context, PROGRAM_FROM_BINARY, count, devices, out));
	cl_int error = CL_SUCCESS;
	for (cl_uint i = 0; i < count; i++) {
		cl_int status = take_binary(&(*out)->builds[devices[i]->index], devices[i], binaries[i], lengths[i]);
		if (statuses)
			statuses[i] = status;
		if (error == CL_SUCCESS)
			error = status;
	}
	return error;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
	ENTER();
	cl_program program = NULL;
	cl_int error =
	        create_from_binaries(context, num_devices, device_list, lengths, binaries, binary_status, &program);
	return object_publish(program, error, errcode_ret);
}

cl_int clRetainProgram(cl_program program)
{
	ENTER();
	return object_retain(&program_class, program);
}

cl_int clReleaseProgram(cl_program program)
{
	ENTER();
	return object_release(&program_class, program);
}

cl_int program_any_module(cl_program program, const struct module **out)
{
	for (size_t i = 0; i < MAX_DEVICES; i++)
		if ((*out = build_executable(&program->builds[i])))
			return CL_SUCCESS;
	return refuse(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built into an executable");
}
