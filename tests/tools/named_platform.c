/* An OpenCL driver with the name in TEST_PLATFORM_NAME, and one device on which no context can be made. */
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static struct _cl_icd_dispatch dispatch;
static const struct _cl_icd_dispatch *platform_object = &dispatch, *device_object = &dispatch;

static cl_int reply(const void *answer, size_t bytes, size_t size, void *value, size_t *size_ret)
{
	if (value && size < bytes)
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, answer, bytes);
	if (size_ret)
		*size_ret = bytes;
	return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t size, void *value, size_t *size_ret)
{
	(void)platform;
	const char *name = getenv("TEST_PLATFORM_NAME");
	const char *text = what == CL_PLATFORM_EXTENSIONS     ? "cl_khr_icd"
	                   : what == CL_PLATFORM_NAME && name ? name
	                                                      : "OpenCL 1.2";
	return reply(text, strlen(text) + 1, size, value, size_ret);
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t size, void *value, size_t *size_ret)
{
	(void)device;
	if (what == CL_DEVICE_TYPE)
		return reply(&(cl_device_type){ CL_DEVICE_TYPE_CPU }, sizeof(cl_device_type), size, value, size_ret);
	bool is_text = what == CL_DEVICE_NAME || what == CL_DEVICE_VERSION || what == CL_DRIVER_VERSION;
	return is_text ? platform_info(NULL, CL_PLATFORM_VERSION, size, value, size_ret) : CL_INVALID_VALUE;
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count)
{
	(void)platform;
	if (count)
		*count = (type & CL_DEVICE_TYPE_CPU) != 0;
	if (room)
		*ids = (cl_device_id)&device_object;
	return type & CL_DEVICE_TYPE_CPU ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *error)
{
	(void)properties, (void)count, (void)devices, (void)notify, (void)data;
	if (error)
		*error = CL_DEVICE_NOT_AVAILABLE;
	return NULL;
}

static cl_int platform_ids(cl_uint room, cl_platform_id *ids, cl_uint *count)
{
	dispatch.clGetPlatformInfo = platform_info;
	dispatch.clGetDeviceIDs = device_ids;
	dispatch.clGetDeviceInfo = device_info;
	dispatch.clCreateContext = create_context;
	if (count)
		*count = 1;
	if (room)
		*ids = (cl_platform_id)&platform_object;
	return CL_SUCCESS;
}

__attribute__((visibility("default"))) void *clGetExtensionFunctionAddress(const char *name)
{
	if (!strcmp(name, "clIcdGetPlatformIDsKHR"))
		return (void *)platform_ids;
	return strcmp(name, "clGetPlatformInfo") ? NULL : (void *)platform_info;
}
