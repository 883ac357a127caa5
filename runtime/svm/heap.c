/* Allocations. A block is a range of the driver's pages, cut into equal slots: many small ones of a power-of-two
 * size, so that a small allocation seldom calls the driver, or a single large one. The bookkeeping lies apart from
 * the blocks, out of the way of kernels. */
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/runtime.h"
#include "runtime/svm/svm.h"
#include "util/list.h"

#define SIZE_CLASSES 9
#define LARGEST_SHARED_BYTES ((size_t)HEAP_GRANULE_BYTES << (SIZE_CLASSES - 1))
#define SHARED_BLOCK_BYTES (4 * LARGEST_SHARED_BYTES)
#define NO_SLOT UINT32_MAX

struct slot {
	const struct pool *pool; /* NULL while it is free */
	void *user_data;
	union {
		size_t bytes;
		uint32_t next_free;
	};
};

struct block {
	char *start;
	size_t bytes, slot_bytes;
	struct list *class; /* NULL for a large allocation */
	struct list link;   /* in its class, while it has room */
	uint32_t slot_count, used_count;
	uint32_t first_free, first_fresh; /* the slots from the fresh one on have never been used */
	struct slot slots[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;           /* of blocks, by address */
static struct block *latest; /* what the last search found, since the next often wants the same */
static struct list classes[MEMORY_CODE][SIZE_CLASSES];

static int compare_blocks(const void *left, const void *right)
{
	const struct block *a = left, *b = right;
	if ((uintptr_t)a->start < (uintptr_t)b->start)
		return (uintptr_t)b->start - (uintptr_t)a->start >= a->bytes ? -1 : 0;
	return (uintptr_t)a->start - (uintptr_t)b->start >= b->bytes;
}

static struct block *find_block(const void *address)
{
	struct block key = { .start = (char *)address, .bytes = 1 };
	if (!latest || compare_blocks(&key, latest)) {
		struct block **found = tfind(&key, &tree, compare_blocks);
		latest = found ? *found : NULL;
	}
	return latest;
}

static void release_block(void *argument)
{
	struct block *block = argument;
	runtime.driver->ops->free(runtime.driver, block->start, block->bytes);
	free(block);
}

static hsa_status_t create_block(enum memory_kind kind, size_t bytes, size_t slot_bytes, struct block **out)
{
	uint32_t slot_count = bytes / slot_bytes;
	struct block *block = malloc(sizeof(*block) + slot_count * sizeof(*block->slots));
	if (!block)
		return fail_no_memory("an allocation's record");
	void *start;
	hsa_status_t status = runtime.driver->ops->allocate(runtime.driver, bytes, kind, &start);
	if (status) {
		free(block);
		return status;
	}
	*block = (struct block){ start, bytes, slot_bytes, .slot_count = slot_count, .first_free = NO_SLOT };
	list_init(&block->link);
	*out = block;
	return HSA_STATUS_SUCCESS;
}

static struct list *class_of(enum memory_kind kind, size_t bytes, size_t *slot_bytes)
{
	struct list *class = classes[kind];
	for (*slot_bytes = HEAP_GRANULE_BYTES; *slot_bytes < bytes; *slot_bytes *= 2)
		class++;
	if (!class->next)
		list_init(class);
	return class;
}

/* Called with the lock, which it drops while the driver works. */
static hsa_status_t block_with_room(enum memory_kind kind, size_t bytes, struct block **out)
{
	size_t slot_bytes = align_up(bytes, getpagesize());
	struct list *class = bytes <= LARGEST_SHARED_BYTES ? class_of(kind, bytes, &slot_bytes) : NULL;
	if (class && (*out = list_first(class, struct block, link)))
		return HSA_STATUS_SUCCESS;

	struct block *block = NULL;
	pthread_mutex_unlock(&lock);
	hsa_status_t status = create_block(kind, class ? SHARED_BLOCK_BYTES : slot_bytes, slot_bytes, &block);
	pthread_mutex_lock(&lock);
	if (!block)
		return status;
	if (!tsearch(block, &tree, compare_blocks)) {
		release_block(block);
		return fail_no_memory("an allocation's record");
	}
	block->class = class;
	if (class)
		list_append(class, &block->link);
	*out = block;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t heap_allocate(const struct pool *pool, size_t bytes, void **out)
{
	struct block *block = NULL;
	pthread_mutex_lock(&lock);
	hsa_status_t status = block_with_room(pool->kind, bytes, &block);
	if (!block) {
		pthread_mutex_unlock(&lock);
		return status;
	}
	bool is_fresh = block->first_free == NO_SLOT;
	uint32_t index = is_fresh ? block->first_fresh++ : block->first_free;
	if (!is_fresh)
		block->first_free = block->slots[index].next_free;
	block->slots[index] = (struct slot){ .pool = pool, .bytes = bytes };
	if (++block->used_count == block->slot_count)
		list_remove(&block->link);
	*out = block->start + index * block->slot_bytes;
	pthread_mutex_unlock(&lock);

	if (!is_fresh)
		memset(*out, 0, bytes);
	return HSA_STATUS_SUCCESS;
}

/* The slot in use that `address` lies in, or NULL. Its block is then `latest`. */
static struct slot *find_slot(const void *address, char **start)
{
	struct block *block = find_block(address);
	if (!block)
		return NULL;
	size_t index = ((const char *)address - block->start) / block->slot_bytes;
	if (index >= block->first_fresh || !block->slots[index].pool)
		return NULL;
	*start = block->start + index * block->slot_bytes;
	return &block->slots[index];
}

/* True if the block is no longer needed. A class keeps its last one, or one allocation could call the driver again
 * and again. */
static bool free_slot(struct block *block, struct slot *slot)
{
	*slot = (struct slot){ .next_free = block->first_free };
	block->first_free = slot - block->slots;
	if (block->class && list_empty(&block->link))
		list_append(block->class, &block->link);
	return --block->used_count == 0 && (!block->class || block->class->next != block->class->prev);
}

hsa_status_t heap_free(void *address)
{
	char *start = NULL;
	struct block *unneeded = NULL;
	pthread_mutex_lock(&lock);
	struct slot *slot = find_slot(address, &start);
	if (slot && start == address && free_slot(latest, slot)) {
		unneeded = latest;
		latest = NULL;
		list_remove(&unneeded->link);
		tdelete(unneeded, &tree, compare_blocks);
	}
	pthread_mutex_unlock(&lock);
	if (unneeded)
		release_block(unneeded);
	if (start != address)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%p is not the start of a live allocation", address);
	return HSA_STATUS_SUCCESS;
}

bool heap_describe(const void *address, struct memory_range *range)
{
	char *start = NULL;
	pthread_mutex_lock(&lock);
	const struct slot *slot = find_slot(address, &start);
	bool found = slot && (size_t)((const char *)address - start) < slot->bytes;
	if (found)
		*range = (struct memory_range){ start, start, slot->bytes, slot->pool, slot->user_data };
	pthread_mutex_unlock(&lock);
	return found;
}

bool heap_set_user_data(const void *address, void *user_data)
{
	char *start;
	pthread_mutex_lock(&lock);
	struct slot *slot = find_slot(address, &start);
	if (slot)
		slot->user_data = user_data;
	pthread_mutex_unlock(&lock);
	return slot != NULL;
}

void heap_close(void)
{
	tdestroy(tree, release_block);
	tree = latest = NULL;
	memset(classes, 0, sizeof(classes));
}
