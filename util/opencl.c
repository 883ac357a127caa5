#include "util/opencl.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/macros.h"
#include "util/prefix.h"

bool opencl_select_driver(const char *library)
{
	/* ocl-icd takes a library in the first. Khronos's loader finds no folder there, and takes the second. */
	return !setenv("OCL_ICD_VENDORS", library, 1) && !setenv("OCL_ICD_FILENAMES", library, 1);
}

bool opencl_select_tandem(void)
{
	char driver[PATH_MAX];
	return prefix_path(PREFIX_ICD, driver) && !access(driver, R_OK) && opencl_select_driver(driver);
}

cl_uint opencl_list_platforms(cl_platform_id platforms[OPENCL_MAX_PLATFORMS])
{
	cl_uint count = 0;
	if (clGetPlatformIDs(OPENCL_MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
		return 0;
	return MIN(count, OPENCL_MAX_PLATFORMS);
}

cl_platform_id opencl_find_platform(const char *name)
{
	cl_platform_id platforms[OPENCL_MAX_PLATFORMS];
	cl_uint count = opencl_list_platforms(platforms);
	for (cl_uint i = 0; i < count; i++) {
		char text[OPENCL_NAME_BYTES];
		if (strcasestr(opencl_platform_text(platforms[i], CL_PLATFORM_NAME, text), name) ||
		    strcasestr(opencl_platform_text(platforms[i], CL_PLATFORM_VENDOR, text), name))
			return platforms[i];
	}
	return NULL;
}

static cl_device_id first_device(cl_platform_id platform, cl_device_type type)
{
	cl_platform_id platforms[OPENCL_MAX_PLATFORMS] = { platform };
	cl_uint count = platform ? 1 : opencl_list_platforms(platforms);
	for (cl_uint i = 0; i < count; i++) {
		cl_device_id device;
		if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
			return device;
	}
	return NULL;
}

cl_device_id opencl_find_device(cl_platform_id platform, cl_device_type type)
{
	if (type != CL_DEVICE_TYPE_DEFAULT)
		return first_device(platform, type);
	cl_device_id gpu = first_device(platform, CL_DEVICE_TYPE_GPU);
	return gpu ? gpu : first_device(platform, CL_DEVICE_TYPE_CPU);
}

/* Frees `whole`. */
static const char *keep_start(char *whole, cl_int error, char text[OPENCL_NAME_BYTES])
{
	snprintf(text, OPENCL_NAME_BYTES, "%s", whole && error == CL_SUCCESS ? whole : "");
	free(whole);
	return text;
}

const char *opencl_platform_text(cl_platform_id platform, cl_platform_info what, char text[OPENCL_NAME_BYTES])
{
	size_t size = 0;
	clGetPlatformInfo(platform, what, 0, NULL, &size);
	char *whole = calloc(size + 1, 1);
	return keep_start(whole, clGetPlatformInfo(platform, what, size, whole, NULL), text);
}

const char *opencl_device_text(cl_device_id device, cl_device_info what, char text[OPENCL_NAME_BYTES])
{
	size_t size = 0;
	clGetDeviceInfo(device, what, 0, NULL, &size);
	char *whole = calloc(size + 1, 1);
	return keep_start(whole, clGetDeviceInfo(device, what, size, whole, NULL), text);
}

static void print_build_log(cl_program program, cl_device_id device)
{
	size_t size = 0;
	clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
	char *log = calloc(size + 1, 1);
	if (log && clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL) == CL_SUCCESS)
		fputs(log, stderr);
	free(log);
}

cl_program opencl_build(cl_context context, cl_device_id device, const char *source, const char *options)
{
	cl_int error;
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
	if (program)
		error = clBuildProgram(program, 1, &device, options, NULL, NULL);
	if (error == CL_SUCCESS)
		return program;

	fprintf(stderr, "building the kernels failed with %s\n", opencl_error_name(error));
	if (program) {
		print_build_log(program, device);
		clReleaseProgram(program);
	}
	return NULL;
}
