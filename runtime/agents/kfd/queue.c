/* Queues are created by our own ioctl. The thunk would size the save area by a table of its own, which KFD refuses
 * for chips that are newer than the thunk. */
#include "runtime/agents/kfd/queue.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/agents/kfd/doorbell.h"
#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/fences.h"
#include "runtime/agents/kfd/lull.h"
#include "runtime/agents/kfd/queue_memory.h"
#include "runtime/agents/kfd/scratch.h"
#include "runtime/agents/kfd/service.h"
#include "runtime/agents/kfd/trap.h"
#include "runtime/core/packet.h"
#include "util/clock.h"
#include "util/log.h"

#define LULL_WATCH_NS (100 * NS_PER_MS)

static void fill_page(struct gpu_queue *queue)
{
	const struct gpu *gpu = queue->gpu;
	struct queue_page *page = queue->page;
	page->shared = (amd_queue_t){
		.hsa_queue = { .base_address = queue->ring, .size = queue->packet_count },
		.group_segment_aperture_base_hi = gpu->group_aperture >> 32,
		.private_segment_aperture_base_hi = gpu->private_aperture >> 32,
		.max_cu_id = gpu->agent.properties.compute_units - 1,
		.max_wave_id = gpu->agent.properties.waves_per_cu - 1,
		.read_dispatch_id_field_base_byte_offset = offsetof(amd_queue_t, read_dispatch_id),
		.queue_properties = AMD_QUEUE_PROPERTIES_IS_PTR64,
		.queue_inactive_signal = { (uintptr_t)&page->inactive_signal },
	};
	/* Where it could not be turned on later without a lull. */
	set_profiling(&page->shared, !queue->owner || !gpu_saves_waves(gpu));
	page->inactive_signal = (amd_signal_t){
		.kind = AMD_SIGNAL_KIND_USER,
		.event_mailbox_ptr = gpu->kfd->interrupts.queues_line.mailbox,
		.event_id = gpu->kfd->interrupts.queues_line.event_id,
	};
	queue->base.shared = &page->shared;
	queue->base.owner = &page->owner;
}

static void fill_buffers(struct gpu_queue *queue)
{
	const struct gpu *gpu = queue->gpu;
	hsa_kernel_dispatch_packet_t *packets = queue->ring;
	for (uint32_t i = 0; i < queue->packet_count; i++)
		packets[i].header = HSA_PACKET_TYPE_INVALID << HSA_PACKET_HEADER_TYPE;
	if (queue->save_area)
		*(struct save_area_header *)queue->save_area = (struct save_area_header){
			.debugger_offset = queue->save_area_sizes.bytes,
			.debugger_bytes = queue->save_area_sizes.debugger_bytes,
			.exceptions_address = (uintptr_t)&queue->page->exceptions,
			.exceptions_event_id = gpu->kfd->interrupts.queues_line.event_id,
		};
}

/* After these two errors the queue is gone all the same, and its id may be another's. */
static hsa_status_t remove_from_kfd(struct gpu_queue *queue)
{
	struct kfd_ioctl_destroy_queue_args request = { .queue_id = queue->id };
	int error = kfd_ioctl_insist(queue->gpu->kfd->fd, AMDKFD_IOC_DESTROY_QUEUE, &request);
	if (error && error != -ETIME && error != -EIO)
		return fail(HSA_STATUS_ERROR, "KFD cannot destroy a queue: %s", strerror(-error));
	queue->in_kfd = false;
	queue->gpu->queue_count--;
	if (!error)
		return HSA_STATUS_SUCCESS;
	const amd_queue_t *shared = &queue->page->shared;
	return fail(HSA_STATUS_ERROR,
	            "the GPU did not give up a queue in time (%s), having taken %lu of its %lu packets, and KFD is "
	            "resetting it",
	            strerror(-error), observe_from_gpu(&shared->read_dispatch_id),
	            observe_from_gpu(&shared->write_dispatch_id));
}

static void free_queue(struct gpu_queue *queue)
{
	if (queue->in_kfd) {
		log_error("the memory of a queue that KFD still runs is kept");
		return;
	}
	scratch_release(queue);
	queue_memory_free(queue);
	free(queue);
}

static struct gpu_queue *first_abandoned(struct gpu *gpu, bool take)
{
	pthread_mutex_lock(&gpu->lock);
	struct gpu_queue *queue = list_first(&gpu->abandoned, struct gpu_queue, link);
	if (queue && take)
		list_remove(&queue->link);
	pthread_mutex_unlock(&gpu->lock);
	return queue;
}

/* In a lull. */
static void remove_abandoned(struct gpu *gpu)
{
	for (struct gpu_queue *queue; (queue = first_abandoned(gpu, true));) {
		remove_from_kfd(queue);
		free_queue(queue);
	}
}

uint64_t gpu_queues_remove_abandoned(struct gpu *gpu)
{
	if (!first_abandoned(gpu, false))
		return NO_DEADLINE;
	if (!lull_try_begin(gpu))
		return deadline_after_ns(LULL_WATCH_NS);
	remove_abandoned(gpu);
	lull_end(gpu);
	return NO_DEADLINE;
}

/* `refusal` gets KFD's negative errno. */
static hsa_status_t add_to_kfd(struct gpu_queue *queue, int *refusal)
{
	struct gpu *gpu = queue->gpu;
	struct kfd_ioctl_create_queue_args request = {
		.gpu_id = gpu->id,
		.queue_type = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
		.queue_percentage = KFD_MAX_QUEUE_PERCENTAGE,
		.queue_priority = queue->priority,
		.ring_base_address = (uintptr_t)queue->ring,
		.ring_size = queue_ring_span(queue),
		.read_pointer_address = (uintptr_t)&queue->page->shared.read_dispatch_id,
		.write_pointer_address = doorbell_write_index_address(queue),
		.eop_buffer_address = (uintptr_t)queue->end_of_pipe_buffer,
		.eop_buffer_size = queue->end_of_pipe_buffer ? END_OF_PIPE_BYTES : 0,
		.ctx_save_restore_address = (uintptr_t)queue->save_area,
		.ctx_save_restore_size = queue->save_area_sizes.bytes,
		.ctl_stack_size = queue->save_area_sizes.control_stack_bytes,
	};
	hsa_status_t status = lull_begin(gpu, "create a queue");
	if (status != HSA_STATUS_SUCCESS)
		return status;
	remove_abandoned(gpu);
	*refusal = kfd_ioctl(gpu->kfd->fd, AMDKFD_IOC_CREATE_QUEUE, &request);
	lull_end(gpu);
	if (*refusal)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot create a queue: %s", strerror(-*refusal));
	queue->id = request.queue_id;
	queue->in_kfd = true;
	gpu->queue_count++;
	return doorbell_attach(queue, request.doorbell_offset);
}

/* Under the lock, so that a loss of the GPU either finds the queue or is found here. */
static hsa_status_t enlist(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	pthread_rwlock_rdlock(&gpu->lull.doorbells); /* a pause would miss it */
	pthread_mutex_lock(&gpu->lock);
	hsa_status_t status = faults_check_gpu(gpu);
	if (status == HSA_STATUS_SUCCESS) {
		trap_forget(gpu, queue->page->doorbell_id);
		list_append(&gpu->queues, &queue->link);
	}
	pthread_mutex_unlock(&gpu->lock);
	pthread_rwlock_unlock(&gpu->lull.doorbells);
	return status;
}

static void delist(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	pthread_mutex_lock(&gpu->lock);
	if (!list_empty(&queue->link))
		trap_dismiss(gpu, queue->page->doorbell_id);
	while (queue->pins)
		pthread_cond_wait(&gpu->unpinned, &gpu->lock);
	list_remove(&queue->link);
	pthread_mutex_unlock(&gpu->lock);
}

/* The firmware copies the queue's fields when KFD creates it, so the scratch comes first. */
static hsa_status_t create(const struct gpu_queue *plan, uint32_t private_bytes, struct gpu_queue **out, int *refusal)
{
	struct gpu_queue *queue = malloc(sizeof(*queue));
	if (!queue)
		return fail_no_memory("a queue");
	*queue = *plan;
	list_init(&queue->link);
	list_init(&queue->scratch.link);
	hsa_status_t status = queue_memory_allocate(queue);
	if (status == HSA_STATUS_SUCCESS) {
		fill_page(queue);
		fill_buffers(queue);
		scratch_prepare(queue, private_bytes);
		status = add_to_kfd(queue, refusal);
	}
	if (status == HSA_STATUS_SUCCESS)
		status = enlist(queue);
	if (status == HSA_STATUS_SUCCESS)
		*out = queue;
	else
		gpu_queue_destroy(&queue->base);
	return status;
}

/* A KFD from before the chip refuses the save area that it needs. Only success with the usual one proves that. */
hsa_status_t gpu_queue_start(struct gpu *gpu, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                             struct gpu_queue **out)
{
	hsa_status_t status = faults_check_gpu(gpu);
	if (status != HSA_STATUS_SUCCESS || (status = kfd_start(gpu->kfd)) != HSA_STATUS_SUCCESS)
		return status;
	tandem_save_area_t area = gpu->agent.save_area;
	struct gpu_queue plan = {
		.gpu = gpu,
		.owner = owner,
		.priority = KFD_NORMAL_PRIORITY,
		.packet_count = packet_count,
		.save_area_sizes = area == TANDEM_SAVE_AREA_TOO_SMALL ? gpu->usual_save_area : gpu->save_area,
	};
	int refusal = 0;
	status = create(&plan, private_bytes, out, &refusal);
	if (area != TANDEM_SAVE_AREA_UNTRIED)
		return status;
	area = refusal == -EINVAL ? TANDEM_SAVE_AREA_TOO_SMALL : TANDEM_SAVE_AREA_ENOUGH;
	if (area == TANDEM_SAVE_AREA_TOO_SMALL) {
		plan.save_area_sizes = gpu->usual_save_area;
		status = create(&plan, private_bytes, out, &refusal);
	}
	if (status == HSA_STATUS_SUCCESS)
		gpu->agent.save_area = area;
	return status;
}

/* The service queue is made before any kernel can spin where it could not be made later, and elsewhere makes way. */
static hsa_status_t arrange_service_queue(struct gpu *gpu)
{
	if (gpu_saves_waves(gpu)) {
		if (gpu->queue_count >= gpu->agent.properties.hardware_queues)
			service_give_back(gpu);
		return HSA_STATUS_SUCCESS;
	}
	hsa_status_t status = service_begin(gpu);
	if (status == HSA_STATUS_SUCCESS)
		service_end(gpu, status);
	return status;
}

hsa_status_t gpu_queue_create(struct agent *agent, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                              struct agent_queue **out)
{
	struct gpu_queue *queue = NULL;
	hsa_status_t status = arrange_service_queue(gpu_of(agent));
	if (status == HSA_STATUS_SUCCESS)
		status = gpu_queue_start(gpu_of(agent), owner, packet_count, private_bytes, &queue);
	if (queue)
		*out = &queue->base;
	return status;
}

/* KFD preempts the queue, which saves its waves, and never restores them. Without a lull an idle queue can stay where
 * it is. Any other must be stopped at all costs, since its signals and memory are about to go. */
hsa_status_t gpu_queue_halt(struct agent_queue *base)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	doorbell_silence(queue);
	if (!queue->in_kfd || queue->is_parked)
		return HSA_STATUS_SUCCESS;
	bool has_lull = lull_begin_for_end_of(queue);
	queue->is_parked = !has_lull && lull_queue_is_idle(queue);
	delist(queue);
	hsa_status_t status = queue->is_parked ? HSA_STATUS_SUCCESS : remove_from_kfd(queue);
	if (has_lull)
		lull_end(queue->gpu);
	return status;
}

void gpu_queue_destroy(struct agent_queue *base)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	struct gpu *gpu = queue->gpu;
	gpu_queue_halt(base);
	if (!queue->is_parked) {
		free_queue(queue);
		return;
	}
	pthread_mutex_lock(&gpu->lock);
	list_append(&gpu->abandoned, &queue->link);
	pthread_mutex_unlock(&gpu->lock);
	chores_rouse(gpu->kfd);
}
