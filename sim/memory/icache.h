/* The instruction cache. It keeps each line that was ever fetched until it is invalidated, even across an unmap. */
#pragma once

#include "sim/memory/memory.h"

struct icache {
	struct list pages;
	uint64_t stale_fetch; /* an address that gave other bytes than memory holds; else 0 */
};

void icache_init(struct icache *cache);
void icache_invalidate(struct icache *cache);

/* Returns how many bytes it read before a fault. */
size_t icache_fetch(struct icache *cache, struct memory *memory, uint64_t address, void *out, size_t bytes);

/* Compares the cache with memory. True if more of it has gone stale or been unmapped. */
bool icache_compare(struct icache *cache, struct memory *memory);
