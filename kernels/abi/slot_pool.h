/* Slots of one size, which kernels take, and which kernels and the host give back in any order. Nobody ever waits.
 *
 * A taker first subtracts from `room`, and then probes for a slot without an owner. There are twice as many slots as
 * there is room, so that takes two probes on average. The owner is a number that stands for a family of launches, by
 * which the host finds all that a family has left behind. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SLOTS_PER_ROOM 2
#define NO_OWNER 0

struct slot_pool {
	int32_t room;
	uint32_t next_probe;
	uint32_t slot_count;
	uint32_t slots_offset; /* in bytes, from this header */
	uint32_t owners[];
};

static inline bool slot_pool_reserve(struct slot_pool *pool, int32_t count)
{
	if (__atomic_fetch_sub(&pool->room, count, __ATOMIC_RELAXED) >= count)
		return true;
	__atomic_fetch_add(&pool->room, count, __ATOMIC_RELAXED);
	return false;
}

/* One of those that the caller has reserved. Acquire, paired with the release in slot_pool_give(). */
static inline uint32_t slot_pool_take(struct slot_pool *pool, uint32_t owner)
{
	for (;;) {
		uint32_t slot = __atomic_fetch_add(&pool->next_probe, 1, __ATOMIC_RELAXED) % pool->slot_count;
		uint32_t none = NO_OWNER;
		if (__atomic_compare_exchange_n(&pool->owners[slot], &none, owner, false, __ATOMIC_ACQUIRE,
		                                __ATOMIC_RELAXED))
			return slot;
	}
}

static inline void slot_pool_give(struct slot_pool *pool, uint32_t slot)
{
	__atomic_store_n(&pool->owners[slot], NO_OWNER, __ATOMIC_RELEASE);
	__atomic_fetch_add(&pool->room, 1, __ATOMIC_RELAXED);
}

static inline bool slot_pool_belongs(const struct slot_pool *pool, uint32_t slot, uint32_t owner)
{
	return slot < pool->slot_count && __atomic_load_n(&pool->owners[slot], __ATOMIC_RELAXED) == owner;
}

static inline void *slot_pool_slots(struct slot_pool *pool)
{
	return (char *)pool + pool->slots_offset;
}
