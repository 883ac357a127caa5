#include "runtime/agents/kfd/queue_memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/agents/kfd/memory.h"
#include "util/sealed_file.h"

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
	return mmap(place, bytes, access, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED &&
	       mmap(place + bytes, bytes, access, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED &&
	       madvise(place, 2 * bytes, MADV_DONTFORK) == 0;
}

static hsa_status_t double_ring_on_host(struct gpu_queue *queue)
{
	void *place = mmap(NULL, queue_ring_span(queue), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	queue->ring = place == MAP_FAILED ? NULL : place;
	int file = queue->ring ? sealed_file_create("tandem-ring", ring_bytes(queue)) : -ENOMEM;
	hsa_status_t status = HSA_STATUS_SUCCESS;
	if (file < 0 || !map_twice(file, place, ring_bytes(queue)))
		status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot map a ring twice: %s",
		              strerror(file < 0 ? -file : errno));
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

static hsa_status_t place(struct gpu *gpu, size_t bytes, size_t bytes_behind, struct placed_memory *memory)
{
	int error = placed_memory_allocate(gpu, align_up(bytes, GPU_PAGE_BYTES), bytes_behind, memory);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot allocate %zu bytes for a queue: %s", bytes,
		            strerror(-error));
	return HSA_STATUS_SUCCESS;
}

/* gfx11's scheduler pins the page of the write index. That must be system memory of the driver's, in this GPU's name,
 * and the thunk allocates such memory in the name of the first GPU. */
static hsa_status_t allocate_page(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	bool pinned = gpu->apu->family >= GFX11;
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1, .Uncached = 1, .NonPaged = pinned } };
	void *page = NULL;
	hsa_status_t status = pinned && !gpu->first_gpu
	                              ? place(gpu, GPU_PAGE_BYTES, 0, &queue->placed_page)
	                              : memory_allocate(gpu->kfd, HOST_NODE, GPU_PAGE_BYTES, flags, &page);
	queue->page = page ? page : queue->placed_page.address;
	return status;
}

/* In the GPU's own memory, as the thunk has it, while there is any. */
static hsa_status_t allocate_end_of_pipe_buffer(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	void **buffer = &queue->end_of_pipe_buffer;
	HsaMemFlags own = { .ui32 = { .ExecuteAccess = 1, .NonPaged = 1, .CoarseGrain = 1 } };
	HsaMemFlags hosts = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1 } };
	if (!gpu->shared_node &&
	    memory_allocate(gpu->kfd, gpu->agent.properties.node, END_OF_PIPE_BYTES, own, buffer) == HSA_STATUS_SUCCESS)
		return HSA_STATUS_SUCCESS;
	return memory_allocate(gpu->kfd, HOST_NODE, END_OF_PIPE_BYTES, hosts, buffer);
}

/* Where KFD insists on too small an area, waves that write on past its end find the rest behind it. */
static hsa_status_t allocate_save_area(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	size_t missing_bytes = gpu->save_area.bytes - queue->save_area_sizes.bytes;
	HsaMemFlags flags = { .ui32 = { .HostAccess = 1, .ExecuteAccess = 1 } };
	if (!missing_bytes)
		return memory_allocate(gpu->kfd, HOST_NODE, save_area_span(queue), flags, &queue->save_area);
	hsa_status_t status = place(gpu, save_area_span(queue), missing_bytes, &queue->placed_save_area);
	queue->save_area = queue->placed_save_area.address;
	return status;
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

static void free_either(struct gpu *gpu, void *address, size_t bytes, struct placed_memory *placed)
{
	if (placed->address)
		placed_memory_free(gpu, placed);
	else
		memory_free(address, bytes);
}

void queue_memory_free(struct gpu_queue *queue)
{
	free_either(queue->gpu, queue->save_area, save_area_span(queue), &queue->placed_save_area);
	memory_free(queue->end_of_pipe_buffer, END_OF_PIPE_BYTES);
	if (queue->ring && ring_is_doubled_by_host(queue->gpu))
		munmap(queue->ring, queue_ring_span(queue));
	else
		memory_free(queue->ring, ring_bytes(queue));
	free_either(queue->gpu, queue->page, GPU_PAGE_BYTES, &queue->placed_page);
}
