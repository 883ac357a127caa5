#include "runtime/agents/kfd/pause.h"

#include "runtime/agents/kfd/lull.h"
#include "runtime/agents/kfd/service.h"
#include "runtime/queues/queue.h"

#define WISH "share memory"

/* Up to `end`, which is NULL for all. No queue comes or goes during a pause, so the list needs no lock. */
static void resume_queues(struct gpu *gpu, const struct gpu_queue *end)
{
	if (!gpu_saves_waves(gpu))
		return;
	list_for_each (queue, &gpu->queues, struct gpu_queue, link) {
		if (queue == end)
			break;
		if (queue->owner && gpu_queue_update(queue, true, "resume a queue"))
			queue_fail(queue->owner, HSA_STATUS_ERROR, "%s", tandem_last_error());
	}
}

static hsa_status_t write_caches_back(struct gpu *gpu)
{
	return service_run_barrier(gpu, HSA_FENCE_SCOPE_SYSTEM, "write its caches back");
}

static hsa_status_t stop_queues(struct gpu *gpu)
{
	hsa_status_t status;
	if (!gpu_saves_waves(gpu)) /* the lull is the pause */
		return write_caches_back(gpu);
	list_for_each (queue, &gpu->queues, struct gpu_queue, link) {
		if (queue->owner && (status = gpu_queue_update(queue, false, WISH))) {
			resume_queues(gpu, queue);
			return status;
		}
	}
	if ((status = write_caches_back(gpu)))
		resume_queues(gpu, NULL);
	return status;
}

static hsa_status_t begin(struct gpu *gpu)
{
	hsa_status_t status = service_begin(gpu);
	if (status)
		return status;
	status = lull_begin_alone(gpu, WISH);
	if (status) {
		service_end(gpu, HSA_STATUS_SUCCESS);
	} else if ((status = stop_queues(gpu))) {
		lull_end(gpu);
		service_end(gpu, status);
	}
	return status;
}

static void end(struct gpu *gpu)
{
	resume_queues(gpu, NULL);
	lull_end(gpu);
	service_end(gpu, HSA_STATUS_SUCCESS);
}

hsa_status_t pause_begin(struct kfd *kfd)
{
	for_each_gpu (gpu, kfd) {
		hsa_status_t status = begin(gpu);
		if (!status)
			continue;
		while (gpu > kfd->gpus)
			end(--gpu);
		return status;
	}
	return HSA_STATUS_SUCCESS;
}

void pause_end(struct kfd *kfd)
{
	for_each_gpu (gpu, kfd)
		end(gpu);
}
