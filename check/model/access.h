/* Everything that is asked of one access to global or local memory. */
#pragma once

#include "check/model/allocation.h"
#include "check/model/shadow.h"

/* Fills new memory with a pattern. Where that is still there, and no write was seen, nobody has written. */
void poison(struct allocation *allocation);
bool is_poison_pointer(uintptr_t pointer);

static inline struct access access_to(const struct party *party, uint32_t site, enum access_kind kind,
                                      uintptr_t address, size_t bytes, struct allocation *allocation)
{
	return (struct access){ party,      record_of(party, site),          kind, SPACE_GLOBAL, address, bytes,
		                allocation, allocation_is_cached(allocation) };
}

static inline bool access_writes(enum access_kind kind)
{
	return kind == ACCESS_WRITE || kind == ACCESS_ATOMIC_WRITE;
}

/* Each reports what is wrong with it, and keeps it. */
void access_by_kernel(const struct access *access);
void access_by_host(const struct access *access);
void access_by_command(const struct access *access);

/* Those do it for a plain read. An atomic needs it before it changes the value. */
void check_written(const struct access *access);

/* A kernel's access gets this anyway. A transfer may use mapped memory, but only through the host's pointer. */
void check_unmapped(const struct access *access);

/* Counts as a write of all of it, after which it must not be used. */
void access_free(const struct party *party, uint32_t site, struct allocation *allocation);

/* `object` is what the access left, such as "'tile', of 64 bytes"; the allocation says it if that is NULL. */
void report_bounds(const struct access *access, const char *object, ptrdiff_t offset);
/* `where` is NULL for global memory. */
void report_unwritten(const struct access *access, const char *where);
