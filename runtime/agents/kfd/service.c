#include "runtime/agents/kfd/service.h"

#include <string.h>

#include "runtime/agents/kfd/doorbell.h"
#include "runtime/agents/kfd/faults.h"
#include "runtime/agents/kfd/fences.h"
#include "util/clock.h"
#include "util/thread.h"

/* A program that loads many code objects does so in a burst. */
#define LINGER_NS (250 * NS_PER_MS)
#define SPIN_NS (50 * NS_PER_US)
#define LONGEST_PAUSE_NS NS_PER_MS
/* Longer than KFD waits before it resets a GPU that hangs. */
#define TIME_LIMIT_NS (30 * NS_PER_S)

/* Needs the service's lock. */
static void destroy(struct service *service)
{
	if (service->queue)
		gpu_queue_destroy(&service->queue->base);
	service->queue = NULL;
}

hsa_status_t service_begin(struct gpu *gpu)
{
	struct service *service = &gpu->service;
	hsa_status_t status = faults_check_gpu(gpu);
	if (status != HSA_STATUS_SUCCESS)
		return status;
	pthread_mutex_lock(&service->lock);
	if (!service->queue)
		status = gpu_queue_start(gpu, NULL, MIN_QUEUE_PACKETS, 0, &service->queue);
	if (status != HSA_STATUS_SUCCESS)
		pthread_mutex_unlock(&service->lock);
	return status;
}

void service_end(struct gpu *gpu, hsa_status_t outcome)
{
	struct service *service = &gpu->service;
	if (outcome != HSA_STATUS_SUCCESS || gpu->queue_count > gpu->agent.properties.hardware_queues)
		destroy(service);
	service->due_ns = deadline_after_ns(LINGER_NS);
	pthread_mutex_unlock(&service->lock);
	chores_rouse(gpu->kfd);
}

amd_signal_t *service_signal(struct gpu *gpu)
{
	amd_signal_t *signal = &gpu->service.queue->page->completion_signal;
	*signal = (amd_signal_t){ .kind = AMD_SIGNAL_KIND_USER, .value = 1 };
	return signal;
}

/* The read index may lag behind the signal, and must only leave room for the next packet. */
static hsa_status_t await(const struct gpu_queue *queue, uint64_t index, bool has_signal, const char *job)
{
	const struct queue_page *page = queue->page;
	uint64_t wanted_index = has_signal ? index + 2 - MIN(index + 2, queue->packet_count) : index + 1;
	for (uint64_t start = clock_now_ns();;) {
		uint64_t read_index = observe_from_gpu(&page->shared.read_dispatch_id);
		int64_t value = observe_from_gpu(&page->completion_signal.value);
		if (value == 0 && read_index >= wanted_index)
			return HSA_STATUS_SUCCESS;

		uint64_t waited = clock_now_ns() - start;
		hsa_status_t loss = faults_check_gpu(queue->gpu);
		if (loss != HSA_STATUS_SUCCESS)
			return loss;
		if (queue->failed || waited > TIME_LIMIT_NS)
			return fail(HSA_STATUS_ERROR,
			            "the GPU %s %s: after %.1f s the signal is %ld and the read index %lu, where 0 and "
			            "at least "
			            "%lu were awaited",
			            queue->failed ? "refused to" : "did not", job, seconds_from_ns(waited), value,
			            read_index, wanted_index);
		if (waited < SPIN_NS)
			cpu_relax();
		else
			sleep_ns(MIN(waited / 2, LONGEST_PAUSE_NS));
	}
}

hsa_status_t service_run(struct gpu *gpu, const uint32_t packet[PACKET_DWORDS], const char *job)
{
	struct gpu_queue *queue = gpu->service.queue;
	bool has_signal = queue->page->completion_signal.value != 0;
	/* Relaxed: the header's store publishes it. */
	uint64_t index = __atomic_fetch_add(&queue->page->shared.write_dispatch_id, 1, __ATOMIC_RELAXED);
	uint32_t *slot = (uint32_t *)queue->ring + index % queue->packet_count * PACKET_DWORDS;
	memcpy(&slot[1], &packet[1], PACKET_BYTES - sizeof(*packet));
	publish_to_gpu(&slot[0], packet[0]);
	doorbell_ring_at_once(queue, index);
	return await(queue, index, has_signal, job);
}

hsa_status_t service_run_barrier(struct gpu *gpu, hsa_fence_scope_t scope, const char *job)
{
	union {
		hsa_barrier_and_packet_t barrier;
		uint32_t dwords[PACKET_DWORDS];
	} packet = { { .header = HSA_PACKET_TYPE_BARRIER_AND | scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
		                 scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
		       .completion_signal = { (uintptr_t)service_signal(gpu) } } };
	return service_run(gpu, packet.dwords, job);
}

void service_give_back(struct gpu *gpu)
{
	pthread_mutex_lock(&gpu->service.lock);
	destroy(&gpu->service);
	pthread_mutex_unlock(&gpu->service.lock);
}

uint64_t service_give_back_if_unused(struct gpu *gpu)
{
	struct service *service = &gpu->service;
	if (!gpu_saves_waves(gpu))
		return NO_DEADLINE;
	if (pthread_mutex_trylock(&service->lock) != 0)
		return deadline_after_ns(LINGER_NS);
	if (clock_now_ns() >= service->due_ns)
		destroy(service);
	uint64_t next_ns = service->queue ? service->due_ns : NO_DEADLINE;
	pthread_mutex_unlock(&service->lock);
	return next_ns;
}
