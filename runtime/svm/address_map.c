#include "runtime/svm/address_map.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct range_tree entries;

void address_map_lock(void)
{
	pthread_mutex_lock(&lock);
}

void address_map_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

void address_map_add(struct address_entry *entry, const struct address_kind *kind, const void *start, size_t bytes)
{
	entry->kind = kind;
	range_insert(&entries, &entry->node, (uintptr_t)start, (uintptr_t)start + bytes - 1);
}

void address_map_remove(struct address_entry *entry)
{
	range_remove(&entries, &entry->node);
}

struct address_entry *address_map_find(const void *address)
{
	struct range_node *node = range_find(&entries, (uintptr_t)address);
	return node ? container_of(node, struct address_entry, node) : NULL;
}

static void **look_up(const void *address, struct memory_range *range)
{
	struct address_entry *entry = address_map_find(address);
	void **user_data = entry ? entry->kind->describe(entry, address, range) : NULL;
	if (user_data) {
		range->type = entry->kind->type;
		range->user_data = *user_data;
	}
	return user_data;
}

struct memory_range address_describe(const void *address)
{
	struct memory_range range = { .type = HSA_EXT_POINTER_TYPE_UNKNOWN };
	address_map_lock();
	look_up(address, &range);
	address_map_unlock();
	return range;
}

bool address_set_user_data(const void *address, void *user_data)
{
	address_map_lock();
	void **place = look_up(address, &(struct memory_range){ 0 });
	if (place)
		*place = user_data;
	address_map_unlock();
	return place != NULL;
}
