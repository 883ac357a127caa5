/* Allocations that can move into a memory file, and those that have.
 *
 * The thunk frees a buffer only together with its addresses. So one of its allocations keeps its old pages after a
 * move, unused, until it is freed. Those that are made here give theirs back at once. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* As in struct driver_ops. movable_free() takes any allocation. */
hsa_status_t movable_allocate(struct driver *driver, size_t bytes, enum memory_kind kind, void **out);
hsa_status_t movable_move(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, int fd);
void movable_free(struct driver *driver, void *address, size_t bytes);
