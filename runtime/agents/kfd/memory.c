#include "runtime/agents/kfd/memory.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/agents/host_driver.h"
#include "runtime/agents/kfd/aliases.h"
#include "runtime/agents/kfd/managed.h"
#include "runtime/agents/kfd/placed.h"
#include "runtime/core/backing.h"
#include "util/log.h"

/* What is left of the driver's memory for the parts of gfx11's queues that can be no other. */
#define KEPT_FOR_QUEUES_BYTES (UINT64_C(64) << 20)

static void complain(const void *address)
{
	log_error("KFD does not give up the memory at %p: %s", address, strerror(errno));
}

/* After a failure the thunk takes the memory for unmapped. Mapping it again, which KFD ignores, sets that right. */
bool memory_unmap_allocation(void *address)
{
	for (int attempt = 0; attempt < RELEASE_ATTEMPTS; attempt++) {
		HSAuint64 device_address;
		if ((attempt == 0 || hsaKmtMapMemoryToGPU(address, 0, &device_address) == HSAKMT_STATUS_SUCCESS) &&
		    hsaKmtUnmapMemoryToGPU(address) == HSAKMT_STATUS_SUCCESS)
			return true;
	}
	complain(address);
	return false;
}

void memory_free_unmapped(void *address, size_t bytes)
{
	for (int attempt = 0; attempt < RELEASE_ATTEMPTS; attempt++)
		if (hsaKmtFreeMemory(address, bytes) == HSAKMT_STATUS_SUCCESS)
			return;
	complain(address);
}

void memory_free(void *address, size_t bytes)
{
	if (address && memory_unmap_allocation(address))
		memory_free_unmapped(address, bytes);
}

/* If KFD refuses, the thunk reports success and counts the registration as gone. Registering again sets that right. */
static void deregister(void *address)
{
	for (int attempt = 0; attempt < RELEASE_ATTEMPTS; attempt++) {
		errno = 0;
		if (hsaKmtDeregisterMemory(address) != HSAKMT_STATUS_SUCCESS || errno != ENOMEM)
			return;
		hsaKmtRegisterMemory(address, 0);
	}
	complain(address);
}

/* Only for our own GPUs: a discrete card beside them has no use for it. */
bool memory_map_allocation(struct kfd *kfd, void *address, size_t bytes)
{
	HSAuint64 same_address;
	return hsaKmtMapMemoryToGPUNodes(address, bytes, &same_address, (HsaMemMapFlags){ 0 }, kfd->driver.gpu_count,
	                                 kfd->gpu_nodes) == HSAKMT_STATUS_SUCCESS;
}

/* NULL, with the cause in errno. */
static void *allocate_and_map(struct kfd *kfd, uint32_t node, size_t bytes, HsaMemFlags flags)
{
	void *address = NULL;
	flags.ui32.NoNUMABind = !kfd->several_cpu_nodes;
	if (hsaKmtAllocMemory(node, bytes, flags, &address) != HSAKMT_STATUS_SUCCESS)
		return NULL;
	/* A fork() would stop all queues. Newer thunks mean to say this too, and lose it from 2 MiB on. */
	if (kfd->has_gpu_page_tables && !flags.ui32.NonPaged)
		madvise(address, bytes, MADV_DONTFORK);
	if (!kfd->has_gpu_page_tables || memory_map_allocation(kfd, address, bytes))
		return address;
	int error = errno;
	memory_free(address, bytes);
	errno = error;
	return NULL;
}

bool memory_share_can_spare(const struct kfd *kfd, size_t bytes)
{
	const struct gpu *gpu = &kfd->gpus[0];
	return gpu->apu->family < GFX11 || placed_has_room_for(gpu, bytes + KEPT_FOR_QUEUES_BYTES);
}

static void *allocate_from_drivers_share(struct kfd *kfd, size_t bytes, HsaMemFlags flags)
{
	flags.ui32.NonPaged = 1;
	return memory_share_can_spare(kfd, bytes) ? allocate_and_map(kfd, HOST_NODE, bytes, flags) : NULL;
}

/* The host reads it slowly, and sees it coherently only at fences. KFD does not clear it. */
static void *allocate_from_carve_out(struct kfd *kfd, size_t bytes, HsaMemFlags flags)
{
	flags.ui32.NonPaged = 1;
	if (!flags.ui32.CoarseGrain || bytes > kfd->driver.carve_out_bytes)
		return NULL;
	void *address = allocate_and_map(kfd, kfd->gpu_nodes[0], bytes, flags);
	return address ? memset(address, 0, bytes) : NULL;
}

hsa_status_t memory_check_size(const struct kfd *kfd, size_t bytes, bool coarse)
{
	uint64_t limit = MAX(kfd->driver.system_memory_bytes, coarse ? kfd->driver.carve_out_bytes : 0);
	if (bytes > limit)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		            "%zu bytes are more than the %lu that KFD lets GPUs map in one piece", bytes, limit);
	return HSA_STATUS_SUCCESS;
}

/* The process's own pages come last. Whenever Linux moves one, KFD stops all of the process's queues, and on gfx11 or
 * without wave saving that can end in a reset. */
hsa_status_t memory_allocate(struct kfd *kfd, uint32_t node, size_t bytes, HsaMemFlags flags, void **out)
{
	*out = NULL;
	hsa_status_t status = memory_check_size(kfd, bytes, flags.ui32.CoarseGrain);
	if (status)
		return status;
	bytes = align_up(bytes, GPU_PAGE_BYTES);
	if (!flags.ui32.NonPaged && kfd->has_gpu_page_tables &&
	    !(*out = allocate_from_drivers_share(kfd, bytes, flags)))
		*out = allocate_from_carve_out(kfd, bytes, flags);
	if (*out || (*out = allocate_and_map(kfd, node, bytes, flags)))
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot allocate %zu bytes: %s", bytes, strerror(errno));
}

hsa_status_t memory_allocate_kind(struct driver *driver, size_t bytes, enum memory_kind kind, void **out)
{
	HsaMemFlags flags = { .ui32 = {
		                      .HostAccess = 1,
		                      .Uncached = kind == MEMORY_KERNARG,
		                      .CoarseGrain = kind == MEMORY_COARSE || kind == MEMORY_CODE,
		                      .ExecuteAccess = kind == MEMORY_CODE || kfd_of(driver)->has_gpu_page_tables,
		              } };
	return memory_allocate(kfd_of(driver), HOST_NODE, bytes, flags, out);
}

/* The thunk hands out coherent addresses only with a buffer. That one is never mapped, and loses its pages at once. */
hsa_status_t memory_reserve(struct driver *driver, size_t bytes, void **address)
{
	if (!thunk_has_all_addresses(kfd_of(driver)))
		return host_reserve(driver, bytes, address);
	void *start = NULL;
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .NoNUMABind = 1 } };
	if (bytes > driver->system_memory_bytes ||
	    hsaKmtAllocMemory(HOST_NODE, bytes, flags, &start) != HSAKMT_STATUS_SUCCESS)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot reserve %zu bytes of addresses", bytes);
	backing_withdraw(start, bytes);
	*address = start;
	return HSA_STATUS_SUCCESS;
}

void memory_unreserve(struct driver *driver, void *address, size_t bytes)
{
	if (thunk_has_all_addresses(kfd_of(driver)))
		memory_free_unmapped(address, bytes);
	else
		host_unreserve(driver, address, bytes);
}

hsa_status_t memory_map(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, bool writable)
{
	struct kfd *kfd = kfd_of(driver);
	int error = kfd->has_gpu_page_tables
	                    ? alias_create_in_place(kfd, address, bytes, kind == MEMORY_COARSE, writable)
	                    : 0;
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot map the %zu bytes at %p: %s", bytes, address,
		            strerror(-error));
	return HSA_STATUS_SUCCESS;
}

void memory_unmap(struct driver *driver, void *address)
{
	alias_destroy(kfd_of(driver), address);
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

static bool takes_any_pointer(const struct kfd *kfd)
{
	for (uint32_t i = 0; i < kfd->driver.gpu_count; i++)
		if (!kfd->gpus[i].agent.properties.system_sharing)
			return false;
	return true;
}

/* Returns 0 or a negative errno. */
static int register_pages(void *start, size_t span, void **device_start)
{
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .CoarseGrain = 1 } };
	HSAuint64 address = (uintptr_t)start;
	if (hsaKmtRegisterMemoryWithFlags(start, span, flags) != HSAKMT_STATUS_SUCCESS)
		return errno ? -errno : -ENOMEM;
	if (hsaKmtMapMemoryToGPU(start, span, &address) != HSAKMT_STATUS_SUCCESS) {
		int error = errno ? -errno : -ENOMEM;
		deregister(start);
		return error;
	}
	*device_start = (void *)(uintptr_t)address;
	return 0;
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

	void *start = page_of(host);
	size_t lead = (size_t)((char *)host - (char *)start);
	size_t span = align_up(lead + bytes, GPU_PAGE_BYTES);
	/* With XNACK, pages must not be registered as a buffer. KFD would refuse those that a kernel has touched
	 * through a plain pointer, and take a later touch of the others for a page fault. They stay fine-grained
	 * whatever the lock's kind: the flag belongs to the page, on which a plain pointer may keep an atomic. */
	if (takes_any_pointer(kfd))
		return managed_share(kfd, start, span);
	void *device_start;
	int error = thunk_has_all_addresses(kfd) ? register_pages(start, span, &device_start)
	                                         : alias_create(kfd, start, span, coarse, &device_start);
	if (error == -EADDRINUSE) /* some of the pages are managed, and so can be no buffer */
		return managed_share(kfd, start, span);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		            "KFD cannot lock the %zu bytes at %p, which must be writable: %s", span, start,
		            strerror(-error));
	*device = (char *)device_start + lead;
	return HSA_STATUS_SUCCESS;
}

/* The address on the GPU names the registration: the host's may start several. */
void memory_unlock(struct driver *driver, void *host, size_t bytes, void *device)
{
	(void)bytes;
	struct kfd *kfd = kfd_of(driver);
	if (device == host && (!thunk_has_all_addresses(kfd) || is_reachable_already(kfd, host)))
		return;
	if (!thunk_has_all_addresses(kfd))
		alias_destroy(kfd, page_of(device));
	else if (memory_unmap_allocation(page_of(device)))
		deregister(page_of(device));
}
