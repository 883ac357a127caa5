/* What the packet processor does to the caches. */
#include "sim/cp/gpu.h"

void gpu_invalidate(struct gpu *gpu, unsigned caches)
{
	if (caches & ISA_CACHE_VECTOR)
		for (uint32_t cu = 0; cu < session.chip->cus; cu++)
			l1_invalidate(&gpu->cus[cu].vector_cache);
	if (caches & ISA_CACHE_INSTRUCTION) {
		icache_invalidate(&gpu->icache);
		if (gpu->core)
			isa_core_invalidate_code(gpu->core);
	}
}

void gpu_check_atomics(struct gpu *gpu, struct site site)
{
	site.address = gpu->memory.l2.contested_atomic;
	gpu->memory.l2.contested_atomic = 0;
	if (site.address)
		report_error(
		        RULE_STALE_DATA, &site,
		        "the host changed a word of coarse-grained memory that a kernel updates atomically, and one "
		        "of the updates is lost; atomics between CPU and GPU need fine-grained memory");
}

void gpu_write_back(struct gpu *gpu, struct site site)
{
	l2_write_back(&gpu->memory.l2);
	gpu_check_atomics(gpu, site);
}
