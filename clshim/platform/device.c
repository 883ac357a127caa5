#include "clshim/platform/device.h"

#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <string.h>
#include <tandem/hsa_ext.h>

#include "clshim/platform/shared_memory.h"
#include "util/clock.h"

/* What clang compiles a GPU kernel for, unless the kernel requires more. */
#define GPU_MAX_GROUP_SIZE 256
#define GPU_LARGEST_WAVEFRONT 64
#define CPU_WORK_ITEMS_PER_VECTOR 16
#define CACHE_LEVELS 4
#define ALL_DEVICE_TYPES                                                                                               \
	(CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |               \
	 CL_DEVICE_TYPE_CUSTOM)

static struct _cl_device_id devices[MAX_DEVICES];
static cl_uint device_count;
static char start_failure[256];

/* Leaves `value` as it is where the agent has no answer. */
static void ask(const struct _cl_device_id *device, int attribute, void *value)
{
	hsa_agent_get_info(device->agent, (hsa_agent_info_t)attribute, value);
}

static hsa_status_t note_group_region(hsa_region_t region, void *data)
{
	cl_device_id device = data;
	hsa_region_segment_t segment;
	hsa_status_t status = hsa_region_get_info(region, HSA_REGION_INFO_SEGMENT, &segment);
	if (status != HSA_STATUS_SUCCESS || segment != HSA_REGION_SEGMENT_GROUP)
		return status;
	return hsa_region_get_info(region, HSA_REGION_INFO_SIZE, &device->local_memory_bytes);
}

static void describe(cl_device_id device)
{
	ask(device, HSA_AGENT_INFO_PROFILE, &device->profile);
	ask(device, HSA_AGENT_INFO_NAME, device->name);
	ask(device, HSA_AGENT_INFO_QUEUES_MAX, &device->max_queues);
	ask(device, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &device->compute_units);
	ask(device, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, &device->clock_mhz);
	ask(device, HSA_AMD_AGENT_INFO_CACHELINE_SIZE, &device->cache_line_bytes);
	ask(device, TANDEM_AGENT_INFO_COMPILER_TARGET, device->target);
	ask(device, TANDEM_AGENT_INFO_SYSTEM_SHARING, &device->system_sharing);

	uint32_t max_group_size = 0;
	ask(device, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &max_group_size);
	bool gpu = device->type == CL_DEVICE_TYPE_GPU;
	device->max_group_size = gpu ? GPU_MAX_GROUP_SIZE : max_group_size;
	device->group_size_multiple = gpu ? GPU_LARGEST_WAVEFRONT : CPU_WORK_ITEMS_PER_VECTOR;

	uint32_t cache_bytes[CACHE_LEVELS] = { 0 };
	ask(device, HSA_AGENT_INFO_CACHE_SIZE, cache_bytes);
	for (size_t level = 0; level < CACHE_LEVELS; level++)
		device->cache_bytes = MAX(device->cache_bytes, cache_bytes[level]);
	hsa_agent_iterate_regions(device->agent, note_group_region, device);
}

static hsa_status_t add_agent_of_type(hsa_agent_t agent, void *data)
{
	const hsa_device_type_t *wanted = data;
	hsa_device_type_t type;
	hsa_status_t status = hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type);
	if (status != HSA_STATUS_SUCCESS || type != *wanted || device_count == MAX_DEVICES)
		return status;

	cl_device_id device = &devices[device_count];
	device->dispatch = &dispatch_table;
	device->index = device_count++;
	device->agent = agent;
	device->type = type == HSA_DEVICE_TYPE_GPU ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
	describe(device);
	return shared_memory_add_agent(agent, type);
}

/* The runtime is never shut down: an application may use OpenCL from its exit handlers. */
static void start_runtime(void)
{
	hsa_device_type_t order[] = { HSA_DEVICE_TYPE_GPU, HSA_DEVICE_TYPE_CPU };
	hsa_status_t status = hsa_init();
	for (size_t i = 0; i < ARRAY_SIZE(order) && status == HSA_STATUS_SUCCESS; i++)
		status = hsa_iterate_agents(add_agent_of_type, &order[i]);
	if (status != HSA_STATUS_SUCCESS) {
		device_count = 0;
		snprintf(start_failure, sizeof(start_failure), "%s", tandem_last_error());
	}
	pthread_atfork(NULL, NULL, objects_disown_in_child);
}

static const char *why_no_device(cl_device_type type)
{
	if (!device_count)
		return start_failure;
	const char *reason = NULL;
	if (type & CL_DEVICE_TYPE_GPU)
		hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, (void *)&reason);
	return reason ? reason : "Tandem has only CPU and GPU devices";
}

cl_int devices_find(cl_device_type type, cl_device_id found[MAX_DEVICES], cl_uint *count)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	*count = 0;
	if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~(cl_device_type)ALL_DEVICE_TYPES))
		return refuse(CL_INVALID_DEVICE_TYPE, "device_type 0x%lx is not known", type);
	TRY(check_not_forked());
	pthread_once(&once, start_runtime);

	for (cl_uint i = 0; i < device_count; i++)
		if (type & devices[i].type || (type & CL_DEVICE_TYPE_DEFAULT && i == 0))
			found[(*count)++] = &devices[i];
	if (!*count)
		return refuse(CL_DEVICE_NOT_FOUND, "no device has the type 0x%lx: %s", type, why_no_device(type));
	return CL_SUCCESS;
}

cl_int check_device(cl_device_id device)
{
	for (cl_uint i = 0; i < device_count; i++)
		if (device == &devices[i])
			return CL_SUCCESS;
	return refuse(CL_INVALID_DEVICE, "%p is not a Tandem device", (void *)device);
}

uint64_t profiling_now_ns(void)
{
	return clock_read_ns(CLOCK_BOOTTIME);
}

size_t profiling_resolution_ns(void)
{
	struct timespec resolution;
	clock_getres(CLOCK_BOOTTIME, &resolution);
	return resolution.tv_nsec;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries,
                      cl_device_id *devices_ret, cl_uint *num_devices)
{
	ENTER();
	TRY(check_platform(platform));
	if (devices_ret ? !num_entries : !num_devices)
		return refuse(CL_INVALID_VALUE, "neither devices nor num_devices has room for an answer");

	cl_device_id found[MAX_DEVICES];
	cl_uint count;
	cl_int error = devices_find(device_type, found, &count);
	if (devices_ret)
		memcpy((void *)devices_ret, (void *)found, MIN(count, num_entries) * sizeof(found[0]));
	if (num_devices)
		*num_devices = count;
	return error;
}

cl_int clRetainDevice(cl_device_id device)
{
	ENTER();
	return check_device(device);
}

cl_int clReleaseDevice(cl_device_id device)
{
	ENTER();
	return check_device(device);
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host_timestamp)
{
	ENTER();
	TRY(check_device(device));
	if (!host_timestamp)
		return refuse(CL_INVALID_VALUE, "host_timestamp is NULL");
	*host_timestamp = profiling_now_ns();
	return CL_SUCCESS;
}

/* The runtime turns device time into host time, so the two are one. */
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *device_timestamp, cl_ulong *host_timestamp)
{
	ENTER();
	TRY(check_device(device));
	if (!device_timestamp || !host_timestamp)
		return refuse(CL_INVALID_VALUE, "device_timestamp or host_timestamp is NULL");
	*device_timestamp = *host_timestamp = profiling_now_ns();
	return CL_SUCCESS;
}
