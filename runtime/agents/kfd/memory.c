#include "runtime/agents/kfd/memory.h"

#include <string.h>

#include "util/log.h"

static bool release(HSAKMT_STATUS (*step)(void *), void *address)
{
	for (int attempt = 0; attempt < RELEASE_ATTEMPTS; attempt++)
		if (step(address) == HSAKMT_STATUS_SUCCESS)
			return true;
	log_error("KFD does not give up the memory at %p: %s", address, strerror(errno));
	return false;
}

static void free_unmapped(void *address, size_t bytes)
{
	for (int attempt = 0; attempt < RELEASE_ATTEMPTS; attempt++)
		if (hsaKmtFreeMemory(address, bytes) == HSAKMT_STATUS_SUCCESS)
			return;
	log_error("KFD does not free the memory at %p: %s", address, strerror(errno));
}

bool memory_unmap(void *address)
{
	return release(hsaKmtUnmapMemoryToGPU, address);
}

void memory_free(void *address, size_t bytes)
{
	if (address && memory_unmap(address))
		free_unmapped(address, bytes);
}

/* Only for our own GPUs: mapping would wake a discrete card next to them. */
static bool map(struct kfd *kfd, void *address, size_t bytes, HSAuint64 *device_address)
{
	return hsaKmtMapMemoryToGPUNodes(address, bytes, device_address, (HsaMemMapFlags){ 0 }, kfd->driver.gpu_count,
	                                 kfd->gpu_nodes) == HSAKMT_STATUS_SUCCESS;
}

hsa_status_t memory_allocate(struct kfd *kfd, uint32_t node, size_t bytes, HsaMemFlags flags, void **out)
{
	*out = NULL;
	if (bytes > kfd->driver.system_memory_bytes)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%zu bytes are more than the %lu that KFD lets GPUs map",
		            bytes, kfd->driver.system_memory_bytes);
	bytes = align_up(bytes, GPU_PAGE_BYTES);
	flags.ui32.NoNUMABind = !kfd->several_cpu_nodes;

	void *address = NULL;
	if (hsaKmtAllocMemory(node, bytes, flags, &address) != HSAKMT_STATUS_SUCCESS)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot allocate %zu bytes: %s", bytes,
		            strerror(errno));
	HSAuint64 same_address;
	if (kfd->has_gpu_page_tables && !map(kfd, address, bytes, &same_address)) {
		int error = errno;
		memory_free(address, bytes);
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot map %zu bytes for the GPU: %s", bytes,
		            strerror(error));
	}
	*out = address;
	return HSA_STATUS_SUCCESS;
}

/* These are the process's own pages, so neither the firmware's carve-out nor the size of the GTT limits them. */
hsa_status_t memory_allocate_kind(struct driver *driver, size_t bytes, enum memory_kind kind, void **out)
{
	HsaMemFlags flags = { .ui32 = {
		                      .HostAccess = 1,
		                      .Uncached = kind == MEMORY_KERNARG,
		                      .CoarseGrain = kind == MEMORY_COARSE || kind == MEMORY_CODE,
		                      .ExecuteAccess = kind == MEMORY_CODE,
		              } };
	return memory_allocate(kfd_of(driver), HOST_NODE, bytes, flags, out);
}

static bool is_reachable_already(const struct kfd *kfd, const void *host)
{
	HsaPointerInfo info;
	return !kfd->has_gpu_page_tables ||
	       (hsaKmtQueryPointerInfo(host, &info) == HSAKMT_STATUS_SUCCESS && info.Type == HSA_POINTER_ALLOCATED);
}

static void *page_of(void *address)
{
	return (char *)address - (uintptr_t)address % GPU_PAGE_BYTES;
}

hsa_status_t memory_lock(struct driver *driver, void *host, size_t bytes, enum memory_kind kind, void **device)
{
	struct kfd *kfd = kfd_of(driver);
	*device = host;
	if (is_reachable_already(kfd, host))
		return HSA_STATUS_SUCCESS;
	bool coarse = kind == MEMORY_COARSE;
	if (!coarse && kfd->gpus[0].apu->family <= GFX8)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%s can lock memory only as coarse-grained",
		            kfd->gpus[0].apu->name);

	/* The thunk shares a registration among ranges of the same start and size. One byte less, which takes the same
	 * pages, keeps a fine-grained range apart from a coarse-grained one. */
	void *start = page_of(host);
	size_t lead = (size_t)((char *)host - (char *)start);
	size_t span = align_up(lead + bytes, GPU_PAGE_BYTES) - !coarse;
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .CoarseGrain = coarse } };
	if (hsaKmtRegisterMemoryWithFlags(start, span, flags) != HSAKMT_STATUS_SUCCESS)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		            "KFD cannot lock %zu bytes at %p, which must be writable: %s", bytes, host,
		            strerror(errno));
	HSAuint64 device_start = (uintptr_t)start;
	if (hsaKmtMapMemoryToGPU(start, span, &device_start) != HSAKMT_STATUS_SUCCESS) {
		int error = errno;
		release(hsaKmtDeregisterMemory, start);
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot map the %zu bytes at %p: %s", bytes, host,
		            strerror(error));
	}
	*device = (char *)(uintptr_t)device_start + lead;
	return HSA_STATUS_SUCCESS;
}

/* The address on the GPU names the registration: the host's may start several. */
void memory_unlock(struct driver *driver, void *host, size_t bytes, void *device)
{
	(void)bytes;
	if (device == host && is_reachable_already(kfd_of(driver), host))
		return;
	if (memory_unmap(page_of(device)))
		release(hsaKmtDeregisterMemory, page_of(device));
}
