#include "check/opencl/layer.h"

#include <CL/cl_layer.h>
#include <string.h>

#include "check/model/report.h"

cl_icd_dispatch driver;

/* A program that asks for a GPU gets the device on which it can be checked. */
static cl_device_type checked_type(cl_device_type type)
{
	cl_device_type served = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;
	return type & served ? CL_DEVICE_TYPE_CPU : type;
}

static cl_int wrap_clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                                  cl_uint *count)
{
	return DRIVER(clGetDeviceIDs(platform, checked_type(type), room, devices, count));
}

typedef void(CL_CALLBACK *context_notify_fn)(const char *, const void *, size_t, void *);

static cl_context wrap_clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                               context_notify_fn notify, void *data, cl_int *error)
{
	return DRIVER(clCreateContextFromType(properties, checked_type(type), notify, data, error));
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info name, size_t room, void *value, size_t *size)
{
	static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
	if (name != CL_LAYER_API_VERSION || (value && room < sizeof(version)))
		return CL_INVALID_VALUE;
	if (value)
		memcpy(value, &version, sizeof(version));
	if (size)
		*size = sizeof(version);
	return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *next, cl_uint *own_count, const cl_icd_dispatch **own)
{
	static cl_icd_dispatch table;
	*own_count = MIN(count, sizeof(table) / sizeof(void *));
	memcpy(&driver, next, *own_count * sizeof(void *));
	table = driver;
	WRAP(&table, clGetDeviceIDs);
	WRAP(&table, clCreateContextFromType);
	wrap_programs(&table);
	wrap_memory(&table);
	wrap_transfers(&table);
	wrap_images(&table);
	wrap_other_commands(&table);
	wrap_kernels(&table);
	wrap_queues(&table);
	wrap_extensions(&table);
	*own = &table;
	model_lock();
	report_start();
	model_unlock();
	monitor_start();
	return CL_SUCCESS;
}
