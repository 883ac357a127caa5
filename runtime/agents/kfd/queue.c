/* Queues are created by our own ioctl. The thunk would size the save area by a table of its own, which KFD refuses
 * for chips that are newer than the thunk. */
#include "runtime/agents/kfd/queue.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/agents/kfd/doorbell.h"
#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/queue_memory.h"
#include "runtime/agents/kfd/scratch.h"
#include "runtime/agents/kfd/trap.h"
#include "util/log.h"

static const uint32_t kfd_priorities[] = {
	[HSA_AMD_QUEUE_PRIORITY_LOW] = 0,
	[HSA_AMD_QUEUE_PRIORITY_NORMAL] = 7,
	[HSA_AMD_QUEUE_PRIORITY_HIGH] = KFD_MAX_QUEUE_PRIORITY,
};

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

/* Needs the doorbell lock, since a failed request may have freed the id all the same. */
static hsa_status_t remove_from_kfd(struct gpu_queue *queue)
{
	struct kfd_ioctl_destroy_queue_args request = { .queue_id = queue->id };
	int fd = queue->gpu->kfd->fd;
	int first_error = kfd_ioctl(fd, AMDKFD_IOC_DESTROY_QUEUE, &request);
	int error = first_error ? kfd_ioctl_insist(fd, AMDKFD_IOC_DESTROY_QUEUE, &request) : 0;
	queue->in_kfd = error && error != -EINVAL;
	if (!error)
		return HSA_STATUS_SUCCESS;
	if (queue->in_kfd)
		return fail(HSA_STATUS_ERROR, "KFD cannot destroy a queue: %s", strerror(-error));
	return fail(HSA_STATUS_ERROR, "the GPU did not give up a queue in time, and KFD is resetting it: %s",
	            strerror(-first_error));
}

static hsa_status_t add_to_kfd(struct gpu_queue *queue)
{
	struct gpu *gpu = queue->gpu;
	struct kfd_ioctl_create_queue_args request = {
		.gpu_id = gpu->id,
		.queue_type = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
		.queue_percentage = KFD_MAX_QUEUE_PERCENTAGE,
		.queue_priority = kfd_priorities[HSA_AMD_QUEUE_PRIORITY_NORMAL],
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
	int error = kfd_ioctl(gpu->kfd->fd, AMDKFD_IOC_CREATE_QUEUE, &request);
	if (error == -EINVAL && queue->save_area_sizes.bytes != gpu->usual_save_area.bytes) {
		log_info("this KFD takes only a save area that is too small for all of %s's registers", gpu->apu->name);
		gpu->takes_usual_save_area = true;
	}
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot create a queue: %s", strerror(-error));
	queue->id = request.queue_id;
	queue->in_kfd = true;
	return doorbell_attach(queue, request.doorbell_offset);
}

/* Under the lock, so that a loss of the GPU either finds the queue or is found here. */
static hsa_status_t enlist(struct gpu_queue *queue, uint32_t private_bytes)
{
	struct gpu *gpu = queue->gpu;
	pthread_mutex_lock(&gpu->lock);
	hsa_status_t status = faults_check_gpu(gpu);
	if (status == HSA_STATUS_SUCCESS) {
		trap_forget(gpu, queue->page->doorbell_id);
		scratch_prepare(queue, private_bytes);
		list_append(&gpu->queues, &queue->link);
	}
	pthread_mutex_unlock(&gpu->lock);
	return status;
}

static hsa_status_t start(struct gpu_queue *queue, uint32_t private_bytes)
{
	hsa_status_t status = kfd_start(queue->gpu->kfd);
	if (status == HSA_STATUS_SUCCESS)
		status = queue_memory_allocate(queue);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	fill_page(queue);
	fill_buffers(queue);
	pthread_mutex_lock(&queue->gpu->doorbell_lock);
	status = add_to_kfd(queue);
	pthread_mutex_unlock(&queue->gpu->doorbell_lock);
	return status == HSA_STATUS_SUCCESS ? enlist(queue, private_bytes) : status;
}

static hsa_status_t create(struct gpu *gpu, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                           struct agent_queue **out)
{
	hsa_status_t status = faults_check_gpu(gpu);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	struct gpu_queue *queue = malloc(sizeof(*queue));
	if (!queue)
		return fail_no_memory("a queue");
	*queue = (struct gpu_queue){
		.link = LIST_INITIALIZER(queue->link),
		.gpu = gpu,
		.owner = owner,
		.packet_count = packet_count,
		.save_area_sizes = gpu->takes_usual_save_area ? gpu->usual_save_area : gpu->save_area,
		.scratch.link = LIST_INITIALIZER(queue->scratch.link),
	};
	status = start(queue, private_bytes);
	if (status != HSA_STATUS_SUCCESS) {
		gpu_queue_destroy(&queue->base);
		return status;
	}
	*out = &queue->base;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t gpu_queue_create(struct agent *agent, struct queue *owner, uint32_t packet_count, uint32_t private_bytes,
                              struct agent_queue **out)
{
	struct gpu *gpu = gpu_of(agent);
	bool took_usual = gpu->takes_usual_save_area;
	hsa_status_t status = create(gpu, owner, packet_count, private_bytes, out);
	if (status != HSA_STATUS_SUCCESS && gpu->takes_usual_save_area != took_usual)
		status = create(gpu, owner, packet_count, private_bytes, out);
	return status;
}

/* KFD preempts the queue, which saves its waves, and never restores them. */
hsa_status_t gpu_queue_halt(struct agent_queue *base)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	struct gpu *gpu = queue->gpu;
	doorbell_silence(queue);
	pthread_mutex_lock(&gpu->lock);
	if (!list_empty(&queue->link))
		trap_dismiss(gpu, queue->page->doorbell_id);
	list_remove(&queue->link);
	pthread_mutex_unlock(&gpu->lock);

	pthread_mutex_lock(&gpu->doorbell_lock);
	hsa_status_t status = queue->in_kfd ? remove_from_kfd(queue) : HSA_STATUS_SUCCESS;
	pthread_mutex_unlock(&gpu->doorbell_lock);
	return status;
}

void gpu_queue_destroy(struct agent_queue *base)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	gpu_queue_halt(base);
	if (queue->in_kfd) {
		log_error("the memory of a queue that KFD still runs is kept");
		return;
	}
	pthread_mutex_lock(&queue->gpu->lock);
	scratch_release(queue);
	pthread_mutex_unlock(&queue->gpu->lock);
	queue_memory_free(queue);
	free(queue);
}

/* The id of a halted queue may be another's by now. */
static int change_queue(struct gpu_queue *queue, unsigned long request, void *arguments)
{
	pthread_mutex_lock(&queue->gpu->doorbell_lock);
	int error = queue->in_kfd ? kfd_ioctl(queue->gpu->kfd->fd, request, arguments) : -ESRCH;
	pthread_mutex_unlock(&queue->gpu->doorbell_lock);
	return error;
}

static hsa_status_t change_status(int error, const char *what)
{
	if (error == -ESRCH)
		return fail(HSA_STATUS_ERROR_INVALID_QUEUE, "the queue has stopped");
	return error ? fail(HSA_STATUS_ERROR, "KFD cannot set the %s: %s", what, strerror(-error)) : HSA_STATUS_SUCCESS;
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
	struct kfd_ioctl_set_cu_mask_args request = { queue->id, bit_count, (uintptr_t)mask };
	return change_status(change_queue(queue, AMDKFD_IOC_SET_CU_MASK, &request), "CU mask");
}

hsa_status_t gpu_queue_set_priority(struct agent_queue *base, hsa_amd_queue_priority_t priority)
{
	struct gpu_queue *queue = gpu_queue_of(base);
	struct kfd_ioctl_update_queue_args request = {
		.queue_id = queue->id,
		.ring_base_address = (uintptr_t)queue->ring,
		.ring_size = queue_ring_span(queue),
		.queue_percentage = KFD_MAX_QUEUE_PERCENTAGE,
		.queue_priority = kfd_priorities[priority],
	};
	int error = change_queue(queue, AMDKFD_IOC_UPDATE_QUEUE, &request);
	if (error == -EFAULT && queue->gpu->apu->family <= GFX8)
		return fail(HSA_STATUS_ERROR,
		            "this kernel cannot change a queue's priority on %s: it refuses the doubled ring",
		            queue->gpu->apu->name);
	return change_status(error, "priority");
}
