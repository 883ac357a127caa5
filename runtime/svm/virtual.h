/* Between virtual.c, which has the addresses, and virtual_handles.c, which has the memory behind them. */
#pragma once

#include "runtime/svm/svm.h"
#include "util/table.h"

/* An hsa_amd_vmem_alloc_handle_t. It lasts while the application holds it or a mapping uses it. */
struct vmem_handle {
	struct table_link link; /* by a number that is never used again */
	int fd;
	size_t bytes;
	const struct pool *pool;
	hsa_amd_memory_type_t type;
	uint64_t holds, uses;
};

/* NULL unless the application holds `handle`. Else the result lasts until vmem_handle_end_use(). */
struct vmem_handle *vmem_handle_use(hsa_amd_vmem_alloc_handle_t handle);
void vmem_handle_end_use(struct vmem_handle *handle);

/* Gives the application one more hold on a handle that is in use. */
hsa_amd_vmem_alloc_handle_t vmem_handle_hold(struct vmem_handle *handle);

void vmem_handles_close(void);
