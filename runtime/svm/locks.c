/* Locked ranges of the application's own memory. They may overlap, and one start may be locked many times.
 * hsa_amd_memory_unlock() names only a start, so all of a start's mappings last until its last unlock. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/runtime.h"
#include "runtime/svm/svm.h"
#include "util/list.h"
#include "util/table.h"

struct mapping {
	struct table_link by_start;
	struct list link;
	struct memory_range range;
	uint64_t lock_count;
	bool is_allocation; /* the range is the runtime's own, and so needs nothing of the driver */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table starts;
static struct list mappings = LIST_INITIALIZER(mappings);
static _Atomic size_t moved_count; /* of mappings whose device address is not the host's */

static struct mapping *mapping_of(struct table_link *link)
{
	return container_of(link, struct mapping, by_start);
}

static struct mapping *first_at(const void *host)
{
	struct table_link *link = table_find(&starts, (uintptr_t)host);
	return link ? mapping_of(link) : NULL;
}

static struct mapping *next_at_same_start(const struct mapping *mapping)
{
	struct table_link *link = table_find_next(&mapping->by_start);
	return link ? mapping_of(link) : NULL;
}

static hsa_status_t add_mapping(void *host, size_t bytes, const struct pool *pool, struct mapping **out)
{
	struct mapping *mapping = calloc(1, sizeof(*mapping));
	if (!mapping)
		return fail_no_memory("a locked range's record");
	struct memory_range allocation;
	mapping->is_allocation = heap_describe(host, &allocation);
	mapping->range = (struct memory_range){ .host = host, .device = host, .bytes = bytes, .pool = pool };
	if (!mapping->is_allocation) {
		hsa_status_t status =
		        runtime.driver->ops->lock(runtime.driver, host, bytes, pool->kind, &mapping->range.device);
		if (status) {
			free(mapping);
			return status;
		}
	}
	moved_count += mapping->range.device != host;
	table_insert(&starts, &mapping->by_start, (uintptr_t)host);
	list_append(&mappings, &mapping->link);
	*out = mapping;
	return HSA_STATUS_SUCCESS;
}

static void remove_mapping(struct mapping *mapping)
{
	const struct memory_range *range = &mapping->range;
	if (!mapping->is_allocation)
		runtime.driver->ops->unlock(runtime.driver, range->host, range->bytes, range->device);
	moved_count -= range->device != range->host;
	table_remove(&starts, &mapping->by_start);
	list_remove(&mapping->link);
	free(mapping);
}

static hsa_status_t lock_range(void *host, size_t bytes, const struct pool *pool, void **device)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	pthread_mutex_lock(&lock);
	struct mapping *mapping = first_at(host);
	while (mapping && (mapping->range.bytes < bytes || mapping->range.pool != pool))
		mapping = next_at_same_start(mapping);
	if (!mapping)
		status = add_mapping(host, bytes, pool, &mapping);
	if (mapping) {
		mapping->lock_count++;
		*device = mapping->range.device;
	}
	pthread_mutex_unlock(&lock);
	return status;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host, size_t bytes, hsa_agent_t *agents, int agent_count,
                                         hsa_amd_memory_pool_t handle, uint32_t flags, void **device)
{
	const struct pool *pool = pool_find(handle.handle);
	if (!pool || pool != pool_of_system(pool->kind))
		return fail_pool(handle.handle);
	if (!host || !device)
		return fail_null(host ? "agent_ptr" : "host_ptr");
	if (!bytes || bytes > UINTPTR_MAX - (uintptr_t)host)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "cannot lock %zu bytes at %p", bytes, host);
	if (flags || agent_count < 0 || (agents && !agent_count))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a lock takes no flags, and a list of agents or NULL");
	hsa_status_t status = agents_check(agents, agent_count);
	return status ? status : lock_range(host, bytes, pool, device);
}

hsa_status_t hsa_amd_memory_lock(void *host, size_t bytes, hsa_agent_t *agents, int agent_count, void **device)
{
	hsa_amd_memory_pool_t coarse = { (uintptr_t)pool_of_system(MEMORY_COARSE) };
	return hsa_amd_memory_lock_to_pool(host, bytes, agents, agent_count, coarse, 0, device);
}

hsa_status_t hsa_amd_memory_unlock(void *host)
{
	if (!runtime_is_open())
		return fail_closed();
	uint64_t lock_count = 0;
	pthread_mutex_lock(&lock);
	for (struct mapping *mapping = first_at(host); mapping; mapping = next_at_same_start(mapping)) {
		bool is_first_held = !lock_count && mapping->lock_count;
		lock_count += mapping->lock_count;
		mapping->lock_count -= is_first_held;
	}
	for (struct mapping *mapping; lock_count == 1 && (mapping = first_at(host));)
		remove_mapping(mapping);
	pthread_mutex_unlock(&lock);
	return lock_count ? HSA_STATUS_SUCCESS : fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%p is not locked", host);
}

static bool holds(const void *start, size_t bytes, const void *address)
{
	return (uintptr_t)address - (uintptr_t)start < bytes;
}

static struct mapping *find_mapping(const void *address)
{
	struct mapping *at_start = first_at(address);
	if (at_start)
		return at_start;
	list_for_each (mapping, &mappings, struct mapping, link) {
		const struct memory_range *range = &mapping->range;
		if (holds(range->host, range->bytes, address) || holds(range->device, range->bytes, address))
			return mapping;
	}
	return NULL;
}

bool locks_describe(const void *address, struct memory_range *range)
{
	pthread_mutex_lock(&lock);
	const struct mapping *mapping = find_mapping(address);
	if (mapping)
		*range = mapping->range;
	pthread_mutex_unlock(&lock);
	return mapping != NULL;
}

bool locks_set_user_data(const void *address, void *user_data)
{
	pthread_mutex_lock(&lock);
	struct mapping *mapping = find_mapping(address);
	if (mapping)
		mapping->range.user_data = user_data;
	pthread_mutex_unlock(&lock);
	return mapping != NULL;
}

void *locks_host_address(const void *address)
{
	struct memory_range range;
	if (!moved_count || heap_describe(address, &range) || !locks_describe(address, &range) ||
	    !holds(range.device, range.bytes, address))
		return (void *)address;
	return (char *)range.host + ((const char *)address - (char *)range.device);
}

void locks_close(void)
{
	list_for_each_safe (mapping, &mappings, struct mapping, link)
		remove_mapping(mapping);
}
