/* For each byte, the accesses that a later one could race with. */
#pragma once

#include <stdatomic.h>

#include "check/model/party.h"

#define SHADOW_PAGE_BITS 12
#define SHADOW_TABLE_BITS 18
#define SHADOW_TABLES (1 << (47 - SHADOW_PAGE_BITS - SHADOW_TABLE_BITS))

enum access_kind {
	ACCESS_WRITE,
	ACCESS_READ,
	ACCESS_ATOMIC_WRITE,
	ACCESS_ATOMIC_READ,
};

struct access {
	const struct party *party;
	struct record record;
	enum access_kind kind;
	enum space space;
	uintptr_t address;
	size_t bytes;
	struct allocation *allocation; /* NULL for local memory, and where it is not known */
	bool is_cached;                /* the host and a running kernel do not see each other's writes there */
};

extern struct shadow_page **_Atomic shadow_tables[SHADOW_TABLES];

/* Whether a device may reach it. It needs no lock. Relaxed: whoever has the address has synchronised since. */
static inline bool shadow_is_watched(uintptr_t address)
{
	uintptr_t page = address >> SHADOW_PAGE_BITS;
	struct shadow_page **table =
	        atomic_load_explicit(&shadow_tables[(page >> SHADOW_TABLE_BITS) % SHADOW_TABLES], memory_order_relaxed);
	return table && __atomic_load_n(&table[page % (1 << SHADOW_TABLE_BITS)], __ATOMIC_RELAXED);
}

bool shadow_watches_any(uintptr_t address, size_t bytes);
void shadow_watch(uintptr_t address, size_t bytes);
/* Forgets the accesses, and stops watching the pages that lie wholly inside. */
void shadow_clear(uintptr_t address, size_t bytes);

/* Calls `race` for earlier accesses that conflict with this one and do not happen before it, and then keeps it.
 * With NULL it only keeps it. */
void shadow_access(const struct access *access, void (*race)(const struct access *access, struct record earlier,
                                                             enum access_kind kind, uintptr_t address));

struct record shadow_last_write(uintptr_t address);
