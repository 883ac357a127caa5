/* Memory that the GPUs can reach. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* `node` is a node of the thunk: HOST_NODE, or a GPU's for its own memory. Without NonPaged, the memory is still the
 * driver's while there is any. */
#define HOST_NODE 0
hsa_status_t memory_allocate(struct kfd *kfd, uint32_t node, size_t bytes, HsaMemFlags flags, void **out);
/* Takes NULL too. */
void memory_free(void *address, size_t bytes);

/* As in struct driver_ops. */
hsa_status_t memory_allocate_kind(struct driver *driver, size_t bytes, enum memory_kind kind, void **out);
hsa_status_t memory_reserve(struct driver *driver, size_t bytes, void **address);
void memory_unreserve(struct driver *driver, void *address, size_t bytes);
hsa_status_t memory_map(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, bool writable);
void memory_unmap(struct driver *driver, void *address);
hsa_status_t memory_lock(struct driver *driver, void *host, size_t bytes, enum memory_kind kind, void **device);
void memory_unlock(struct driver *driver, void *host, size_t bytes, void *device);
