/* Building, compiling and linking. Each call works in the caller's thread, and calls back before it returns. */
#include <stdio.h>

#include "clshim/program/program.h"
#include "compiler/shared/check_names.h"

typedef void(CL_CALLBACK *program_notify_fn)(cl_program program, void *user_data);

/* How the three calls name their failures. */
struct step_errors {
	cl_int bad_options, failure;
};

static const struct step_errors build_errors = { CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE };
static const struct step_errors compile_errors = { CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE };
static const struct step_errors link_errors = { CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE };

struct device_set {
	bool has[MAX_DEVICES]; /* by the device's index */
};

static cl_int check_callback(program_notify_fn notify, const void *user_data)
{
	return !notify && user_data ? refuse(CL_INVALID_VALUE, "user_data is given without pfn_notify") : CL_SUCCESS;
}

static bool has_option(const char *options, const char *option)
{
	static const char spaces[] = " \t\r\n";
	for (const char *word = options; word && *word;) {
		word += strspn(word, spaces);
		size_t length = strcspn(word, spaces);
		if (length == strlen(option) && !strncmp(word, option, length))
			return true;
		word += length;
	}
	return false;
}

static cl_int load_module(struct build *build, cl_device_id device, cl_int failure)
{
	const char *why;
	if ((build->module = module_load(device, build->binary, &why)))
		return CL_SUCCESS;
	char *log;
	if (asprintf(&log, "%serror: the code does not load: %s\n", build->log, why) >= 0) {
		free(build->log);
		build->log = log;
	}
	return refuse(failure, "the code for %s does not load: %s", device->name, why);
}

static cl_int run_compiler(struct compile_request request, cl_device_id device, const struct step_errors *errors,
                           struct build *build)
{
	request.target = device->target;
	struct compile_result result;
	enum compile_status status = compile(&request, &result);
	build->binary = result.output;
	build->log = result.log;
	if (status == COMPILE_OUT_OF_MEMORY)
		return out_of_host_memory();
	if (status != COMPILE_OK) {
		cl_int error = status == COMPILE_BAD_OPTIONS ? errors->bad_options : errors->failure;
		return refuse(error, "the build log for %s says:\n%s", device->name, build->log);
	}
	build->kind = binary_kind_for_target(build->binary, device->target);
	return build->kind == BINARY_CODE_OBJECT ? load_module(build, device, errors->failure) : CL_SUCCESS;
}

/* A program made from a binary keeps it through a build that fails. */
static cl_int commit(cl_program program, cl_device_id device, struct build *build, const char *options, cl_int error)
{
	build->status = error == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
	build->options = options ? strdup(options) : NULL;
	pthread_mutex_lock(&program->lock);
	struct build old = program->builds[device->index];
	if (program->origin == PROGRAM_FROM_BINARY && !build->module) {
		free(build->binary.data);
		*build = (struct build){ build->status, build->options, build->log, old.binary, old.kind, old.module };
		old.binary.data = NULL;
		old.module = NULL;
	}
	program->builds[device->index] = *build;
	program->has_argument_info =
	        program->origin != PROGRAM_FROM_SOURCE || has_option(options, "-cl-kernel-arg-info");
	pthread_mutex_unlock(&program->lock);
	build_clear(&old);
	return error;
}

static cl_int check_claimable(cl_program program, const struct device_set *devices)
{
	if (program->kernel_count)
		return refuse(CL_INVALID_OPERATION, "%u kernels of this program still exist", program->kernel_count);
	for (size_t i = 0; i < MAX_DEVICES; i++)
		if (devices->has[i] && program->builds[i].status == CL_BUILD_IN_PROGRESS)
			return refuse(CL_INVALID_OPERATION, "another thread is building this program");
	return CL_SUCCESS;
}

/* Marks the listed devices' builds, or all, as in progress. No other thread changes them until commit(). */
static cl_int claim(cl_program program, cl_uint count, const cl_device_id *list, struct device_set *devices)
{
	*devices = (struct device_set){ 0 };
	for (cl_uint i = 0; i < (list ? count : program->device_count); i++)
		devices->has[(list ? list : program->devices)[i]->index] = true;
	pthread_mutex_lock(&program->lock);
	cl_int error = check_claimable(program, devices);
	for (size_t i = 0; error == CL_SUCCESS && i < MAX_DEVICES; i++)
		if (devices->has[i])
			program->builds[i].status = CL_BUILD_IN_PROGRESS;
	pthread_mutex_unlock(&program->lock);
	return error;
}

static cl_int build_for_device(cl_program program, cl_device_id device, struct compile_request request,
                               const struct step_errors *errors)
{
	struct build build = { 0 };
	const struct build *old = &program->builds[device->index];
	const char *options = request.options;
	if (program->origin == PROGRAM_FROM_BINARY) {
		if (old->module)
			return commit(program, device, &build, options, CL_SUCCESS);
		request = (struct compile_request){ .step = COMPILE_LINK_EXECUTABLE,
			                            .options = has_option(options, CHECK_OPTION) ? CHECK_OPTION : NULL,
			                            .inputs = &old->binary,
			                            .input_count = 1 };
	}
	cl_int error = CL_SUCCESS;
	if (program->origin == PROGRAM_FROM_IL) {
		request.source_kind = SOURCE_SPIRV;
		error = program_copy_specialized(program, &request.source);
	}
	if (error == CL_SUCCESS)
		error = run_compiler(request, device, errors, &build);
	if (program->origin == PROGRAM_FROM_IL)
		free(request.source.data);
	return commit(program, device, &build, options, error);
}

static cl_int build_for_devices(cl_program program, cl_uint count, const cl_device_id *list,
                                struct compile_request request, program_notify_fn notify, void *user_data)
{
	struct device_set devices;
	TRY(claim(program, count, list, &devices));
	request.source = program->source;
	const struct step_errors *errors = request.step == COMPILE_BUILD ? &build_errors : &compile_errors;
	cl_int error = CL_SUCCESS;
	for (cl_uint i = 0; i < program->device_count; i++) {
		cl_device_id device = program->devices[i];
		cl_int outcome =
		        devices.has[device->index] ? build_for_device(program, device, request, errors) : CL_SUCCESS;
		if (error == CL_SUCCESS)
			error = outcome;
	}
	if (notify)
		notify(program, user_data);
	return error;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                      program_notify_fn pfn_notify, void *user_data)
{
	ENTER();
	TRY(check_program(program));
	TRY(check_device_list(num_devices, device_list, program->device_count, program->devices));
	TRY(check_callback(pfn_notify, user_data));
	if (program->origin == PROGRAM_FROM_LINK)
		return refuse(CL_INVALID_OPERATION, "the program came from clLinkProgram, not from source or a binary");
	struct compile_request request = { .step = COMPILE_BUILD, .options = options };
	return build_for_devices(program, num_devices, device_list, request, pfn_notify, user_data);
}

static cl_int check_has_source(cl_program program)
{
	TRY(check_program(program));
	if (program->origin != PROGRAM_FROM_SOURCE)
		return refuse(CL_INVALID_OPERATION, "the program %p has no source", (void *)program);
	return CL_SUCCESS;
}

static cl_int check_headers(cl_uint count, const cl_program *programs, const char **names)
{
	if (!count != !programs || !count != !names)
		return refuse(CL_INVALID_VALUE, "input_headers and header_include_names do not agree with their count");
	for (cl_uint i = 0; i < count; i++) {
		TRY(check_has_source(programs[i]));
		if (!names[i])
			return refuse(CL_INVALID_VALUE, "header_include_names[%u] is NULL", i);
	}
	return CL_SUCCESS;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                        cl_uint num_input_headers, const cl_program *input_headers, const char **header_include_names,
                        program_notify_fn pfn_notify, void *user_data)
{
	ENTER();
	TRY(check_program(program));
	if (program->origin != PROGRAM_FROM_IL)
		TRY(check_has_source(program));
	TRY(check_device_list(num_devices, device_list, program->device_count, program->devices));
	TRY(check_callback(pfn_notify, user_data));
	TRY(check_headers(num_input_headers, input_headers, header_include_names));
	struct compile_header *headers = calloc((size_t)num_input_headers + 1, sizeof(*headers));
	if (!headers)
		return out_of_host_memory();
	for (cl_uint i = 0; i < num_input_headers; i++)
		headers[i] = (struct compile_header){ header_include_names[i], input_headers[i]->source };
	struct compile_request request = {
		.step = COMPILE_OBJECT, .options = options, .headers = headers, .header_count = num_input_headers
	};
	cl_int error = build_for_devices(program, num_devices, device_list, request, pfn_notify, user_data);
	free(headers);
	return error;
}

/* A copy, since another thread may compile the input again. It stays empty if there is nothing to link. */
static cl_int copy_link_input(cl_program input, cl_device_id device, struct blob *out)
{
	cl_int error = CL_SUCCESS;
	pthread_mutex_lock(&input->lock);
	const struct build *build = &input->builds[device->index];
	if (build->status == CL_BUILD_IN_PROGRESS)
		error = refuse(CL_INVALID_OPERATION, "the input %p is still being compiled", (void *)input);
	else if (build->kind == BINARY_OBJECT || build->kind == BINARY_LIBRARY)
		error = copy_blob(build->binary.data, build->binary.size, out);
	pthread_mutex_unlock(&input->lock);
	return error;
}

/* A device for which no input is compiled is left out. */
static cl_int link_copies(cl_program program, cl_device_id device, const char *options, cl_uint count,
                          const cl_program *inputs, struct blob *copies)
{
	cl_uint compiled = 0;
	for (cl_uint i = 0; i < count; i++) {
		TRY(copy_link_input(inputs[i], device, &copies[i]));
		compiled += copies[i].data != NULL;
	}
	if (!compiled)
		return CL_SUCCESS;
	if (compiled < count)
		return refuse(CL_INVALID_OPERATION, "only %u of the %u inputs are compiled for %s", compiled, count,
		              device->name);
	struct compile_request request = {
		.step = has_option(options, "-create-library") ? COMPILE_LINK_LIBRARY : COMPILE_LINK_EXECUTABLE,
		.options = options,
		.inputs = copies,
		.input_count = count,
	};
	return build_for_device(program, device, request, &link_errors);
}

static cl_int link_for_device(cl_program program, cl_device_id device, const char *options, cl_uint count,
                              const cl_program *inputs)
{
	struct blob *copies = calloc(count, sizeof(*copies));
	if (!copies)
		return out_of_host_memory();
	cl_int error = link_copies(program, device, options, count, inputs, copies);
	for (cl_uint i = 0; i < count; i++)
		free(copies[i].data);
	free(copies);
	return error;
}

static cl_int link_for_devices(cl_program program, const char *options, cl_uint count, const cl_program *inputs)
{
	if (!count || !inputs)
		return refuse(CL_INVALID_VALUE, "input_programs is empty");
	for (cl_uint i = 0; i < count; i++)
		TRY(check_program(inputs[i]));
	cl_int error = CL_SUCCESS;
	bool linked_any = false;
	for (cl_uint i = 0; i < program->device_count; i++) {
		cl_device_id device = program->devices[i];
		cl_int outcome = link_for_device(program, device, options, count, inputs);
		if (outcome != CL_SUCCESS && outcome != CL_LINK_PROGRAM_FAILURE)
			return outcome;
		if (error == CL_SUCCESS)
			error = outcome;
		linked_any |= program->builds[device->index].status != CL_BUILD_NONE;
	}
	return linked_any ? error : refuse(CL_INVALID_OPERATION, "no input is a compiled object or a library");
}

static cl_int create_for_link(cl_context context, cl_uint count, const cl_device_id *list, program_notify_fn notify,
                              const void *user_data, cl_program *out)
{
	TRY(check_context(context));
	TRY(check_device_list(count, list, context->device_count, context->devices));
	TRY(check_callback(notify, user_data));
	return program_create(context, PROGRAM_FROM_LINK, list ? count : context->device_count,
	                      list ? list : context->devices, out);
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                         cl_uint num_input_programs, const cl_program *input_programs, program_notify_fn pfn_notify,
                         void *user_data, cl_int *errcode_ret)
{
	ENTER();
	cl_program program = NULL;
	cl_int error = create_for_link(context, num_devices, device_list, pfn_notify, user_data, &program);
	if (error == CL_SUCCESS)
		error = link_for_devices(program, options, num_input_programs, input_programs);
	set_error(errcode_ret, error);
	/* A link that failed still gives a program, for its log. */
	program = object_publish(program, error == CL_LINK_PROGRAM_FAILURE ? CL_SUCCESS : error, NULL);
	if (program && pfn_notify)
		pfn_notify(program, user_data);
	return program;
}
