#include "check/host/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "check/host/thread.h"
#include "check/model/access.h"
#include "check/model/command.h"
#include "check/model/race.h"
#include "util/table.h"

#define MAX_KEPT_BYTES ((size_t)64 << 20)

struct block {
	struct table_link link;
	size_t bytes;
	uintptr_t caller;
};

static struct table blocks;
/* Freed blocks that a kernel was handed, which are kept a while so that a late use finds them. */
static struct list kept = LIST_INITIALIZER(kept);
static size_t kept_bytes;

static struct block *block_at(uintptr_t address)
{
	struct table_link *link = table_find(&blocks, address);
	return link ? container_of(link, struct block, link) : NULL;
}

static void *noted(void *memory, size_t bytes, uintptr_t caller)
{
	if (!memory || !checked_thread())
		return memory;
	model_lock();
	struct block *block = block_at((uintptr_t)memory);
	if (!block)
		table_insert(&blocks, &(block = must_exist(malloc(sizeof(*block))))->link, (uintptr_t)memory);
	block->bytes = bytes;
	block->caller = caller;
	model_unlock();
	return memory;
}

static struct allocation *add_allocation(const struct block *block)
{
	uint32_t site = site_of_host(&(struct site){ .call = "malloc", .frame_count = 1, .frames = &block->caller });
	return allocation_add(MEMORY_HEAP, (void *)block->link.key, block->bytes, site);
}

struct allocation *heap_adopt(uintptr_t address)
{
	const struct block *block = block_at(address);
	return block && block->bytes ? add_allocation(block) : NULL;
}

static void keep(struct allocation *allocation)
{
	for (struct allocation *oldest;
	     kept_bytes > MAX_KEPT_BYTES && (oldest = list_first(&kept, struct allocation, link));) {
		void *memory = (void *)oldest->start;
		kept_bytes -= oldest->bytes + sizeof(*oldest);
		allocation_remove(oldest);
		free(memory);
	}
	kept_bytes += allocation->bytes + sizeof(*allocation);
	list_append(&kept, &allocation->link);
}

/* Returns whether the block must be kept. */
static bool check_free(const struct block *block, uint32_t site)
{
	uintptr_t start = block->link.key;
	struct allocation *own = NULL;
	bool is_lent = false;
	for (struct allocation *found = NULL; (found = allocation_after(start, block->bytes, found));) {
		if (found->kind == MEMORY_HEAP) {
			own = found;
		} else {
			access_free(this_thread->party, site, found);
			is_lent = true;
		}
	}
	/* A command that has not run yet may still have been given it. */
	if (!own && !is_lent) {
		site = site_variant(site, DEED_FREE, OPERATION_WRITE, 0);
		struct access access = access_to(this_thread->party, site, ACCESS_WRITE, start, block->bytes, NULL);
		shadow_access(&access, race_report);
		if (!commands_waiting) {
			shadow_clear(start, block->bytes);
			return false;
		}
	}
	own = own ? own : add_allocation(block);
	access_free(this_thread->party, site, own);
	keep(own);
	return true;
}

static bool is_watched_block(void *memory)
{
	model_lock();
	struct block *block = block_at((uintptr_t)memory);
	bool is_watched = block && block->bytes && shadow_watches_any((uintptr_t)memory, block->bytes);
	if (block && !is_watched) {
		table_remove(&blocks, &block->link);
		free(block);
	}
	model_unlock();
	return is_watched;
}

static void free_watched(void *memory)
{
	uint32_t site = site_of_call("free");
	model_lock();
	struct block *block = block_at((uintptr_t)memory);
	table_remove(&blocks, &block->link);
	if (!check_free(block, site))
		free(memory);
	free(block);
	model_unlock();
}

void heap_free(void *memory)
{
	NEXT(free)(memory);
}

EXPORTED void free(void *memory)
{
	if (memory && checked_thread() && is_watched_block(memory))
		free_watched(memory);
	else
		heap_free(memory);
}

EXPORTED void *malloc(size_t bytes)
{
	return noted(NEXT(malloc)(bytes), bytes, CALLER);
}

EXPORTED void *calloc(size_t count, size_t bytes)
{
	return noted(NEXT(calloc)(count, bytes), count * bytes, CALLER);
}

EXPORTED void *realloc(void *memory, size_t bytes)
{
	if (!memory || !checked_thread() || !is_watched_block(memory))
		return noted(NEXT(realloc)(memory, bytes), bytes, CALLER);
	void *moved = noted(NEXT(malloc)(bytes), bytes, CALLER);
	if (moved) {
		NEXT(memcpy)(moved, memory, MIN(bytes, malloc_usable_size(memory)));
		free_watched(memory);
	}
	return moved;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
	return noted(NEXT(aligned_alloc)(alignment, bytes), bytes, CALLER);
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
	return noted(NEXT(memalign)(alignment, bytes), bytes, CALLER);
}

EXPORTED int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
	int error = NEXT(posix_memalign)(memory, alignment, bytes);
	if (!error)
		noted(*memory, bytes, CALLER);
	return error;
}

EXPORTED int munmap(void *memory, size_t bytes)
{
	if (checked_thread() && has_monitor) {
		model_lock();
		shadow_clear((uintptr_t)memory, bytes);
		model_unlock();
	}
	return NEXT(munmap)(memory, bytes);
}
