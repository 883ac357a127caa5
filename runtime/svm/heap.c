/* Allocations. A block is a range of the driver's pages, cut into equal slots: many small ones of a power-of-two
 * size, so that a small allocation seldom calls the driver, or a single large one. The bookkeeping lies apart from
 * the blocks, out of the way of kernels. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/backing.h"
#include "runtime/core/runtime.h"
#include "runtime/svm/address_map.h"
#include "util/list.h"

#define SIZE_CLASSES 9
#define LARGEST_SHARED_BYTES ((size_t)HEAP_GRANULE_BYTES << (SIZE_CLASSES - 1))
#define SHARED_BLOCK_BYTES (4 * LARGEST_SHARED_BYTES)
#define NO_SLOT UINT32_MAX
#define NO_FILE (-1)

struct slot {
	const struct pool *pool; /* NULL while it is free */
	void *user_data;
	union {
		size_t bytes;
		uint32_t next_free;
	};
};

struct block {
	struct address_entry entry;
	struct list heap_link;
	char *start;
	size_t bytes, slot_bytes;
	bool is_file;       /* its pages are those of a memory file, and not the driver's */
	struct list *class; /* NULL for a large allocation */
	struct list link;   /* in its class, while it has room */
	uint32_t slot_count, used_count;
	uint32_t first_free, first_fresh; /* the slots from the fresh one on have never been used */
	struct slot slots[];
};

/* Both under the lock of the address map. */
static struct list blocks = LIST_INITIALIZER(blocks);
static struct list classes[MEMORY_CODE][SIZE_CLASSES];

/* The slot in use that `address` lies in, or NULL. */
static struct slot *find_slot(struct block *block, const void *address, char **start)
{
	size_t index = ((const char *)address - block->start) / block->slot_bytes;
	if (index >= block->first_fresh || !block->slots[index].pool)
		return NULL;
	*start = block->start + index * block->slot_bytes;
	return &block->slots[index];
}

static void **describe_allocation(struct address_entry *entry, const void *address, struct memory_range *range)
{
	char *start = NULL;
	struct slot *slot = find_slot(container_of(entry, struct block, entry), address, &start);
	if (!slot || (size_t)((const char *)address - start) >= slot->bytes)
		return NULL;
	*range = (struct memory_range){ .host = start, .device = start, .bytes = slot->bytes, .pool = slot->pool };
	return &slot->user_data;
}

static const struct address_kind heap_kind = { HSA_EXT_POINTER_TYPE_HSA, describe_allocation };

static void withdraw_block(struct block *block)
{
	address_map_remove(&block->entry);
	list_remove(&block->heap_link);
	list_remove(&block->link);
}

static void release_block(struct block *block)
{
	if (block->is_file)
		backing_unmap(block->start, block->bytes);
	else
		runtime.driver->ops->free(runtime.driver, block->start, block->bytes);
	free(block);
}

static void enter_block(struct block *block)
{
	address_map_add(&block->entry, &heap_kind, block->start, block->bytes);
	list_append(&blocks, &block->heap_link);
}

static hsa_status_t create_block(enum memory_kind kind, int fd, size_t bytes, size_t slot_bytes, struct block **out)
{
	uint32_t slot_count = bytes / slot_bytes;
	struct block *block = malloc(sizeof(*block) + slot_count * sizeof(*block->slots));
	if (!block)
		return fail_no_memory("an allocation's record");
	void *start;
	hsa_status_t status = fd == NO_FILE ? runtime.driver->ops->allocate(runtime.driver, bytes, kind, &start)
	                                    : backing_map(fd, bytes, kind, &start);
	if (status) {
		free(block);
		return status;
	}
	*block = (struct block){ .start = start,
		                 .bytes = bytes,
		                 .slot_bytes = slot_bytes,
		                 .is_file = fd != NO_FILE,
		                 .slot_count = slot_count,
		                 .first_free = NO_SLOT };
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
	address_map_unlock();
	hsa_status_t status = create_block(kind, NO_FILE, class ? SHARED_BLOCK_BYTES : slot_bytes, slot_bytes, &block);
	address_map_lock();
	if (!block)
		return status;
	enter_block(block);
	block->class = class;
	if (class)
		list_append(class, &block->link);
	*out = block;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t heap_allocate(const struct pool *pool, size_t bytes, void **out)
{
	struct block *block = NULL;
	address_map_lock();
	hsa_status_t status = block_with_room(pool->kind, bytes, &block);
	if (!block) {
		address_map_unlock();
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
	pools_note_use((int64_t)block->slot_bytes);
	address_map_unlock();

	if (!is_fresh)
		memset(*out, 0, bytes);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t heap_map_file(const struct pool *pool, int fd, size_t bytes, void **out)
{
	struct block *block = NULL;
	hsa_status_t status = create_block(pool->kind, fd, bytes, bytes, &block);
	if (!block)
		return status;
	block->slots[0] = (struct slot){ .pool = pool, .bytes = bytes };
	block->used_count = block->first_fresh = 1;
	*out = block->start;
	pools_note_use((int64_t)bytes);
	address_map_lock();
	enter_block(block);
	address_map_unlock();
	return HSA_STATUS_SUCCESS;
}

/* True if the block is no longer needed. A class keeps its last one, or one allocation could call the driver again
 * and again. */
static bool free_slot(struct block *block, struct slot *slot)
{
	pools_note_use(-(int64_t)block->slot_bytes);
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
	address_map_lock();
	struct address_entry *entry = address_map_find(address);
	struct block *block = entry && entry->kind == &heap_kind ? container_of(entry, struct block, entry) : NULL;
	struct slot *slot = block ? find_slot(block, address, &start) : NULL;
	if (slot && start == address && free_slot(block, slot))
		withdraw_block(unneeded = block);
	address_map_unlock();
	if (unneeded)
		release_block(unneeded);
	if (start != address)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%p is not the start of a live allocation", address);
	return HSA_STATUS_SUCCESS;
}

void heap_close(void)
{
	list_for_each_safe (block, &blocks, struct block, heap_link) {
		withdraw_block(block);
		release_block(block);
	}
	memset(classes, 0, sizeof(classes));
}
