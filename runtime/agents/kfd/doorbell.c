#include "runtime/agents/kfd/doorbell.h"

#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/agents/kfd/fences.h"
#include "runtime/agents/kfd/lull.h"
#include "runtime/agents/kfd/placed.h"
#include "util/log.h"

static size_t doorbell_bytes(const struct gpu *gpu)
{
	return gpu->apu->family >= GFX9 ? sizeof(uint64_t) : sizeof(uint32_t);
}

uint64_t doorbell_write_index_address(const struct gpu_queue *queue)
{
	const amd_queue_t *shared = &queue->page->shared;
	if (queue->gpu->doorbell_type == DOORBELL_LAST_INDEX)
		return (uintptr_t)&shared->write_dispatch_id;
	return (uintptr_t)&shared->max_legacy_doorbell_dispatch_id_plus_1;
}

/* Lets kernels ring too. The page tables of gfx7 and gfx8 do not reach the address. */
static void show_to_gpu(const struct gpu *gpu, size_t bytes)
{
	if (gpu->apu->family < GFX9 || !gpu->kfd->has_gpu_page_tables)
		return;
	uint32_t flags = KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL | KFD_IOC_ALLOC_MEM_FLAGS_COHERENT;
	int error = placed_buffer_create(gpu, gpu->doorbells, bytes, flags, &(struct buffer){ 0 });
	if (error)
		log_error("kernels will not be able to ring doorbells: %s", strerror(-error));
}

static hsa_status_t map_doorbells(struct gpu *gpu, size_t bytes, uint64_t offset)
{
	void *mapping = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, gpu->kfd->fd, (off_t)offset);
	if (mapping == MAP_FAILED)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot map the doorbells: %s", strerror(errno));
	gpu->doorbells = mapping;
	show_to_gpu(gpu, bytes);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t doorbell_attach(struct gpu_queue *queue, uint64_t offset)
{
	struct gpu *gpu = queue->gpu;
	size_t bytes = DOORBELL_COUNT * doorbell_bytes(gpu);
	pthread_mutex_lock(&gpu->doorbell_lock);
	hsa_status_t status = gpu->doorbells ? HSA_STATUS_SUCCESS : map_doorbells(gpu, bytes, offset - offset % bytes);
	pthread_mutex_unlock(&gpu->doorbell_lock);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	/* From gfx9 on KFD names the byte. Before, it names only the mapping, and doorbells go by queue id. */
	size_t place = (gpu->apu->family >= GFX9 ? offset : queue->id * doorbell_bytes(gpu)) % bytes;
	queue->page->doorbell_id = place / doorbell_bytes(gpu);
	queue->base.doorbell_address = gpu->doorbells + place;
	queue->base.doorbell_kind =
	        gpu->doorbell_type == DOORBELL_LAST_INDEX ? AMD_SIGNAL_KIND_DOORBELL : AMD_SIGNAL_KIND_LEGACY_DOORBELL;
	return HSA_STATUS_SUCCESS;
}

/* These doorbells must never move backwards. The lock is the one that kernels take for the same reason. */
__attribute__((noinline)) static void ring_legacy(struct gpu_queue *queue, uint64_t next_index)
{
	amd_queue_t *shared = &queue->page->shared;
	while (__atomic_exchange_n(&shared->legacy_doorbell_lock, 1, __ATOMIC_ACQUIRE)) {
		if (atomic_load(&queue->halted))
			return; /* a kernel may have been stopped with the lock in hand */
		sched_yield();
	}
	if (next_index > __atomic_load_n(&shared->max_legacy_doorbell_dispatch_id_plus_1, __ATOMIC_RELAXED)) {
		uint32_t value = (uint32_t)next_index;
		if (queue->gpu->doorbell_type == DOORBELL_DWORD_OFFSET)
			value = value % (2 * queue->packet_count) * (PACKET_BYTES / sizeof(uint32_t));
		/* The packet processor may act on either store. */
		publish_to_gpu(&shared->max_legacy_doorbell_dispatch_id_plus_1, next_index);
		store_to_doorbell((uint32_t *)queue->base.doorbell_address, value);
	}
	__atomic_store_n(&shared->legacy_doorbell_lock, 0, __ATOMIC_RELEASE);
}

void doorbell_ring_at_once(struct gpu_queue *queue, uint64_t index)
{
	/* Sequentially consistent, as in doorbell_silence(): it sees this ringer, or we see `halted`. */
	atomic_fetch_add(&queue->ringers, 1);
	if (likely(!atomic_load(&queue->halted))) {
		if (likely(queue->gpu->doorbell_type == DOORBELL_LAST_INDEX))
			store_to_doorbell((uint64_t *)queue->base.doorbell_address, index);
		else
			ring_legacy(queue, index + 1);
	}
	atomic_fetch_sub(&queue->ringers, 1);
}

__attribute__((noinline)) static void ring_outside_lulls(struct gpu_queue *queue, uint64_t index)
{
	lull_before_ring(queue->gpu);
	doorbell_ring_at_once(queue, index);
	lull_after_ring(queue->gpu);
}

void doorbell_ring(struct agent_queue *base, uint64_t index)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	if (likely(gpu_saves_waves(queue->gpu)))
		doorbell_ring_at_once(queue, index);
	else
		ring_outside_lulls(queue, index);
}

void doorbell_silence(struct gpu_queue *queue)
{
	atomic_store(&queue->halted, true);
	while (atomic_load(&queue->ringers))
		sched_yield();
}
