/* Regions and memory pools, which are two views of the same things. */
#include <inttypes.h>
#include <unistd.h>

#include "runtime/core/backing.h"
#include "runtime/core/query.h"
#include "runtime/core/runtime.h"
#include "runtime/svm/svm.h"

#define SYSTEM_POOL_COUNT 3
#define POOLS_PER_AGENT 3
#define REMOTE_NUMA_DISTANCE 20

/* The system's come first, in the order of enum memory_kind. */
static struct pool pools[SYSTEM_POOL_COUNT + POOLS_PER_AGENT * RUNTIME_MAX_AGENTS];
static size_t pool_count;
static _Atomic uint64_t used_bytes;

void pools_open(void)
{
	pool_count = used_bytes = 0;
	for (enum memory_kind kind = 0; kind < SYSTEM_POOL_COUNT; kind++)
		pools[pool_count++] = (struct pool){ runtime.cpu, false, kind, runtime.driver->system_memory_bytes };
	pools[MEMORY_COARSE].bytes = runtime.cpu->properties.memory_bytes;
	for (uint32_t i = 0; i < runtime.agent_count; i++) {
		struct agent *agent = runtime.agents[i];
		const struct agent_properties *has = &agent->properties;
		if (has->type == HSA_DEVICE_TYPE_GPU) {
			pools[pool_count++] = (struct pool){ agent, false, MEMORY_COARSE, has->memory_bytes };
			pools[pool_count++] = (struct pool){ agent, false, MEMORY_FINE, pools[MEMORY_FINE].bytes };
		}
		pools[pool_count++] = (struct pool){ agent, true, MEMORY_COARSE, has->group_segment_bytes };
	}
}

const struct pool *pool_find(uint64_t handle)
{
	uint64_t offset = handle - (uintptr_t)pools;
	if (!runtime_is_open() || offset % sizeof(*pools) || offset / sizeof(*pools) >= pool_count)
		return NULL;
	return (const struct pool *)handle;
}

static hsa_status_t fail_handle(hsa_status_t status, uint64_t handle)
{
	return runtime_is_open() ? fail(status, "%#" PRIx64 " is not a region or memory pool", handle) : fail_closed();
}

hsa_status_t fail_pool(uint64_t handle)
{
	return fail_handle((hsa_status_t)HSA_STATUS_ERROR_INVALID_MEMORY_POOL, handle);
}

const struct pool *pool_of_system(enum memory_kind kind)
{
	return &pools[kind];
}

const struct pool *pool_for_import(enum memory_kind kind)
{
	for (const struct pool *pool = pools; pool < pools + pool_count; pool++)
		if (pool_is_gpus(pool) && pool->kind == kind && !pool->is_group_segment)
			return pool;
	return pool_of_system(kind);
}

void pools_note_use(int64_t bytes)
{
	atomic_fetch_add_explicit(&used_bytes, bytes, memory_order_relaxed); /* only a count */
}

uint64_t pools_available_bytes(void)
{
	uint64_t all = runtime.cpu->properties.memory_bytes, used = atomic_load(&used_bytes);
	return all - MIN(used, all);
}

static bool is_system_pool(const struct pool *pool)
{
	return pool < pools + SYSTEM_POOL_COUNT;
}

uint32_t pool_flags(const struct pool *pool)
{
	if (pool->is_group_segment)
		return 0;
	if (pool->kind == MEMORY_COARSE)
		return HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED;
	return HSA_REGION_GLOBAL_FLAG_FINE_GRAINED |
	       (pool->kind == MEMORY_KERNARG ? HSA_REGION_GLOBAL_FLAG_KERNARG : 0);
}

/* An agent's regions are all that it can use, and its pools only those that it owns. */
hsa_status_t hsa_agent_iterate_regions(hsa_agent_t handle, hsa_status_t (*callback)(hsa_region_t region, void *data),
                                       void *data)
{
	hsa_status_t status;
	const struct agent *agent = agent_to_iterate(handle, callback, &status);
	if (!agent)
		return status;
	for (const struct pool *pool = pools; !status && pool < pools + pool_count; pool++)
		if (pool->owner == agent || is_system_pool(pool))
			status = callback((hsa_region_t){ (uintptr_t)pool }, data);
	return status;
}

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t handle,
                                                hsa_status_t (*callback)(hsa_amd_memory_pool_t pool, void *data),
                                                void *data)
{
	hsa_status_t status;
	const struct agent *agent = agent_to_iterate(handle, callback, &status);
	if (!agent)
		return status;
	for (const struct pool *pool = pools; !status && pool < pools + pool_count; pool++)
		if (pool->owner == agent)
			status = callback((hsa_amd_memory_pool_t){ (uintptr_t)pool }, data);
	return status;
}

/* Where regions and pools share an attribute they share its number, and its values. */
static hsa_status_t get_info(const struct pool *pool, uint32_t attribute, void *value)
{
	bool is_global = !pool->is_group_segment;
	/* Programs cut virtual memory by the granule of a GPU's pool, or by the recommended one. */
	size_t page = is_global ? getpagesize() : 0;
	size_t granule = is_global && !pool_is_gpus(pool) ? HEAP_GRANULE_BYTES : page;
	const struct answer answers[] = {
		ANSWER(HSA_REGION_INFO_SEGMENT, uint32_t,
		       is_global ? HSA_REGION_SEGMENT_GLOBAL : HSA_REGION_SEGMENT_GROUP),
		ANSWER(HSA_REGION_INFO_GLOBAL_FLAGS, uint32_t, pool_flags(pool)),
		ANSWER(HSA_REGION_INFO_SIZE, size_t, pool->bytes),
		ANSWER(HSA_REGION_INFO_ALLOC_MAX_SIZE, size_t, is_global ? pool->bytes : 0),
		ANSWER(HSA_REGION_INFO_ALLOC_MAX_PRIVATE_WORKGROUP_SIZE, uint32_t, 0),
		ANSWER(HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED, bool, is_global),
		ANSWER(HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE, size_t, granule),
		ANSWER(AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE, size_t, page),
		ANSWER(AMD_MEMORY_POOL_INFO_LOCATION, uint32_t,
		       pool_is_gpus(pool) ? AMD_MEMORY_POOL_LOCATION_GPU : AMD_MEMORY_POOL_LOCATION_CPU),
		ANSWER(HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT, size_t, is_global ? HEAP_GRANULE_BYTES : 0),
		ANSWER(HSA_AMD_REGION_INFO_HOST_ACCESSIBLE, bool, is_global),
		ANSWER(HSA_AMD_REGION_INFO_BASE, void *, NULL),
		ANSWER(HSA_AMD_REGION_INFO_BUS_WIDTH, uint32_t, pool->owner->properties.memory_width_bits),
		ANSWER(HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY, uint32_t, pool->owner->properties.memory_clock_mhz),
		ANSWER(HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL, bool, is_global),
		ANSWER(HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE, size_t, is_global ? pool->bytes : 0),
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void *value)
{
	const struct pool *pool = pool_find(region.handle);
	return pool ? get_info(pool, attribute, value) : fail_handle(HSA_STATUS_ERROR_INVALID_REGION, region.handle);
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle, hsa_amd_memory_pool_info_t attribute,
                                          void *value)
{
	const struct pool *pool = pool_find(handle.handle);
	return pool ? get_info(pool, attribute, value) : fail_pool(handle.handle);
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent_handle, hsa_amd_memory_pool_t pool_handle,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value)
{
	const struct agent *agent = agent_from_handle(agent_handle);
	if (!agent)
		return fail_agent(agent_handle);
	const struct pool *pool = pool_find(pool_handle.handle);
	if (!pool)
		return fail_pool(pool_handle.handle);

	bool reaches = !pool->is_group_segment || pool->owner == agent;
	uint32_t hops = reaches && pool->owner != agent;
	const hsa_amd_memory_pool_link_info_t link = {
		.atomic_support_32bit = true,
		.atomic_support_64bit = true,
		.coherent_support = true,
		.link_type = HSA_AMD_LINK_INFO_TYPE_PCIE, /* as KFD calls an APU's link */
		.numa_distance = REMOTE_NUMA_DISTANCE,
	};
	const struct answer answers[] = {
		ANSWER(HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, hsa_amd_memory_pool_access_t,
		       reaches ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
		               : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED),
		ANSWER(HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, uint32_t, hops),
		{ HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, &link, hops * sizeof(link) },
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

static hsa_status_t allocate(const struct pool *pool, size_t bytes, void **address)
{
	if (!address)
		return fail_null("ptr");
	if (!bytes)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "an allocation cannot be empty");
	if (pool->is_group_segment)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "only a dispatch packet can ask for group memory");
	if (bytes > pool->bytes)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%zu bytes are more than the pool's %" PRIu64, bytes,
		            pool->bytes);
	return heap_allocate(pool, bytes, address);
}

hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t bytes, void **address)
{
	const struct pool *pool = pool_find(region.handle);
	return pool ? allocate(pool, bytes, address) : fail_handle(HSA_STATUS_ERROR_INVALID_REGION, region.handle);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t handle, size_t bytes, uint32_t flags, void **address)
{
	const struct pool *pool = pool_find(handle.handle);
	if (!pool)
		return fail_pool(handle.handle);
	/* A GPU may run code from any allocation, and fine-grained memory is already coherent for PCIe's devices. */
	if (flags & ~(AMD_MEMORY_POOL_PCIE_FLAG | AMD_MEMORY_POOL_EXECUTABLE_FLAG))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "of the flags %#x, an allocation takes only those for PCIe and for code", flags);
	return allocate(pool, bytes, address);
}

hsa_status_t tandem_memory_map_file(int fd, size_t bytes, void **address)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!address)
		return fail_null("address");
	struct backing_facts file;
	hsa_status_t status = backing_examine(fd, &file);
	if (status)
		return status;
	if (!bytes || bytes % getpagesize() || bytes > file.bytes)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%zu bytes are not whole pages of a file of %zu bytes",
		            bytes, file.bytes);
	return heap_map_file(pool_of_system(MEMORY_FINE), HSA_EXT_POINTER_TYPE_HSA, fd, bytes, address);
}

hsa_status_t hsa_memory_free(void *address)
{
	if (!runtime_is_open())
		return fail_closed();
	return address ? heap_free(address) : HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void *address)
{
	return hsa_memory_free(address);
}

hsa_status_t hsa_amd_memory_pool_can_migrate(hsa_amd_memory_pool_t from, hsa_amd_memory_pool_t to, bool *result)
{
	if (!pool_find(from.handle) || !pool_find(to.handle))
		return fail_pool(pool_find(from.handle) ? to.handle : from.handle);
	if (!result)
		return fail_null("result");
	*result = false;
	return HSA_STATUS_SUCCESS;
}
