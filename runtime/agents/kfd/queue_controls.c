/* Changes to a queue that KFD runs. The core does not halt the queue meanwhile. */
#include <string.h>

#include "runtime/agents/kfd/lull.h"
#include "runtime/agents/kfd/queue_memory.h"
#include "runtime/queues/queue.h"

static const uint32_t kfd_priorities[] = {
	[HSA_AMD_QUEUE_PRIORITY_LOW] = 0,
	[HSA_AMD_QUEUE_PRIORITY_NORMAL] = KFD_NORMAL_PRIORITY,
	[HSA_AMD_QUEUE_PRIORITY_HIGH] = KFD_MAX_QUEUE_PRIORITY,
};

static hsa_status_t send(struct gpu_queue *queue, unsigned long request, void *arguments, const char *wish)
{
	struct gpu *gpu = queue->gpu;
	int error = kfd_ioctl_insist(gpu->kfd->fd, request, arguments);
	if (error == -EFAULT && request == AMDKFD_IOC_UPDATE_QUEUE && gpu->apu->family <= GFX8)
		return fail(HSA_STATUS_ERROR, "this kernel cannot %s on %s: it refuses the doubled ring", wish,
		            gpu->apu->name);
	return error ? fail(HSA_STATUS_ERROR, "KFD cannot %s: %s", wish, strerror(-error)) : HSA_STATUS_SUCCESS;
}

static hsa_status_t change(struct gpu_queue *queue, unsigned long request, void *arguments, const char *wish)
{
	hsa_status_t status = lull_begin(queue->gpu, wish);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	status = send(queue, request, arguments, wish);
	lull_end(queue->gpu);
	return status;
}

static hsa_status_t send_cu_mask(struct gpu_queue *queue, uint32_t bit_count, const uint32_t *mask, const char *wish)
{
	struct kfd_ioctl_set_cu_mask_args request = { queue->id, bit_count, (uintptr_t)mask };
	return change(queue, AMDKFD_IOC_SET_CU_MASK, &request, wish);
}

hsa_status_t gpu_queue_set_cu_mask(struct agent_queue *base, uint32_t bit_count, const uint32_t *mask)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	const struct apu *apu = queue->gpu->apu;
	const uint8_t *bits = (const uint8_t *)mask;
	for (uint32_t cu = 1; apu->family >= GFX10_1 && cu < bit_count; cu += 2)
		if (!isset(bits, cu - 1) != !isset(bits, cu))
			return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
			            "%s takes CUs in pairs, and the mask parts %u from %u", apu->name, cu - 1, cu);
	return send_cu_mask(queue, bit_count, mask, "change a queue's CU mask");
}

hsa_status_t gpu_queue_update(struct gpu_queue *queue, bool runs, const char *wish)
{
	struct kfd_ioctl_update_queue_args request = {
		.queue_id = queue->id,
		.ring_base_address = (uintptr_t)queue->ring,
		.ring_size = queue_ring_span(queue),
		.queue_percentage = runs ? KFD_MAX_QUEUE_PERCENTAGE : 0,
		.queue_priority = queue->priority,
	};
	return send(queue, AMDKFD_IOC_UPDATE_QUEUE, &request, wish);
}

hsa_status_t gpu_queue_set_priority(struct agent_queue *base, hsa_amd_queue_priority_t priority)
{
	static const char wish[] = "change a queue's priority";
	struct gpu_queue *queue = gpu_queue_of(base);
	hsa_status_t status = lull_begin(queue->gpu, wish);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	uint32_t old = queue->priority;
	queue->priority = kfd_priorities[priority];
	if ((status = gpu_queue_update(queue, true, wish)))
		queue->priority = old;
	lull_end(queue->gpu);
	return status;
}

hsa_status_t gpu_queue_withdraw(struct agent_queue *queue, uint64_t from)
{
	(void)queue, (void)from;
	return fail(HSA_STATUS_ERROR_INVALID_QUEUE, "a GPU reads packets ahead, so none can be taken back");
}

/* The GPU has one set of barriers for whole dispatches, the global wave sync, and KFD lends it to one queue of each
 * process, which then take turns. */
hsa_status_t gpu_queue_make_cooperative(struct agent_queue *base)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	struct kfd_ioctl_alloc_queue_gws_args request = { .queue_id = queue->id, .num_gws = 1 };
	if (!queue->gpu->has_wave_sync)
		return HSA_STATUS_SUCCESS;
	return change(queue, AMDKFD_IOC_ALLOC_QUEUE_GWS, &request, "make a queue cooperative");
}

/* The firmware reads the bit at the queue's first packet, and after that only when the queue is put back on the
 * hardware. Any change has KFD do so. Setting the same CU mask is one that every kernel takes for every chip. */
hsa_status_t gpu_queue_set_profiling(struct agent_queue *base, bool enable)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	struct gpu *gpu = queue->gpu;
	if (enable)
		gpu_clock_prepare(gpu);
	/* Sequentially consistent: a packet whose index we miss finds the new bit. Without wave saving it is always
	 * set. */
	if (!gpu_saves_waves(gpu) || set_profiling(base->shared, enable) == enable ||
	    !atomic_load(write_index_of(base->shared)))
		return HSA_STATUS_SUCCESS;
	uint32_t bit_count = align_up(gpu->agent.properties.compute_units, CU_MASK_WORD_BITS);
	hsa_status_t status = send_cu_mask(queue, bit_count, queue->owner->cu_mask, "change a queue's profiling");
	if (status != HSA_STATUS_SUCCESS)
		set_profiling(base->shared, !enable);
	return status;
}
