/* The one map of the addresses that the runtime knows. The heap, the locks and the mappings of virtual memory enter
 * their ranges in it, each as a kind. */
#pragma once

#include "runtime/svm/svm.h"
#include "util/range_tree.h"

/* What is known of the range that an address lies in. */
struct memory_range {
	hsa_amd_pointer_type_t type; /* HSA_EXT_POINTER_TYPE_UNKNOWN, with all else zero, if it lies in none */
	void *host, *device;
	size_t bytes;
	const struct pool *pool;
	void *user_data;
	bool may_adjoin; /* the application may use it and the next range as one */
};

/* False for the application's own memory, locked or not. */
static inline bool range_is_runtimes(struct memory_range range)
{
	return range.type == HSA_EXT_POINTER_TYPE_HSA || range.type == HSA_EXT_POINTER_TYPE_IPC;
}

struct address_entry;

struct address_kind {
	hsa_amd_pointer_type_t type;
	/* Fills `range` but for its type and user data, and returns where the user data is kept. NULL if that part of
	 * the entry is not in use. Runs under the map's lock. */
	void **(*describe)(struct address_entry *entry, const void *address, struct memory_range *range);
};

struct address_entry {
	struct range_node node;
	const struct address_kind *kind;
};

/* It also guards what the entries' owners keep about them. It is never held while the driver works. */
void address_map_lock(void);
void address_map_unlock(void);

/* These three need the lock. Where entries overlap, the one that starts nearest to the address is found. */
void address_map_add(struct address_entry *entry, const struct address_kind *kind, const void *start, size_t bytes);
void address_map_remove(struct address_entry *entry);
struct address_entry *address_map_find(const void *address);

struct memory_range address_describe(const void *address);
MUST_CHECK bool address_set_user_data(const void *address, void *user_data);
