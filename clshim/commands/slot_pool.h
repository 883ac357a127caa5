/* What only the host does with the pools of kernels/abi/slot_pool.h. */
#pragma once

#include "clshim/api/status.h"
#include "kernels/abi/slot_pool.h"

/* In fine-grained memory, which shared_memory_free() takes back. The slots hold anything at first. */
cl_int slot_pool_create(uint32_t room, size_t slot_bytes, struct slot_pool **out);

/* For a family none of whose kernels runs any more. */
void slot_pool_give_all(struct slot_pool *pool, uint32_t owner);
