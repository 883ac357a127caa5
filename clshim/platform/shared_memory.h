/* Memory that the host and every device reach, from the runtime's pools. */
#pragma once

#include "clshim/api/status.h"

enum grain {
	GRAIN_COARSE,  /* cached on the GPU, and coherent between commands */
	GRAIN_FINE,    /* coherent at all times */
	GRAIN_KERNARG, /* fine, for kernel arguments */
	GRAIN_COUNT,
};

hsa_status_t shared_memory_add_agent(hsa_agent_t agent, hsa_device_type_t type);

void shared_memory_set_total_bytes(cl_ulong bytes);
cl_ulong shared_memory_total_bytes(void);
cl_ulong shared_memory_max_allocation_bytes(void);

/* Has one address everywhere, aligned to MEMORY_ALIGNMENT. On failure refuses with `error`. */
cl_int shared_memory_allocate(enum grain grain, size_t bytes, cl_int error, void **out);
void shared_memory_free(void *memory);

/* Lets the GPUs reach the application's own memory, coarse-grained, perhaps at another address. */
cl_int shared_memory_lock(void *host, size_t bytes, void **gpu_address);
void shared_memory_unlock(void *host);
