/* Stands in for the rest of the runtime, so that the loader can be tested for any chip, and fuzzed. */
#pragma once

#include "runtime/core/agent.h"

extern struct stand_in {
	bool closed, refuses_memory;
	unsigned allocations, invalidations;
	struct agent cpu, gpu;
} stand_in;

static inline hsa_agent_t stand_in_cpu(void)
{
	return (hsa_agent_t){ (uintptr_t)&stand_in.cpu };
}

/* Makes the GPU a `chip`, with `features` such as ":xnack+" or "". */
hsa_agent_t stand_in_gpu(const char *chip, const char *features);

/* Reads `bytes` in every way that the API offers, and loads them for each agent. Returns how many loads succeeded. */
unsigned exercise_loader(const void *bytes, size_t size);
