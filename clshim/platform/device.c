#include "clshim/platform/device.h"

#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <string.h>
#include <tandem/hsa_ext.h>

#include "clshim/platform/shared_memory.h"
#include "kernels/abi/group_sizes.h"
#include "kernels/abi/host_kernel.h"
#include "util/clock.h"

#define GPU_LARGEST_WAVEFRONT 64
#define CACHE_LEVELS 4
#define SENTENCE_BYTES 512
#define ALL_DEVICE_TYPES                                                                                               \
	(CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |               \
	 CL_DEVICE_TYPE_CUSTOM)

static struct _cl_device_id devices[MAX_DEVICES];
static cl_uint device_count;
static char why_missing[SENTENCE_BYTES], why_unavailable[SENTENCE_BYTES];

/* Leaves `value` as it is where the agent has no answer. */
#define ASK(attribute, value) query(agent, (hsa_agent_info_t)(attribute), value)

static cl_device_type type_of(hsa_agent_t agent, tandem_agent_query_t query)
{
	hsa_device_type_t type = HSA_DEVICE_TYPE_CPU;
	ASK(HSA_AGENT_INFO_DEVICE, &type);
	return type == HSA_DEVICE_TYPE_GPU ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

static void describe(cl_device_id device, hsa_agent_t agent, tandem_agent_query_t query)
{
	device->type = type_of(agent, query);
	ASK(HSA_AMD_AGENT_INFO_DOMAIN, &device->pci_domain);
	ASK(HSA_AMD_AGENT_INFO_BDFID, &device->pci_location);
	ASK(HSA_AGENT_INFO_PROFILE, &device->profile);
	/* A GPU's own name may be another chip's, under HSA_OVERRIDE_GFX_VERSION. */
	ASK(device->type == CL_DEVICE_TYPE_GPU ? TANDEM_AGENT_INFO_COMPILER_TARGET : HSA_AGENT_INFO_NAME, device->name);
	ASK(HSA_AGENT_INFO_QUEUES_MAX, &device->max_queues);
	ASK(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, &device->compute_units);
	ASK(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY, &device->clock_mhz);
	ASK(HSA_AMD_AGENT_INFO_CACHELINE_SIZE, &device->cache_line_bytes);
	ASK(TANDEM_AGENT_INFO_COMPILER_TARGET, device->target);
	ASK(TANDEM_AGENT_INFO_SYSTEM_SHARING, &device->system_sharing);
	ASK(TANDEM_AGENT_INFO_CAN_STOP_KERNELS, &device->can_stop_kernels);
	ASK(TANDEM_AGENT_INFO_HARDWARE_QUEUES, &device->hardware_queues);

	uint32_t max_group_size = 0, group_segment_bytes = 0;
	ASK(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, &max_group_size);
	ASK(TANDEM_AGENT_INFO_GROUP_SEGMENT_BYTES, &group_segment_bytes);
	bool gpu = device->type == CL_DEVICE_TYPE_GPU;
	device->max_group_size = gpu ? GPU_MAX_GROUP_SIZE : max_group_size;
	device->group_size_multiple = gpu ? GPU_LARGEST_WAVEFRONT : HOST_SUB_GROUP_SIZE;
	device->local_memory_bytes = group_segment_bytes;
	device->sub_group_size = HOST_SUB_GROUP_SIZE;
	if (gpu)
		ASK(HSA_AGENT_INFO_WAVEFRONT_SIZE, &device->sub_group_size);

	uint32_t cache_bytes[CACHE_LEVELS] = { 0 };
	ASK(HSA_AGENT_INFO_CACHE_SIZE, cache_bytes);
	for (size_t level = 0; level < CACHE_LEVELS; level++)
		device->cache_bytes = MAX(device->cache_bytes, cache_bytes[level]);
}

/* The runtime shows the GPUs first. */
static hsa_status_t add_device(hsa_agent_t agent, tandem_agent_query_t query, void *unused)
{
	(void)unused;
	if (device_count == MAX_DEVICES)
		return HSA_STATUS_SUCCESS;
	cl_device_id device = &devices[device_count];
	device->dispatch = &dispatch_table;
	device->index = device_count++;
	describe(device, agent, query);
	uint64_t memory_bytes = 0;
	ASK(TANDEM_AGENT_INFO_MEMORY_BYTES, &memory_bytes);
	shared_memory_set_total_bytes(memory_bytes);
	return HSA_STATUS_SUCCESS;
}

static void list_devices(void)
{
	if (tandem_preview_agents(add_device, NULL) != HSA_STATUS_SUCCESS)
		device_count = 0;
	if (devices[0].type != CL_DEVICE_TYPE_GPU || !device_count)
		snprintf(why_missing, sizeof(why_missing), "%s", tandem_last_error());
}

cl_int devices_find(cl_device_type type, cl_device_id found[MAX_DEVICES], cl_uint *count)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	*count = 0;
	if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~(cl_device_type)ALL_DEVICE_TYPES))
		return refuse(CL_INVALID_DEVICE_TYPE, "device_type 0x%lx is not known", type);
	TRY(check_not_forked());
	pthread_once(&once, list_devices);

	cl_device_id usual = devices;
	while (usual->is_unavailable && usual + 1 < devices + device_count)
		usual++;
	for (cl_uint i = 0; i < device_count; i++)
		if (type & devices[i].type || (type & CL_DEVICE_TYPE_DEFAULT && &devices[i] == usual))
			found[(*count)++] = &devices[i];
	if (*count)
		return CL_SUCCESS;
	bool is_explained = !device_count || (type & CL_DEVICE_TYPE_GPU);
	return refuse(CL_DEVICE_NOT_FOUND, "no device has the type 0x%lx: %s", type,
	              is_explained ? why_missing : "Tandem has only CPU and GPU devices");
}

static hsa_status_t bind_agent(hsa_agent_t agent, void *unused)
{
	(void)unused;
	struct _cl_device_id actual = { 0 };
	describe(&actual, agent, hsa_agent_get_info);
	for (cl_device_id device = devices; device < devices + device_count; device++)
		if (device->type == actual.type && device->pci_domain == actual.pci_domain &&
		    device->pci_location == actual.pci_location)
			device->agent = agent;
	return shared_memory_add_agent(agent,
	                               actual.type == CL_DEVICE_TYPE_GPU ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
}

/* The runtime is never shut down: an application may use OpenCL from its exit handlers. */
static void start_runtime(void)
{
	hsa_status_t status = hsa_init();
	if (status == HSA_STATUS_SUCCESS)
		status = hsa_iterate_agents(bind_agent, NULL);
	const char *reason = tandem_last_error();
	if (status == HSA_STATUS_SUCCESS)
		hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, (void *)&reason);
	snprintf(why_unavailable, sizeof(why_unavailable), "the device is not available: %s",
	         reason ? reason : "it has gone since it was listed");
	for (cl_device_id device = devices; device < devices + device_count; device++)
		device->is_unavailable = status != HSA_STATUS_SUCCESS || !device->agent.handle;
	pthread_atfork(NULL, NULL, objects_disown_in_child);
}

static void start_runtime_once(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_runtime);
}

const char *device_take(cl_device_id device)
{
	start_runtime_once();
	return device->is_unavailable ? why_unavailable : NULL;
}

/* Which device is the default is known only after the start. */
cl_int devices_take(cl_device_type type, cl_device_id found[MAX_DEVICES], cl_uint *count)
{
	TRY(devices_find(type, found, count));
	start_runtime_once();
	TRY(devices_find(type, found, count));
	cl_uint kept = 0;
	for (cl_uint i = 0; i < *count; i++)
		if (!found[i]->is_unavailable)
			found[kept++] = found[i];
	*count = MAX(kept, 1);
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
