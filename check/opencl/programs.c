/* Builds get the checker's option, and the application does not see it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/opencl/layer.h"
#include "util/blob.h"

#define SUFFIX " " CHECK_OPTION

typedef void(CL_CALLBACK *program_notify_fn)(cl_program program, void *data);

static cl_device_id device_of(cl_program program)
{
	cl_device_id device = NULL;
	DRIVER(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(device), (void *)&device, NULL));
	return device;
}

static cl_program_binary_type binary_type(cl_program program)
{
	cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
	DRIVER(clGetProgramBuildInfo(program, device_of(program), CL_PROGRAM_BINARY_TYPE, sizeof(type), &type, NULL));
	return type;
}

static char *options_of(cl_program program)
{
	size_t bytes = 0;
	DRIVER(clGetProgramBuildInfo(program, device_of(program), CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &bytes));
	char *options = zeroed(bytes + 1, 1);
	DRIVER(clGetProgramBuildInfo(program, device_of(program), CL_PROGRAM_BUILD_OPTIONS, bytes, options, NULL));
	return options;
}

/* Cuts our option off, and returns whether it was there. */
static bool remove_suffix(char *options)
{
	size_t length = strlen(options);
	if (length < strlen(SUFFIX) || strcmp(options + length - strlen(SUFFIX), SUFFIX) != 0)
		return false;
	options[length - strlen(SUFFIX)] = '\0';
	return true;
}

static bool is_checked(cl_program program)
{
	char *options = options_of(program);
	bool has_option = remove_suffix(options);
	free(options);
	return has_option;
}

bool kernel_is_checked(cl_kernel kernel)
{
	cl_program program = NULL;
	DRIVER(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(program), (void *)&program, NULL));
	return is_checked(program);
}

static char *with_suffix(const char *options)
{
	char *longer;
	return must_exist(asprintf(&longer, "%s" SUFFIX, options ? options : "") < 0 ? NULL : longer);
}

static char *source_of(cl_program program)
{
	size_t bytes = 0;
	DRIVER(clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &bytes));
	if (bytes <= 1)
		return NULL;
	char *source = zeroed(bytes, 1);
	DRIVER(clGetProgramInfo(program, CL_PROGRAM_SOURCE, bytes, source, NULL));
	return source;
}

/* Code with hooks runs only in the checker, so the application must not store it. It gets the program's bitcode, which
 * clCreateProgramWithBinary() takes too, and which can be built with hooks or without. */
struct stored {
	struct table_link link;
	struct blob bitcode;
};

static struct table stored_forms;

static struct blob binary_of(cl_program program)
{
	struct blob binary = { 0 };
	DRIVER(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(binary.size), &binary.size, NULL));
	binary.data = zeroed(binary.size, 1);
	DRIVER(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary.data), (void *)&binary.data, NULL));
	return binary;
}

static struct blob take_binary(cl_program program)
{
	struct blob binary = binary_of(program);
	DRIVER(clReleaseProgram(program));
	return binary;
}

static struct stored *stored_form(cl_program program)
{
	model_lock();
	struct stored *stored = find_handle(&stored_forms, program);
	if (!stored)
		table_insert(&stored_forms, &(stored = NEW(struct stored))->link, (uintptr_t)program);
	model_unlock();
	return stored;
}

/* Each build says it anew, so nothing stays of an earlier program that had the handle. */
static void set_stored_form(cl_program program, struct blob bitcode)
{
	struct stored *stored = stored_form(program);
	free(stored->bitcode.data);
	stored->bitcode = bitcode;
}

static struct blob compile_again(cl_program program)
{
	cl_context context;
	DRIVER(clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(context), (void *)&context, NULL));
	char *source = source_of(program), *options = options_of(program);
	cl_program object = DRIVER(clCreateProgramWithSource(context, 1, (const char **)&source, NULL, NULL));
	DRIVER(clCompileProgram(object, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
	free(source);
	free(options);
	return take_binary(object);
}

static cl_int wrap_clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value, size_t *size)
{
	bool has_hooks = (name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES) && value &&
	                 room >= sizeof(void *) && binary_type(program) == CL_PROGRAM_BINARY_TYPE_EXECUTABLE &&
	                 is_checked(program);
	if (!has_hooks)
		return DRIVER(clGetProgramInfo(program, name, room, value, size));
	struct stored *stored = stored_form(program);
	if (!stored->bitcode.data)
		stored->bitcode = compile_again(program);
	if (name == CL_PROGRAM_BINARY_SIZES)
		*(size_t *)value = stored->bitcode.size;
	else if (*(void **)value)
		memcpy(*(void **)value, stored->bitcode.data, stored->bitcode.size);
	return DRIVER(clGetProgramInfo(program, name, 0, NULL, size));
}

/* The driver calls back before it returns, and so may this. */
static cl_int built(cl_program program, cl_int error, char *options, program_notify_fn notify, void *data)
{
	free(options);
	bool has_run = error == CL_SUCCESS || error == CL_BUILD_PROGRAM_FAILURE ||
	               error == CL_COMPILE_PROGRAM_FAILURE || error == CL_LINK_PROGRAM_FAILURE;
	if (notify && program && has_run)
		notify(program, data);
	return error;
}

static bool is_from_spirv(cl_program program)
{
	size_t bytes = 0;
	DRIVER(clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &bytes));
	return bytes;
}

static cl_int wrap_clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                                  program_notify_fn notify, void *data)
{
	/* No other program has its specialisation constants, so it gives its bitcode now. The build reports any error.
	 */
	if (is_from_spirv(program))
		DRIVER(clCompileProgram(program, count, devices, options, 0, NULL, NULL, NULL, NULL));
	char *source = source_of(program);
	bool is_executable = binary_type(program) == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
	bool is_machine_code = !source && is_executable && !is_checked(program);
	if (source || !is_executable)
		set_stored_form(program, source ? (struct blob){ 0 } : binary_of(program));
	free(source);
	char *checked = is_machine_code ? NULL : with_suffix(options);
	cl_int error = DRIVER(
	        clBuildProgram(program, count, devices, checked ? checked : options, NULL, notify ? NULL : data));
	return built(program, error, checked, notify, data);
}

static cl_int wrap_clCompileProgram(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                                    cl_uint header_count, const cl_program *headers, const char **names,
                                    program_notify_fn notify, void *data)
{
	char *checked = with_suffix(options);
	cl_int error = DRIVER(clCompileProgram(program, count, devices, checked, header_count, headers, names, NULL,
	                                       notify ? NULL : data));
	return built(program, error, checked, notify, data);
}

static cl_program wrap_clLinkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const char *options, cl_uint input_count, const cl_program *inputs,
                                     program_notify_fn notify, void *data, cl_int *error_out)
{
	char *checked = with_suffix(options);
	cl_int error;
	cl_program program = DRIVER(clLinkProgram(context, count, devices, checked, input_count, inputs, NULL,
	                                          notify ? NULL : data, &error));
	if (error_out)
		*error_out = error;
	if (!error && binary_type(program) == CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
		set_stored_form(program, take_binary(DRIVER(clLinkProgram(context, count, devices, "-create-library",
		                                                          input_count, inputs, NULL, NULL, NULL))));
	built(program, error, checked, notify, data);
	return program;
}

static cl_int wrap_clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name,
                                         size_t room, void *value, size_t *size)
{
	cl_int error = DRIVER(clGetProgramBuildInfo(program, device, name, 0, NULL, NULL));
	if (error || name != CL_PROGRAM_BUILD_OPTIONS)
		return DRIVER(clGetProgramBuildInfo(program, device, name, room, value, size));
	char *options = options_of(program);
	remove_suffix(options);
	size_t bytes = strlen(options) + 1;
	if (value && bytes <= room)
		memcpy(value, options, bytes);
	if (size)
		*size = bytes;
	free(options);
	return value && bytes > room ? CL_INVALID_VALUE : CL_SUCCESS;
}

void wrap_programs(cl_icd_dispatch *table)
{
	WRAP(table, clBuildProgram);
	WRAP(table, clCompileProgram);
	WRAP(table, clLinkProgram);
	WRAP(table, clGetProgramBuildInfo);
	WRAP(table, clGetProgramInfo);
}
