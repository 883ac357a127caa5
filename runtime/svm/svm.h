/* Shared memory. An APU has one memory, so every agent and the host can reach every allocation, at one address. */
#pragma once

#include "runtime/core/driver.h"

/* Both an hsa_region_t and an hsa_amd_memory_pool_t, whose handle is its address. */
struct pool {
	struct agent *owner;
	bool is_group_segment; /* nothing can be allocated there */
	enum memory_kind kind;
	uint64_t bytes;
};

/* pools.c */

void pools_open(void);

/* NULL unless the runtime is open and `handle` is a pool. fail_pool() then has the status. */
const struct pool *pool_find(uint64_t handle);
hsa_status_t fail_pool(uint64_t handle);

const struct pool *pool_of_system(enum memory_kind kind);
/* For memory of another process: a GPU's pool, if there is one of that kind. */
const struct pool *pool_for_import(enum memory_kind kind);

static inline bool pool_is_gpus(const struct pool *pool)
{
	return pool->owner->properties.type == HSA_DEVICE_TYPE_GPU;
}

/* The pools are views of one memory, and count its use together. `bytes` is negative for what is given back. */
void pools_note_use(int64_t bytes);
uint64_t pools_available_bytes(void);

/* As hsa_amd_memory_pool_global_flag_t, and as hsa_region_global_flag_t, which agree. */
uint32_t pool_flags(const struct pool *pool);

/* heap.c */

#define HEAP_GRANULE_BYTES 256

/* Zeroed. It is aligned to its size rounded up to a power of two, from HEAP_GRANULE_BYTES up to a page. */
MUST_CHECK hsa_status_t heap_allocate(const struct pool *pool, size_t bytes, void **out);
/* An allocation whose pages are the first of a memory file. `type` is HSA or IPC. */
MUST_CHECK hsa_status_t heap_map_file(const struct pool *pool, hsa_amd_pointer_type_t type, int fd, size_t bytes,
                                      void **out);
hsa_status_t heap_free(void *address);
MUST_CHECK bool heap_free_of_type(void *address, hsa_amd_pointer_type_t type);

/* Moves the allocation that starts at `address` into a memory file, unless it has one. The descriptor stays the heap's.
 */
MUST_CHECK hsa_status_t heap_export(void *address, int *fd);

void heap_close(void);

/* locks.c */

/* Where the host reaches what a GPU calls `address`. */
void *locks_host_address(const void *address);

void locks_close(void);

/* virtual.c */

void virtual_memory_close(void);

/* copy.c */

/* Completes the signal when a copy with these dependencies would. */
MUST_CHECK hsa_status_t copy_nothing_async(uint32_t dependency_count, const hsa_signal_t *dependencies,
                                           hsa_signal_t completion);

/* Waits for the copies and fills that are under way, and holds back the others. Only one thread at a time gets past it.
 */
void copies_pause(void);
void copies_resume(void);

void copies_close(void);
