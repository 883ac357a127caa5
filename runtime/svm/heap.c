/* Allocations. A block is a range of the driver's pages, cut into equal slots: many small ones of a power-of-two
 * size, so that a small allocation seldom calls the driver, or a single one. That is for large allocations, and for
 * those of a GPU's pools, which may be shown to another process. The bookkeeping lies apart from the blocks, out of the
 * way of kernels. */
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
#define SMALLEST_PAGE_BYTES 4096
/* Each takes two of the 65,530 mappings that Linux gives a process. Further small allocations share blocks. */
#define MAX_SMALL_SINGLES 8192
/* ROCr cuts a GPU's allocations below this size from larger blocks, so programs that stray a little past the end of
 * one work there. A page fault would end their use of the GPU, so spare pages follow. */
#define SMALLEST_BARE_BYTES ((size_t)2 << 20)
#define SPARE_BYTES 16384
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
	bool is_file;            /* its pages are those of a memory file, and not the driver's */
	_Atomic int exported_fd; /* or NO_FILE */
	struct list *class;      /* NULL for a large allocation */
	struct list link;        /* in its class, while it has room */
	uint32_t slot_count, used_count;
	uint32_t first_free, first_fresh; /* the slots from the fresh one on have never been used */
	struct slot slots[];
};

/* All under the lock of the address map. */
static struct list blocks = LIST_INITIALIZER(blocks);
static struct list classes[MEMORY_CODE][SIZE_CLASSES];
static struct list single_classes[MEMORY_CODE][LARGEST_SHARED_BYTES / SMALLEST_PAGE_BYTES]; /* by pages */
static uint32_t small_single_count;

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
static const struct address_kind attached_kind = { HSA_EXT_POINTER_TYPE_IPC, describe_allocation };

static bool is_small_single(const struct block *block)
{
	return block->class && block->slot_count == 1;
}

static void withdraw_block(struct block *block)
{
	address_map_remove(&block->entry);
	small_single_count -= is_small_single(block);
	list_remove(&block->heap_link);
	list_remove(&block->link);
}

static void release_block(struct block *block)
{
	if (block->is_file)
		backing_unmap(block->start, block->bytes);
	else
		runtime.driver->ops->free(runtime.driver, block->start, block->bytes);
	if (block->exported_fd != NO_FILE)
		close(block->exported_fd);
	free(block);
}

static void enter_block(struct block *block, const struct address_kind *kind)
{
	small_single_count += is_small_single(block);
	address_map_add(&block->entry, kind, block->start, block->bytes);
	list_append(&blocks, &block->heap_link);
}

static hsa_status_t find_pages(const struct pool *pool, int fd, size_t bytes, void **start)
{
	struct driver *driver = runtime.driver;
	if (fd != NO_FILE)
		return backing_map(fd, bytes, pool->kind, start);
	return (pool_is_gpus(pool) ? driver->ops->allocate_movable : driver->ops->allocate)(driver, bytes, pool->kind,
	                                                                                    start);
}

static hsa_status_t create_block(const struct pool *pool, int fd, size_t bytes, size_t slot_bytes, struct block **out)
{
	uint32_t slot_count = bytes / slot_bytes;
	struct block *block = malloc(sizeof(*block) + slot_count * sizeof(*block->slots));
	if (!block)
		return fail_no_memory("an allocation's record");
	void *start;
	hsa_status_t status = find_pages(pool, fd, bytes, &start);
	if (status) {
		free(block);
		return status;
	}
	*block = (struct block){ .start = start,
		                 .bytes = bytes,
		                 .slot_bytes = slot_bytes,
		                 .is_file = fd != NO_FILE,
		                 .exported_fd = NO_FILE,
		                 .slot_count = slot_count,
		                 .first_free = NO_SLOT };
	list_init(&block->link);
	*out = block;
	return HSA_STATUS_SUCCESS;
}

/* Rounds both sizes up. NULL for a large allocation. */
static struct list *class_of(const struct pool *pool, size_t *slot_bytes, size_t *block_bytes)
{
	size_t bytes = *slot_bytes;
	size_t spare_bytes = pool_is_gpus(pool) && bytes < SMALLEST_BARE_BYTES ? SPARE_BYTES : 0;
	*block_bytes = *slot_bytes = align_up(bytes + spare_bytes, getpagesize());
	if (bytes > LARGEST_SHARED_BYTES)
		return NULL;
	struct list *class = &single_classes[pool->kind][(bytes - 1) / SMALLEST_PAGE_BYTES];
	if (!pool_is_gpus(pool) || small_single_count >= MAX_SMALL_SINGLES) {
		class = classes[pool->kind];
		for (*slot_bytes = HEAP_GRANULE_BYTES; *slot_bytes < bytes; *slot_bytes *= 2)
			class++;
		*block_bytes = SHARED_BLOCK_BYTES;
	}
	if (!class->next)
		list_init(class);
	return class;
}

/* Called with the lock, which it drops while the driver works. */
static hsa_status_t block_with_room(const struct pool *pool, size_t bytes, struct block **out)
{
	size_t slot_bytes = bytes, block_bytes;
	struct list *class = class_of(pool, &slot_bytes, &block_bytes);
	if (class && (*out = list_first(class, struct block, link)))
		return HSA_STATUS_SUCCESS;

	struct block *block = NULL;
	address_map_unlock();
	hsa_status_t status = create_block(pool, NO_FILE, block_bytes, slot_bytes, &block);
	address_map_lock();
	if (!block)
		return status;
	block->class = class;
	enter_block(block, &heap_kind);
	if (class)
		list_append(class, &block->link);
	*out = block;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t heap_allocate(const struct pool *pool, size_t bytes, void **out)
{
	struct block *block = NULL;
	address_map_lock();
	hsa_status_t status = block_with_room(pool, bytes, &block);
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
	size_t visible_bytes = block->slot_count == 1 ? block->bytes : bytes; /* to another process */
	address_map_unlock();

	if (!is_fresh)
		memset(*out, 0, visible_bytes);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t heap_map_file(const struct pool *pool, hsa_amd_pointer_type_t type, int fd, size_t bytes, void **out)
{
	struct block *block = NULL;
	size_t span = align_up(bytes, getpagesize());
	hsa_status_t status = create_block(pool, fd, span, span, &block);
	if (!block)
		return status;
	block->slots[0] = (struct slot){ .pool = pool, .bytes = bytes };
	block->used_count = block->first_fresh = 1;
	*out = block->start;
	pools_note_use((int64_t)span);
	address_map_lock();
	enter_block(block, type == HSA_EXT_POINTER_TYPE_IPC ? &attached_kind : &heap_kind);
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
	return --block->used_count == 0 &&
	       (!block->class || block->exported_fd != NO_FILE || block->class->next != block->class->prev);
}

/* The slot in use that starts at `address`, or NULL. Needs the lock. */
static struct slot *find_allocation(const void *address, hsa_amd_pointer_type_t type, struct block **block)
{
	struct address_entry *entry = address_map_find(address);
	if (!entry || entry->kind->describe != describe_allocation || entry->kind->type != type)
		return NULL;
	char *start = NULL;
	struct slot *slot = find_slot(*block = container_of(entry, struct block, entry), address, &start);
	return start == address ? slot : NULL;
}

bool heap_free_of_type(void *address, hsa_amd_pointer_type_t type)
{
	struct block *block = NULL;
	address_map_lock();
	struct slot *slot = find_allocation(address, type, &block);
	bool is_unneeded = slot && free_slot(block, slot);
	if (is_unneeded)
		withdraw_block(block);
	address_map_unlock();
	if (is_unneeded)
		release_block(block);
	return slot != NULL;
}

hsa_status_t heap_free(void *address)
{
	if (!heap_free_of_type(address, HSA_EXT_POINTER_TYPE_HSA))
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%p is not the start of a live allocation", address);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t move_to_file(struct block *block, enum memory_kind kind)
{
	int fd;
	hsa_status_t status = backing_create(block->bytes, kind, &fd);
	if (status)
		return status;
	status = runtime.driver->ops->move(runtime.driver, block->start, block->bytes, kind, fd);
	if (status)
		close(fd);
	else
		block->exported_fd = fd;
	return status;
}

hsa_status_t heap_export(void *address, int *fd)
{
	struct block *block = NULL;
	address_map_lock();
	const struct slot *slot = find_allocation(address, HSA_EXT_POINTER_TYPE_HSA, &block);
	address_map_unlock();
	if (!slot || block->is_file)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the memory at %p is shared through its own descriptor",
		            address);
	if (block->slot_count > 1)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "the allocation at %p has its pages in common with others: one that is to be shared must "
		            "have more than %zu bytes, or be among the first %d small ones of a GPU's pool",
		            address, LARGEST_SHARED_BYTES, MAX_SMALL_SINGLES);
	hsa_status_t status = HSA_STATUS_SUCCESS;
	if (block->exported_fd == NO_FILE) {
		copies_pause();
		if (block->exported_fd == NO_FILE) /* unless another thread was quicker */
			status = move_to_file(block, slot->pool->kind);
		copies_resume();
	}
	*fd = block->exported_fd;
	return status;
}

void heap_close(void)
{
	list_for_each_safe (block, &blocks, struct block, heap_link) {
		withdraw_block(block);
		release_block(block);
	}
	memset(classes, 0, sizeof(classes));
	memset(single_classes, 0, sizeof(single_classes));
}
