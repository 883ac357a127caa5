/* The addresses of hsa_amd_vmem_*: reservations, and the mappings in them. The host can use a mapping at once, since it
 * does all copies. The GPUs get it when one is granted access. */
#include "runtime/svm/virtual.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/core/backing.h"
#include "runtime/core/runtime.h"
#include "runtime/svm/address_map.h"

#define MAX_RESERVED_BYTES (UINT64_C(1) << 47)

struct reservation {
	struct range_node node;
	void *padded; /* what the driver gave, with room to align */
	size_t padded_bytes;
	uint32_t users;       /* threads that have `lock`, or wait for it */
	pthread_mutex_t lock; /* for its mappings */
	struct range_tree mappings;
};

struct mapping {
	struct address_entry entry;
	struct range_node node;
	struct vmem_handle *handle;
	void *user_data;
	hsa_access_permission_t permissions[RUNTIME_MAX_AGENTS];
	hsa_access_permission_t on_gpus; /* as the driver has it */
};

static struct range_tree reservations; /* with their `users`, under the lock of the address map */

static void *start_of(const struct range_node *node)
{
	return (void *)node->first;
}

static size_t bytes_of(const struct range_node *node)
{
	return node->last - node->first + 1;
}

static bool is_whole_pages(const void *start, size_t bytes)
{
	return bytes && bytes < MAX_RESERVED_BYTES && ((uintptr_t)start | bytes) % getpagesize() == 0;
}

/* Room to align would keep the next reservation from adjoining one that got its wish. So it is added only if needed. */
static hsa_status_t find_addresses(struct reservation *reservation, size_t bytes, uint64_t wish, size_t alignment)
{
	struct driver *driver = runtime.driver;
	for (size_t padding = 0;; padding = alignment) {
		reservation->padded = (void *)wish;
		reservation->padded_bytes = bytes + padding;
		hsa_status_t status = driver->ops->reserve(driver, reservation->padded_bytes, &reservation->padded);
		if (status || padding || (uintptr_t)reservation->padded % alignment == 0)
			return status;
		driver->ops->unreserve(driver, reservation->padded, reservation->padded_bytes);
	}
}

hsa_status_t hsa_amd_vmem_address_reserve_align(void **address, size_t bytes, uint64_t wish, uint64_t alignment,
                                                uint64_t flags)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!address)
		return fail_null("va");
	size_t page = getpagesize();
	if (!bytes || bytes % page || flags || (alignment && !is_power_of_two(alignment)))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "a reservation has whole pages, an alignment that is a power of two, and no flags");
	if (MAX(bytes, alignment) >= MAX_RESERVED_BYTES)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "the process has too few addresses for %zu bytes",
		            bytes);
	struct reservation *reservation = malloc(sizeof(*reservation));
	if (!reservation)
		return fail_no_memory("a reservation");
	alignment = MAX(alignment, page);
	*reservation = (struct reservation){ .lock = PTHREAD_MUTEX_INITIALIZER };
	hsa_status_t status = find_addresses(reservation, bytes, wish, alignment);
	if (status) {
		free(reservation);
		return status;
	}
	uintptr_t start = align_up((uintptr_t)reservation->padded, alignment);
	address_map_lock();
	range_insert(&reservations, &reservation->node, start, start + bytes - 1);
	address_map_unlock();
	*address = (void *)start;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t bytes, uint64_t wish, uint64_t flags)
{
	return hsa_amd_vmem_address_reserve_align(address, bytes, wish, 0, flags);
}

static void release(struct reservation *reservation)
{
	runtime.driver->ops->unreserve(runtime.driver, reservation->padded, reservation->padded_bytes);
	free(reservation);
}

static struct reservation *find_reservation(const void *address)
{
	struct range_node *node = range_find(&reservations, (uintptr_t)address);
	return node ? container_of(node, struct reservation, node) : NULL;
}

hsa_status_t hsa_amd_vmem_address_free(void *address, size_t bytes)
{
	if (!runtime_is_open())
		return fail_closed();
	address_map_lock();
	struct reservation *reservation = find_reservation(address);
	bool exists = reservation && start_of(&reservation->node) == address;
	bool is_whole = exists && bytes_of(&reservation->node) == bytes;
	bool is_unused = is_whole && !reservation->users && !reservation->mappings.root;
	if (is_unused)
		range_remove(&reservations, &reservation->node);
	address_map_unlock();
	if (!exists)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%p is not the start of a reservation", address);
	if (!is_whole)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the reservation at %p does not have %zu bytes", address,
		            bytes);
	if (!is_unused)
		return fail(HSA_STATUS_ERROR_RESOURCE_FREE, "the reservation at %p still has a mapping", address);
	release(reservation);
	return HSA_STATUS_SUCCESS;
}

/* Locks the reservation that has all these bytes. NULL if there is none. */
static struct reservation *enter(const void *start, size_t bytes)
{
	address_map_lock();
	struct reservation *reservation = find_reservation(start);
	if (reservation && bytes - 1 <= reservation->node.last - (uintptr_t)start)
		reservation->users++;
	else
		reservation = NULL;
	address_map_unlock();
	if (reservation)
		pthread_mutex_lock(&reservation->lock);
	return reservation;
}

static void leave(struct reservation *reservation)
{
	pthread_mutex_unlock(&reservation->lock);
	address_map_lock();
	reservation->users--;
	address_map_unlock();
}

static struct mapping *find_mapping(const struct reservation *reservation, const char *address)
{
	struct range_node *node = range_find(&reservation->mappings, (uintptr_t)address);
	return node ? container_of(node, struct mapping, node) : NULL;
}

static void **describe_mapping(struct address_entry *entry, const void *address, struct memory_range *range)
{
	(void)address;
	struct mapping *mapping = container_of(entry, struct mapping, entry);
	void *start = start_of(&mapping->node);
	*range = (struct memory_range){ .host = start,
		                        .device = start,
		                        .bytes = bytes_of(&mapping->node),
		                        .pool = mapping->handle->pool,
		                        .may_adjoin = true };
	return &mapping->user_data;
}

static const struct address_kind mapping_kind = { HSA_EXT_POINTER_TYPE_HSA, describe_mapping };

static hsa_status_t add_mapping(struct reservation *reservation, void *start, size_t bytes, size_t offset,
                                struct vmem_handle *handle)
{
	uintptr_t first = (uintptr_t)start, last = first + bytes - 1;
	if (offset % getpagesize() || offset > handle->bytes || bytes > handle->bytes - offset)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "%zu bytes from %zu on are not whole pages of a handle of %zu", bytes, offset,
		            handle->bytes);
	if (range_next(&reservation->mappings, first, last, NULL))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "some of the %zu bytes at %p are mapped already", bytes,
		            start);
	struct mapping *mapping = calloc(1, sizeof(*mapping));
	if (!mapping)
		return fail_no_memory("a mapping");
	hsa_status_t status = backing_place(handle->fd, offset, start, bytes);
	if (status) {
		backing_withdraw(start, bytes); /* a failure may leave a hole */
		free(mapping);
		return status;
	}
	mapping->handle = handle;
	range_insert(&reservation->mappings, &mapping->node, first, last);
	address_map_lock();
	address_map_add(&mapping->entry, &mapping_kind, start, bytes);
	address_map_unlock();
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_map(void *start, size_t bytes, size_t offset, hsa_amd_vmem_alloc_handle_t number,
                              uint64_t flags)
{
	if (!runtime_is_open())
		return fail_closed();
	struct reservation *reservation = is_whole_pages(start, bytes) && !flags ? enter(start, bytes) : NULL;
	if (!reservation)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "a mapping takes whole pages of one reservation, and no flags");
	struct vmem_handle *handle = vmem_handle_use(number);
	hsa_status_t status =
	        handle ? add_mapping(reservation, start, bytes, offset, handle)
	               : fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "memory_handle is not a handle of virtual memory");
	if (status && handle)
		vmem_handle_end_use(handle);
	leave(reservation);
	return status;
}

static void remove_mapping(struct reservation *reservation, struct mapping *mapping)
{
	address_map_lock();
	address_map_remove(&mapping->entry);
	address_map_unlock();
	range_remove(&reservation->mappings, &mapping->node);
	if (mapping->on_gpus)
		runtime.driver->ops->unmap(runtime.driver, start_of(&mapping->node));
	backing_withdraw(start_of(&mapping->node), bytes_of(&mapping->node));
	vmem_handle_end_use(mapping->handle);
	free(mapping);
}

/* As enter(), for bytes that are one or more whole mappings. */
static struct reservation *enter_mappings(char *start, size_t bytes, hsa_status_t *status)
{
	struct reservation *reservation = enter(start, 1);
	const struct mapping *mapping = reservation ? find_mapping(reservation, start) : NULL;
	hsa_status_t refusal = mapping ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_ERROR_INVALID_ALLOCATION;
	for (size_t covered = 0; mapping && start_of(&mapping->node) == start + covered && covered < bytes;) {
		covered += bytes_of(&mapping->node);
		if (covered == bytes)
			return reservation;
		mapping = find_mapping(reservation, start + covered);
	}
	if (reservation)
		leave(reservation);
	*status = fail(refusal, "the %zu bytes at %p are not whole mappings", bytes, (void *)start);
	return NULL;
}

hsa_status_t hsa_amd_vmem_unmap(void *start, size_t bytes)
{
	if (!runtime_is_open())
		return fail_closed();
	hsa_status_t status = HSA_STATUS_SUCCESS;
	struct reservation *reservation = enter_mappings(start, bytes, &status);
	if (!reservation)
		return status;
	for (char *next = start; next < (char *)start + bytes;) {
		struct mapping *mapping = find_mapping(reservation, next);
		next += bytes_of(&mapping->node);
		remove_mapping(reservation, mapping);
	}
	leave(reservation);
	return HSA_STATUS_SUCCESS;
}

static uint32_t agent_index(hsa_agent_t handle)
{
	uint32_t index = 0;
	while (agent_handle(runtime.agents[index]).handle != handle.handle)
		index++;
	return index;
}

/* The GPUs share their page tables' entries here, and a page that they can write they can also read. */
static hsa_status_t grant(struct mapping *mapping, const hsa_amd_memory_access_desc_t *grants, size_t count)
{
	struct driver *driver = runtime.driver;
	for (size_t i = 0; i < count; i++)
		mapping->permissions[agent_index(grants[i].agent_handle)] = grants[i].permissions;
	uint32_t wanted = ACCESS_PERMISSION_NONE;
	for (uint32_t i = 0; i < driver->gpu_count; i++)
		wanted |= mapping->permissions[i];
	if (wanted & HSA_ACCESS_PERMISSION_WO)
		wanted = HSA_ACCESS_PERMISSION_RW;
	if (wanted == mapping->on_gpus)
		return HSA_STATUS_SUCCESS;

	void *start = start_of(&mapping->node);
	hsa_status_t status = HSA_STATUS_SUCCESS;
	if (mapping->on_gpus)
		driver->ops->unmap(driver, start);
	if (wanted)
		status = driver->ops->map(driver, start, bytes_of(&mapping->node), mapping->handle->pool->kind,
		                          wanted == HSA_ACCESS_PERMISSION_RW);
	mapping->on_gpus = status ? ACCESS_PERMISSION_NONE : wanted;
	for (uint32_t i = 0; status && i < driver->gpu_count; i++)
		mapping->permissions[i] = mapping->on_gpus;
	return status;
}

hsa_status_t hsa_amd_vmem_set_access(void *start, size_t bytes, const hsa_amd_memory_access_desc_t *grants,
                                     size_t count)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!grants || !count)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "access is for at least one agent");
	for (size_t i = 0; i < count; i++) {
		if (!agent_from_handle(grants[i].agent_handle))
			return fail_agent(grants[i].agent_handle);
		if ((uint32_t)grants[i].permissions > HSA_ACCESS_PERMISSION_RW)
			return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%d is not a permission", grants[i].permissions);
	}
	hsa_status_t status = HSA_STATUS_SUCCESS;
	struct reservation *reservation = enter_mappings(start, bytes, &status);
	if (!reservation)
		return status;
	for (char *next = start; !status && next < (char *)start + bytes;) {
		struct mapping *mapping = find_mapping(reservation, next);
		next += bytes_of(&mapping->node);
		status = grant(mapping, grants, count);
	}
	leave(reservation);
	return status;
}

/* The mapping that `address` lies in, with its reservation entered. NULL if there is none. */
static struct mapping *enter_mapping(const void *address, struct reservation **reservation)
{
	*reservation = enter(address, 1);
	struct mapping *mapping = *reservation ? find_mapping(*reservation, address) : NULL;
	if (*reservation && !mapping)
		leave(*reservation);
	return mapping;
}

static hsa_status_t fail_unmapped(const void *address)
{
	return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%p lies in no mapping of virtual memory", address);
}

hsa_status_t hsa_amd_vmem_get_access(void *address, hsa_access_permission_t *permission, hsa_agent_t agent)
{
	if (!agent_from_handle(agent))
		return fail_agent(agent);
	if (!permission)
		return fail_null("perms");
	struct reservation *reservation;
	const struct mapping *mapping = enter_mapping(address, &reservation);
	if (!mapping)
		return fail_unmapped(address);
	*permission = mapping->permissions[agent_index(agent)];
	leave(reservation);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t *handle, void *address)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!handle)
		return fail_null("memory_handle");
	struct reservation *reservation;
	const struct mapping *mapping = enter_mapping(address, &reservation);
	if (!mapping)
		return fail_unmapped(address);
	*handle = vmem_handle_hold(mapping->handle);
	leave(reservation);
	return HSA_STATUS_SUCCESS;
}

void virtual_memory_close(void)
{
	for (struct range_node *node; (node = range_next(&reservations, 0, UINT64_MAX, NULL));) {
		struct reservation *reservation = container_of(node, struct reservation, node);
		range_remove(&reservations, node);
		while ((node = range_next(&reservation->mappings, 0, UINT64_MAX, NULL)))
			remove_mapping(reservation, container_of(node, struct mapping, node));
		release(reservation);
	}
	vmem_handles_close();
}
