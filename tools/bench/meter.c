/* An OpenCL layer that times the builds and kernels of a program that knows nothing of it. Each launch is made to run
 * alone, so that its time is its own. */
#include "tools/bench/meter.h"

#include <CL/cl_layer.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/macros.h"

#define EXPORTED __attribute__((visibility("default")))

static const struct _cl_icd_dispatch *next;
static cl_device_type device_type;
static int file;

static struct reading begin(void)
{
	return (struct reading){ .start_ns = clock_now_ns() };
}

/* One write, so that threads and processes may share the file. */
static cl_int end(struct reading *reading, cl_int error)
{
	reading->end_ns = clock_now_ns();
	reading->error = error;
	return write(file, reading, sizeof(*reading)) == sizeof(*reading) ? error : CL_OUT_OF_HOST_MEMORY;
}

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *data);

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                            build_callback callback, void *data)
{
	struct reading reading = begin();
	return end(&reading, next->clBuildProgram(program, count, devices, options, callback, data));
}

static cl_int compile_program(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                              cl_uint header_count, const cl_program *headers, const char **names,
                              build_callback callback, void *data)
{
	struct reading reading = begin();
	return end(&reading, next->clCompileProgram(program, count, devices, options, header_count, headers, names,
	                                            callback, data));
}

static cl_program link_program(cl_context context, cl_uint count, const cl_device_id *devices, const char *options,
                               cl_uint part_count, const cl_program *parts, build_callback callback, void *data,
                               cl_int *error)
{
	struct reading reading = begin();
	cl_program program =
	        next->clLinkProgram(context, count, devices, options, part_count, parts, callback, data, error);
	end(&reading, program ? CL_SUCCESS : CL_LINK_PROGRAM_FAILURE);
	return program;
}

/* A driver may put off its work until one of these three, which a program may call just to try. */
static cl_int get_program_info(cl_program program, cl_program_info name, size_t size, void *value, size_t *size_ret)
{
	struct reading reading = begin();
	cl_int error = next->clGetProgramInfo(program, name, size, value, size_ret);
	end(&reading, CL_SUCCESS);
	return error;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *error)
{
	struct reading reading = begin();
	cl_kernel kernel = next->clCreateKernel(program, name, error);
	end(&reading, CL_SUCCESS);
	return kernel;
}

static cl_int create_kernels(cl_program program, cl_uint count, cl_kernel *kernels, cl_uint *count_ret)
{
	struct reading reading = begin();
	cl_int error = next->clCreateKernelsInProgram(program, count, kernels, count_ret);
	end(&reading, CL_SUCCESS);
	return error;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global_size, const size_t *local_size, cl_uint wait_count, const cl_event *wait_list,
                     cl_event *event)
{
	struct reading reading = { 0 };
	struct launch_kind *kind = &reading.kind;
	next->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &kind->program, NULL);
	next->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(kind->kernel), kind->kernel, NULL);
	for (cl_uint i = 0; i < MIN(dimensions, ARRAY_SIZE(kind->global_size)); i++) {
		kind->global_size[i] = global_size ? global_size[i] : 0;
		kind->local_size[i] = local_size ? local_size[i] : 0;
	}
	next->clFinish(queue);
	reading.start_ns = clock_now_ns();
	cl_int error = next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global_size, local_size,
	                                            wait_count, wait_list, event);
	return end(&reading, error ? error : next->clFinish(queue));
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint count, cl_device_id *devices,
                          cl_uint *count_ret)
{
	(void)type;
	return next->clGetDeviceIDs(platform, device_type, count, devices, count_ret);
}

static cl_context create_context(const cl_context_properties *properties, cl_device_type type,
                                 void(CL_CALLBACK *callback)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *error)
{
	(void)type;
	return next->clCreateContextFromType(properties, device_type, callback, data, error);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
	const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
	if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof(version)))
		return CL_INVALID_VALUE;
	if (param_value)
		memcpy(param_value, &version, sizeof(version));
	if (param_value_size_ret)
		*param_value_size_ret = sizeof(version);
	return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                            const cl_icd_dispatch **layer_dispatch_ret)
{
	/* The loader passes on the calls that are left out. */
	static const struct _cl_icd_dispatch ours = {
		.clGetDeviceIDs = get_devices,
		.clCreateContextFromType = create_context,
		.clBuildProgram = build_program,
		.clCompileProgram = compile_program,
		.clLinkProgram = link_program,
		.clGetProgramInfo = get_program_info,
		.clCreateKernel = create_kernel,
		.clCreateKernelsInProgram = create_kernels,
		.clEnqueueNDRangeKernel = launch,
	};
	const char *path = getenv(METER_FILE_VARIABLE), *type = getenv(METER_DEVICE_VARIABLE);
	if (!path || !type || (file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600)) < 0)
		return CL_INVALID_VALUE;
	device_type = strtoul(type, NULL, 10);
	next = target_dispatch;
	*num_entries_ret = MIN(num_entries, sizeof(ours) / sizeof(void *));
	*layer_dispatch_ret = &ours;
	return CL_SUCCESS;
}
