#include "runtime/agents/kfd/queue_memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/agents/kfd/memory.h"

static uint32_t ring_bytes(const struct gpu_queue *queue)
{
	return queue->packet_count * PACKET_BYTES;
}

static bool ring_is_doubled(const struct gpu *gpu)
{
	return gpu->apu->family <= GFX8;
}

uint32_t queue_ring_span(const struct gpu_queue *queue)
{
	return ring_is_doubled(queue->gpu) ? 2 * ring_bytes(queue) : ring_bytes(queue);
}

static bool ring_is_doubled_by_host(const struct gpu *gpu)
{
	return ring_is_doubled(gpu) && !gpu->kfd->has_gpu_page_tables;
}

static size_t save_area_span(const struct gpu_queue *queue)
{
	return (size_t)queue->save_area_sizes.bytes + queue->save_area_sizes.debugger_bytes;
}

static bool map_twice(int file, uint8_t *place, size_t bytes)
{
	const int access = PROT_READ | PROT_WRITE | PROT_EXEC;
	return ftruncate(file, (off_t)bytes) == 0 &&
	       mmap(place, bytes, access, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED &&
	       mmap(place + bytes, bytes, access, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED &&
	       madvise(place, 2 * bytes, MADV_DONTFORK) == 0;
}

static hsa_status_t double_ring_on_host(struct gpu_queue *queue)
{
	void *place = mmap(NULL, queue_ring_span(queue), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	queue->ring = place == MAP_FAILED ? NULL : place;
	int file = queue->ring ? memfd_create("tandem-ring", MFD_CLOEXEC) : -1;
	hsa_status_t status = HSA_STATUS_SUCCESS;
	if (file < 0 || !map_twice(file, place, ring_bytes(queue)))
		status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot map a ring twice: %s", strerror(errno));
	if (file >= 0)
		close(file);
	return status;
}

static hsa_status_t allocate_ring(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	if (ring_is_doubled_by_host(gpu))
		return double_ring_on_host(queue);
	HsaMemFlags flags = {
		.ui32 = { .HostAccess = 1, .ExecuteAccess = 1, .Uncached = 1, .AQLQueueMemory = ring_is_doubled(gpu) }
	};
	return memory_allocate(gpu->kfd, HOST_NODE, ring_bytes(queue), flags, &queue->ring);
}

/* gfx11's scheduler pins the page of the write index, which it cannot do to one of the process's own. Newer
 * kernels also want the page in this GPU's name, and there a page of the APU's own is system memory too. */
static hsa_status_t allocate_page(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	bool pinned = gpu->apu->family >= GFX11;
	bool own = pinned && !gpu->first_gpu && gpu->kfd->minor_version >= KFD_MINOR_APU_MEMORY_IS_SYSTEMS;
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1, .Uncached = 1, .NonPaged = pinned } };
	void *page;
	hsa_status_t status =
	        memory_allocate(gpu->kfd, own ? gpu->agent.properties.node : HOST_NODE, GPU_PAGE_BYTES, flags, &page);
	queue->page = page;
	return status;
}

static hsa_status_t allocate_end_of_pipe_buffer(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	bool own = !gpu->shared_node;
	HsaMemFlags flags = { .ui32 = { .HostAccess = !own, .ExecuteAccess = 1, .NonPaged = own, .CoarseGrain = own } };
	uint32_t node = own ? gpu->agent.properties.node : HOST_NODE;
	return memory_allocate(gpu->kfd, node, END_OF_PIPE_BYTES, flags, &queue->end_of_pipe_buffer);
}

static hsa_status_t allocate_save_area(struct gpu_queue *queue)
{
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1 } };
	return memory_allocate(queue->gpu->kfd, HOST_NODE, save_area_span(queue), flags, &queue->save_area);
}

hsa_status_t queue_memory_allocate(struct gpu_queue *queue)
{
	hsa_status_t status = allocate_page(queue);
	if (status == HSA_STATUS_SUCCESS)
		status = allocate_ring(queue);
	if (status != HSA_STATUS_SUCCESS || queue->gpu->apu->family == GFX7)
		return status;
	status = allocate_end_of_pipe_buffer(queue);
	return status == HSA_STATUS_SUCCESS ? allocate_save_area(queue) : status;
}

void queue_memory_free(struct gpu_queue *queue)
{
	memory_free(queue->save_area, save_area_span(queue));
	memory_free(queue->end_of_pipe_buffer, END_OF_PIPE_BYTES);
	if (queue->ring && ring_is_doubled_by_host(queue->gpu))
		munmap(queue->ring, queue_ring_span(queue));
	else
		memory_free(queue->ring, ring_bytes(queue));
	memory_free(queue->page, GPU_PAGE_BYTES);
}
