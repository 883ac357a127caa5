/* Locked ranges of the application's own memory. They may overlap, and one start may be locked many times.
 * hsa_amd_memory_unlock() names only a start, so all of a start's mappings last until its last unlock. */
#include <stdlib.h>

#include "runtime/core/runtime.h"
#include "runtime/svm/address_map.h"
#include "util/list.h"
#include "util/table.h"

/* One address of a mapping: the host's, or a GPU's other one. */
struct side {
	struct address_entry entry;
	struct mapping *mapping; /* NULL if this side is not in the map */
};

struct mapping {
	struct list link; /* among those of its start, the longest first */
	struct memory_range range;
	struct side host, device; /* the heap answers for the runtime's own memory, which needs nothing of the driver */
};

struct start {
	struct table_link link;
	struct list mappings;
	uint64_t lock_count;
};

static struct table starts;        /* under the lock of the address map */
static _Atomic size_t moved_count; /* of mappings whose device address is not the host's */

static void **describe_mapping(struct address_entry *entry, const void *address, struct memory_range *range)
{
	(void)address;
	struct mapping *mapping = container_of(entry, struct side, entry)->mapping;
	*range = mapping->range;
	return &mapping->range.user_data;
}

static const struct address_kind locked_kind = { HSA_EXT_POINTER_TYPE_LOCKED, describe_mapping };

static struct start *find_start(const void *host)
{
	struct table_link *link = table_find(&starts, (uintptr_t)host);
	return link ? container_of(link, struct start, link) : NULL;
}

static bool lock_again(const void *host, size_t bytes, const struct pool *pool, void **device)
{
	struct start *start = find_start(host);
	if (!start)
		return false;
	list_for_each (mapping, &start->mappings, struct mapping, link) {
		if (mapping->range.bytes < bytes)
			break;
		if (mapping->range.pool == pool) {
			start->lock_count++;
			*device = mapping->range.device;
			return true;
		}
	}
	return false;
}

static void enter(struct side *side, struct mapping *mapping, const void *address)
{
	side->mapping = mapping;
	address_map_add(&side->entry, &locked_kind, address, mapping->range.bytes);
}

/* Takes `spare` if the start is new, and else frees it. */
static void add_mapping(struct mapping *mapping, bool is_own, struct start *spare)
{
	const struct memory_range *range = &mapping->range;
	struct start *start = find_start(range->host);
	if (start) {
		free(spare);
	} else {
		start = spare;
		list_init(&start->mappings);
		table_insert(&starts, &start->link, (uintptr_t)range->host);
	}
	start->lock_count++;
	struct list *shorter = start->mappings.next;
	while (shorter != &start->mappings && container_of(shorter, struct mapping, link)->range.bytes > range->bytes)
		shorter = shorter->next;
	list_append(shorter, &mapping->link);
	if (!is_own)
		enter(&mapping->host, mapping, range->host);
	if (range->device != range->host) {
		enter(&mapping->device, mapping, range->device);
		moved_count++;
	}
}

static void withdraw(struct start *start)
{
	list_for_each (mapping, &start->mappings, struct mapping, link) {
		if (mapping->host.mapping)
			address_map_remove(&mapping->host.entry);
		if (mapping->device.mapping) {
			address_map_remove(&mapping->device.entry);
			moved_count--;
		}
	}
}

static void release(struct start *start)
{
	list_for_each_safe (mapping, &start->mappings, struct mapping, link) {
		const struct memory_range *range = &mapping->range;
		if (mapping->host.mapping)
			runtime.driver->ops->unlock(runtime.driver, range->host, range->bytes, range->device);
		free(mapping);
	}
	free(start);
}

static hsa_status_t lock_range(void *host, size_t bytes, const struct pool *pool, void **device)
{
	address_map_lock();
	bool was_locked = lock_again(host, bytes, pool, device);
	address_map_unlock();
	if (was_locked)
		return HSA_STATUS_SUCCESS;

	struct mapping *mapping = calloc(1, sizeof(*mapping));
	struct start *start = calloc(1, sizeof(*start));
	bool is_own = range_is_runtimes(address_describe(host));
	void *on_device = host;
	hsa_status_t status = mapping && start ? HSA_STATUS_SUCCESS : fail_no_memory("a locked range's record");
	if (!status && !is_own)
		status = runtime.driver->ops->lock(runtime.driver, host, bytes, pool->kind, &on_device);
	if (status || !mapping || !start) {
		free(mapping);
		free(start);
		return status;
	}
	mapping->range = (struct memory_range){ .host = host, .device = on_device, .bytes = bytes, .pool = pool };
	address_map_lock();
	add_mapping(mapping, is_own, start);
	address_map_unlock();
	*device = on_device;
	return HSA_STATUS_SUCCESS;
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
	address_map_lock();
	struct start *start = find_start(host);
	bool is_last = start && !--start->lock_count;
	if (is_last) {
		table_remove(&starts, &start->link);
		withdraw(start);
	}
	address_map_unlock();
	if (!start)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%p is not locked", host);
	if (is_last)
		release(start);
	return HSA_STATUS_SUCCESS;
}

void *locks_host_address(const void *address)
{
	if (!moved_count)
		return (void *)address;
	struct memory_range range = address_describe(address);
	uintptr_t offset = (uintptr_t)address - (uintptr_t)range.device;
	return offset < range.bytes ? (char *)range.host + offset : (void *)address;
}

static void release_leftover(struct table_link *link)
{
	struct start *start = container_of(link, struct start, link);
	withdraw(start);
	release(start);
}

void locks_close(void)
{
	table_clear(&starts, release_leftover);
}
