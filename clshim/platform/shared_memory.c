#include "clshim/platform/shared_memory.h"

#include <hsa/hsa_ext_amd.h>

#include "clshim/platform/device.h"
#include "clshim/platform/spare_blocks.h"

/* Written once, while the devices are listed or the runtime starts. */
static hsa_amd_memory_pool_t pools[GRAIN_COUNT];
static size_t total_bytes;
static hsa_agent_t gpus[MAX_DEVICES];
static uint32_t gpu_count;

static hsa_status_t note_pool(hsa_amd_memory_pool_t pool, void *unused)
{
	(void)unused;
	hsa_amd_segment_t segment;
	hsa_status_t status = hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &segment);
	if (status != HSA_STATUS_SUCCESS || segment != HSA_AMD_SEGMENT_GLOBAL)
		return status;

	uint32_t flags = 0;
	hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
	if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
		pools[GRAIN_KERNARG] = pool;
	else if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
		pools[GRAIN_FINE] = pool;
	else
		pools[GRAIN_COARSE] = pool;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t shared_memory_add_agent(hsa_agent_t agent, hsa_device_type_t type)
{
	if (type == HSA_DEVICE_TYPE_CPU)
		return hsa_amd_agent_iterate_memory_pools(agent, note_pool, NULL);
	gpus[gpu_count++] = agent;
	return HSA_STATUS_SUCCESS;
}

void shared_memory_set_total_bytes(cl_ulong bytes)
{
	total_bytes = bytes;
}

cl_ulong shared_memory_total_bytes(void)
{
	return total_bytes;
}

/* It is the host's memory too, and the host needs some. */
cl_ulong shared_memory_max_allocation_bytes(void)
{
	return align_up(total_bytes / 2, MEMORY_ALIGNMENT);
}

cl_int shared_memory_allocate(enum grain grain, size_t bytes, cl_int error, void **out)
{
	void *memory;
	bytes = align_up(bytes, MEMORY_ALIGNMENT);
	hsa_status_t status = hsa_amd_memory_pool_allocate(pools[grain], bytes, 0, &memory);
	if (status != HSA_STATUS_SUCCESS && spare_blocks_free(NULL))
		status = hsa_amd_memory_pool_allocate(pools[grain], bytes, 0, &memory);
	TRY(check_hsa(status, error));
	if (gpu_count && check_hsa(hsa_amd_agents_allow_access(gpu_count, gpus, NULL, memory), error) != CL_SUCCESS) {
		shared_memory_free(memory);
		return error;
	}
	*out = memory;
	return CL_SUCCESS;
}

void shared_memory_free(void *memory)
{
	if (memory)
		hsa_amd_memory_pool_free(memory);
}

cl_int shared_memory_lock(void *host, size_t bytes, void **gpu_address)
{
	hsa_status_t status =
	        hsa_amd_memory_lock_to_pool(host, bytes, gpus, (int)gpu_count, pools[GRAIN_COARSE], 0, gpu_address);
	return check_hsa(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

void shared_memory_unlock(void *host)
{
	hsa_amd_memory_unlock(host);
}
