/* What the samples and the tools do as ordinary OpenCL applications. */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>

#define OPENCL_MAX_PLATFORMS 16
#define OPENCL_NAME_BYTES 256

/* Makes `library` the only driver that the ICD loader finds, in this process and its children. To be called before
 * the first OpenCL call. */
bool opencl_select_driver(const char *library);

/* The same for Tandem's driver. False if it is not in our prefix. */
bool opencl_select_tandem(void);

/* Returns how many there are. */
cl_uint opencl_list_platforms(cl_platform_id platforms[OPENCL_MAX_PLATFORMS]);

/* The first platform whose name or vendor contains `name`, in any case, or NULL. */
cl_platform_id opencl_find_platform(const char *name);

/* The first device of `type`, or NULL. CL_DEVICE_TYPE_DEFAULT takes a GPU if there is one, else a CPU. A NULL
 * `platform` searches all. */
cl_device_id opencl_find_device(cl_platform_id platform, cl_device_type type);

/* Each returns `text`, which is empty if the query fails, and the start of an answer that is too long. */
const char *opencl_platform_text(cl_platform_id platform, cl_platform_info what, char text[OPENCL_NAME_BYTES]);
const char *opencl_device_text(cl_device_id device, cl_device_info what, char text[OPENCL_NAME_BYTES]);

/* On failure writes the error and the build log to standard error, and returns NULL. */
cl_program opencl_build(cl_context context, cl_device_id device, const char *source, const char *options);

/* Such as "CL_INVALID_VALUE". */
const char *opencl_error_name(cl_int error);
