/* Memory that the GPUs can reach. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* `node` is a node of the thunk: HOST_NODE, or a GPU's for its own memory. Without NonPaged, the memory is still the
 * driver's while there is any. */
#define HOST_NODE 0
hsa_status_t memory_allocate(struct kfd *kfd, uint32_t node, size_t bytes, HsaMemFlags flags, void **out);
/* Takes NULL too. */
void memory_free(void *address, size_t bytes);

/* The steps of those two, for movable.c. */
MUST_CHECK hsa_status_t memory_check_size(const struct kfd *kfd, size_t bytes, bool coarse);
bool memory_share_can_spare(const struct kfd *kfd, size_t bytes);
bool memory_map_allocation(struct kfd *kfd, void *address, size_t bytes);
bool memory_unmap_allocation(void *address);
void memory_free_unmapped(void *address, size_t bytes);

/* Such a GPU has 40 bits of addresses, which the thunk has reserved, and the address says whether memory is coherent.
 * It has no SVM for the thunk to use instead. */
static inline bool thunk_has_all_addresses(const struct kfd *kfd)
{
	return kfd->has_gpu_page_tables && kfd->gpus[0].apu->family <= GFX8;
}

/* As in struct driver_ops. */
hsa_status_t memory_allocate_kind(struct driver *driver, size_t bytes, enum memory_kind kind, void **out);
hsa_status_t memory_reserve(struct driver *driver, size_t bytes, void **address);
void memory_unreserve(struct driver *driver, void *address, size_t bytes);
hsa_status_t memory_map(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, bool writable);
void memory_unmap(struct driver *driver, void *address);
hsa_status_t memory_lock(struct driver *driver, void *host, size_t bytes, enum memory_kind kind, void **device);
void memory_unlock(struct driver *driver, void *host, size_t bytes, void *device);
