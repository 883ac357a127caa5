#include "runtime/agents/kfd/scratch.h"

#include <string.h>
#include <sys/mman.h>

#include "runtime/agents/kfd/fences.h"
#include "runtime/agents/kfd/memory.h"

#define WAVE64_LANES 64
#define MAX_WAVE_BYTES ((UINT64_C(1) << 23) - 1024)
#define MAX_BLOCK_BYTES (UINT64_C(1) << 31)
#define MAX_SHARE_OF_MEMORY 8 /* the budget is an eighth */
#define POOL_BYTES MAX_BLOCK_BYTES
#define POOL_ALIGNMENT 65536
#define TMPRING_WAVE_SIZE_SHIFT 12
#define THROUGH_IOMMU (1u << 24) /* in word 3 of the buffer descriptor */
#define MAX_NEEDLESS_REQUESTS 3

static const struct encoding {
	uint32_t swizzle_bit;  /* in word 1 of the buffer descriptor */
	uint32_t format_word;  /* its word 3: lanes interleaved by dword */
	uint32_t unit_bytes;   /* of a wave's size in compute_tmpring_size */
	uint32_t narrow_lanes; /* of the smallest wave */
} encodings[] = {
	[GFX7] = { 1u << 31, 0x00ea4fac, 1024, 64 },    [GFX8] = { 1u << 31, 0x00ea4fac, 1024, 64 },
	[GFX9] = { 1u << 31, 0x00ea4fac, 1024, 64 },    [GFX10_1] = { 1u << 31, 0x21814fac, 1024, 32 },
	[GFX10_3] = { 1u << 31, 0x21814fac, 1024, 32 }, [GFX11] = { 1u << 30, 0x20814fac, 256, 32 },
};

/* gfx7 and gfx8 find scratch by a 32-bit offset from one address of the process. Later chips take any address. */
hsa_status_t scratch_reserve_pool(struct gpu *gpu)
{
	void *pool = NULL;
	HsaMemFlags flags = { .ui32 = { .Scratch = 1, .HostAccess = 1 } };
	if (gpu->apu->family <= GFX8 &&
	    hsaKmtAllocMemory(gpu->agent.properties.node, POOL_BYTES, flags, &pool) != HSAKMT_STATUS_SUCCESS)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot reserve addresses for scratch: %s",
		            strerror(errno));
	gpu->scratch_pool = pool;
	return HSA_STATUS_SUCCESS;
}

void scratch_release_pool(struct gpu *gpu)
{
	if (gpu->scratch_pool)
		hsaKmtFreeMemory(gpu->scratch_pool, POOL_BYTES);
}

/* First fit. Needs the lock. */
static bool find_place_in_pool(struct gpu *gpu, struct scratch *block, uint64_t bytes)
{
	uint8_t *place = gpu->scratch_pool;
	struct list *before = &gpu->scratch_order;
	list_for_each (other, &gpu->scratch_order, struct scratch, link) {
		if (place + bytes <= other->base) {
			before = &other->link;
			break;
		}
		place = other->base + other->bytes;
	}
	if (place + bytes > gpu->scratch_pool + POOL_BYTES)
		return false;
	list_append(before, &block->link);
	block->base = place;
	return true;
}

/* A block takes at most half of what is left, so that later queues get a part too, unless it can be no smaller. */
static bool reserve(struct gpu *gpu, struct scratch *block, uint64_t bytes, bool is_smallest)
{
	uint64_t budget = gpu->kfd->driver.system_memory_bytes / MAX_SHARE_OF_MEMORY;
	if (gpu->scratch_pool)
		budget = MIN(budget, POOL_BYTES);
	pthread_mutex_lock(&gpu->lock);
	uint64_t share = MIN((budget - MIN(gpu->scratch_bytes, budget)) / 2, MAX_BLOCK_BYTES);
	bool fits = (is_smallest || bytes <= share) && (!gpu->scratch_pool || find_place_in_pool(gpu, block, bytes));
	block->bytes = fits ? bytes : 0;
	gpu->scratch_bytes += block->bytes;
	pthread_mutex_unlock(&gpu->lock);
	return fits;
}

static void unreserve(struct gpu *gpu, struct scratch *block)
{
	pthread_mutex_lock(&gpu->lock);
	gpu->scratch_bytes -= block->bytes;
	list_remove(&block->link);
	pthread_mutex_unlock(&gpu->lock);
	block->base = NULL;
	block->bytes = block->wave_bytes = 0;
}

/* Behind the pool's addresses the thunk would put the firmware's carve-out, which is usually small. */
static bool allocate_block(struct gpu *gpu, struct scratch *block, uint64_t bytes, bool is_smallest)
{
	if (!reserve(gpu, block, align_up(bytes, POOL_ALIGNMENT), is_smallest))
		return false;
	bool exists = true;
	if (!gpu->scratch_pool) {
		void *base;
		exists = memory_allocate_kind(&gpu->kfd->driver, block->bytes, MEMORY_COARSE, &base) ==
		         HSA_STATUS_SUCCESS;
		block->base = base;
	} else if (gpu->kfd->has_gpu_page_tables) {
		exists = placed_buffer_create(gpu, block->base, block->bytes, KFD_IOC_ALLOC_MEM_FLAGS_GTT,
		                              &block->buffer) == 0;
	}
	if (!exists)
		unreserve(gpu, block);
	return exists;
}

void scratch_release(struct gpu_queue *queue)
{
	struct scratch *block = &queue->scratch;
	if (!block->base)
		return;
	if (!queue->gpu->scratch_pool)
		memory_free(block->base, block->bytes);
	else if (queue->gpu->kfd->has_gpu_page_tables)
		buffer_destroy(queue->gpu->kfd, block->buffer);
	else
		madvise(block->base, block->bytes, MADV_DONTNEED);
	unreserve(queue->gpu, block);
}

static void describe_to_gpu(struct gpu_queue *queue, uint32_t waves_per_engine)
{
	const struct gpu *gpu = queue->gpu;
	const struct encoding *encoding = &encodings[gpu->apu->family];
	const struct scratch *block = &queue->scratch;
	uint32_t engines = gpu->agent.properties.shader_engines;
	uint32_t slots = gpu->agent.properties.compute_units * gpu->scratch_slots_per_cu;
	uint32_t waves =
	        gpu->apu->family >= GFX11 ? waves_per_engine : MIN(waves_per_engine, slots / engines) * engines;
	uint64_t base = (uintptr_t)block->base;

	amd_queue_t *shared = &queue->page->shared;
	shared->scratch_resource_descriptor[0] = (uint32_t)base;
	shared->scratch_resource_descriptor[1] = (uint32_t)(base >> 32) | encoding->swizzle_bit;
	shared->scratch_resource_descriptor[2] = (uint32_t)block->bytes;
	shared->scratch_resource_descriptor[3] = encoding->format_word | (gpu->shared_node ? THROUGH_IOMMU : 0);
	shared->scratch_backing_memory_location = base - (uintptr_t)gpu->scratch_pool;
	shared->scratch_backing_memory_byte_size = block->bytes;
	shared->scratch_wave64_lane_byte_size = block->wave_bytes / WAVE64_LANES;
	shared->compute_tmpring_size = waves | (block->wave_bytes / encoding->unit_bytes) << TMPRING_WAVE_SIZE_SHIFT;
}

/* Gives room to every wave that the GPU can hold or, if memory is short, to fewer: the rest then wait their turn.
 * It never goes below the largest work-group on each engine, so any later dispatch can still run. */
static bool provide(struct gpu_queue *queue, uint64_t wave_bytes)
{
	struct gpu *gpu = queue->gpu;
	uint32_t engines = gpu->agent.properties.shader_engines;
	uint32_t waves = divide_up(gpu->agent.properties.compute_units, engines) * gpu->scratch_slots_per_cu;
	uint32_t fewest = MIN(waves, MAX_GROUP_SIZE / encodings[gpu->apu->family].narrow_lanes);

	scratch_release(queue);
	for (;; waves = MAX(waves / 2, fewest)) {
		if (allocate_block(gpu, &queue->scratch, wave_bytes * waves * engines, waves == fewest))
			break;
		if (waves == fewest)
			return false;
	}
	queue->scratch.wave_bytes = wave_bytes;
	describe_to_gpu(queue, waves);
	return true;
}

static uint64_t wave_bytes_for(const struct gpu *gpu, uint32_t private_bytes, uint32_t wave_lanes)
{
	return align_up((uint64_t)private_bytes * wave_lanes, encodings[gpu->apu->family].unit_bytes);
}

void scratch_prepare(struct gpu_queue *queue, uint32_t private_bytes)
{
	uint64_t wave_bytes = wave_bytes_for(queue->gpu, private_bytes, queue->gpu->agent.properties.wavefront_size);
	if (wave_bytes && wave_bytes <= MAX_WAVE_BYTES)
		provide(queue, wave_bytes);
}

/* The read index may lag, so the stalled packet is the first from there on that needs more. Returns 0 if none does. */
static uint32_t stalled_private_bytes(const struct gpu_queue *queue, uint64_t first, uint32_t wave_lanes)
{
	const hsa_kernel_dispatch_packet_t *packets = queue->ring;
	for (uint64_t index = first; index < first + queue->packet_count; index++) {
		const hsa_kernel_dispatch_packet_t *packet = &packets[index % queue->packet_count];
		/* Acquire, paired with the producer's release of the header. The type is its low byte. */
		uint8_t type = (uint8_t)__atomic_load_n((const uint32_t *)packet, __ATOMIC_ACQUIRE);
		if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH &&
		    (uint64_t)packet->private_segment_size * wave_lanes > queue->scratch.wave_bytes)
			return packet->private_segment_size;
	}
	return 0;
}

/* Firmware goes by a copy of the fields, which may be old. It takes a new one with the answer. */
static hsa_status_t bear_needless_request(struct scratch *block, uint64_t read_index)
{
	block->needless_count = read_index == block->needless_index ? block->needless_count + 1 : 1;
	block->needless_index = read_index;
	if (block->needless_count <= MAX_NEEDLESS_REQUESTS)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT,
	            "the GPU keeps asking for scratch at packet %lu, though none needs more than the %lu bytes that a "
	            "wave has",
	            read_index, block->wave_bytes);
}

/* The packet processor stalls only once the queue's earlier waves are done, so the old block is free to go. */
hsa_status_t scratch_grow(struct gpu_queue *queue, uint32_t wave_lanes)
{
	uint64_t read_index = observe_from_gpu(&queue->page->shared.read_dispatch_id);
	uint32_t private_bytes = stalled_private_bytes(queue, read_index, wave_lanes);
	uint64_t wave_bytes = wave_bytes_for(queue->gpu, private_bytes, wave_lanes);
	if (!private_bytes)
		return bear_needless_request(&queue->scratch, read_index);
	if (wave_bytes > MAX_WAVE_BYTES)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		            "a dispatch needs %u bytes of private memory per work-item, and the GPU can give %lu",
		            private_bytes, MAX_WAVE_BYTES / wave_lanes);
	if (!provide(queue, wave_bytes))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "out of memory for %u private bytes per work-item",
		            private_bytes);
	return HSA_STATUS_SUCCESS;
}
