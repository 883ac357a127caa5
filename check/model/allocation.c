#include "check/model/allocation.h"

#include <stdlib.h>

#include "check/model/lock.h"
#include "check/model/shadow.h"

static struct range_tree allocations, mappings;
static struct allocation *last_found;

struct allocation *allocation_add(enum memory_kind kind, const void *start, size_t bytes, uint32_t site)
{
	struct allocation *allocation = NEW(struct allocation);
	*allocation = (struct allocation){ .references = 1,
		                           .kind = kind,
		                           .start = (uintptr_t)start,
		                           .bytes = bytes,
		                           .made = site,
		                           .is_entered = true };
	list_init(&allocation->link);
	bytes += allocation_is_svm(allocation) ? RED_ZONE_BYTES : 0;
	range_insert(&allocations, &allocation->node, allocation->start, allocation->start + bytes - 1);
	if (kind != MEMORY_HOST_POINTER && kind != MEMORY_HEAP)
		shadow_clear(allocation->start, bytes);
	shadow_watch(allocation->start, bytes);
	last_found = NULL;
	return allocation;
}

void allocation_remove(struct allocation *allocation)
{
	if (!allocation->is_entered)
		return;
	allocation->is_entered = false;
	range_remove(&allocations, &allocation->node);
	list_remove(&allocation->link);
	last_found = NULL;
	for (struct mapping *mapping; (mapping = mapping_at(allocation->start, allocation->bytes));)
		mapping_remove(mapping);
	/* The application's own memory lives on, and with it what was done there. */
	if (allocation->kind != MEMORY_HOST_POINTER)
		shadow_clear(allocation->start, allocation->bytes);
	allocation_drop(allocation);
}

struct allocation *allocation_hold(struct allocation *allocation)
{
	if (allocation)
		allocation->references++;
	return allocation;
}

void allocation_drop(struct allocation *allocation)
{
	if (allocation && !--allocation->references)
		free(allocation);
}

struct allocation *allocation_after(uintptr_t start, size_t bytes, const struct allocation *previous)
{
	struct range_node *node = range_next(&allocations, start, start + bytes - 1, previous ? &previous->node : NULL);
	return node ? container_of(node, struct allocation, node) : NULL;
}

struct allocation *allocation_at(uintptr_t address)
{
	if (!last_found || address < last_found->node.first || address > last_found->node.last)
		last_found = allocation_after(address, 1, NULL);
	return last_found;
}

const char *allocation_kind_name(const struct allocation *allocation)
{
	static const char *const names[] = {
		[MEMORY_BUFFER] = "a buffer or image",
		[MEMORY_HOST_POINTER] = "an object with CL_MEM_USE_HOST_PTR",
		[MEMORY_COARSE_SVM] = "coarse-grained SVM",
		[MEMORY_FINE_SVM] = "fine-grained SVM without atomics",
		[MEMORY_ATOMIC_SVM] = "fine-grained SVM with atomics",
		[MEMORY_HEAP] = "a block of the host's heap",
	};
	return names[allocation->kind];
}

struct mapping *mapping_add(uintptr_t start, size_t bytes, bool writes, struct record record)
{
	struct mapping *mapping = NEW(struct mapping);
	*mapping = (struct mapping){ .record = record, .writes = writes };
	range_insert(&mappings, &mapping->node, start, start + bytes - 1);
	return mapping;
}

struct mapping *mapping_after(uintptr_t start, size_t bytes, const struct mapping *previous)
{
	struct range_node *node = range_next(&mappings, start, start + bytes - 1, previous ? &previous->node : NULL);
	return node ? container_of(node, struct mapping, node) : NULL;
}

struct mapping *mapping_at(uintptr_t start, size_t bytes)
{
	struct mapping *found = NULL;
	for (struct mapping *next;
	     mappings.root && !(found && found->writes) && (next = mapping_after(start, bytes, found));)
		found = next;
	return found;
}

struct mapping *mapping_from(uintptr_t start)
{
	struct range_node *node = range_find(&mappings, start);
	return node && node->first == start ? container_of(node, struct mapping, node) : NULL;
}

void mapping_remove(struct mapping *mapping)
{
	range_remove(&mappings, &mapping->node);
	free(mapping);
}
