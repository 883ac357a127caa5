#include "runtime/agents/kfd/lull.h"

#include "runtime/agents/kfd/fences.h"
#include "runtime/queues/debts.h"
#include "runtime/queues/queue.h"
#include "util/clock.h"

#define PATIENCE_NS (500 * NS_PER_MS)
#define PAUSE_NS (200 * NS_PER_US)

void lull_init(struct gpu *gpu)
{
	pthread_mutex_init(&gpu->lull.wanted, NULL);
	pthread_rwlock_init(&gpu->lull.doorbells, NULL);
}

/* Acquire, paired with the producer that moved it: the core has finished making a queue that has a packet. */
static uint64_t write_index(const struct gpu_queue *queue)
{
	return __atomic_load_n(&queue->page->shared.write_dispatch_id, __ATOMIC_ACQUIRE);
}

static bool may_run_kernel(const struct gpu_queue *queue)
{
	return queue->owner && write_index(queue) && debts_include_kernel(queue->owner->debts);
}

bool lull_queue_is_idle(const struct gpu_queue *queue)
{
	return observe_from_gpu(&queue->page->shared.read_dispatch_id) == write_index(queue) && !may_run_kernel(queue);
}

/* A failed queue is about to be destroyed in any case. */
static uint32_t count_busy_queues(struct gpu *gpu, const struct gpu_queue *ending)
{
	uint32_t count = 0;
	pthread_mutex_lock(&gpu->lock);
	list_for_each (queue, &gpu->queues, struct gpu_queue, link)
		count += queue != ending && !queue->failed && may_run_kernel(queue);
	pthread_mutex_unlock(&gpu->lock);
	return count;
}

/* Needs `wanted`, which it drops unless the lull has begun. Returns how many queues are still busy. */
static uint32_t await(struct gpu *gpu, const struct gpu_queue *ending, uint64_t patience_ns)
{
	for (uint64_t deadline_ns = deadline_after_ns(patience_ns);; sleep_ns(PAUSE_NS)) {
		pthread_rwlock_wrlock(&gpu->lull.doorbells);
		uint32_t busy_count = count_busy_queues(gpu, ending);
		if (!busy_count)
			return 0;
		pthread_rwlock_unlock(&gpu->lull.doorbells);
		if (clock_now_ns() >= deadline_ns || (ending && lull_queue_is_idle(ending))) {
			pthread_mutex_unlock(&gpu->lull.wanted);
			return busy_count;
		}
	}
}

static uint32_t begin(struct gpu *gpu, const struct gpu_queue *ending)
{
	if (gpu_saves_waves(gpu)) {
		pthread_rwlock_rdlock(&gpu->lull.doorbells);
		return 0;
	}
	pthread_mutex_lock(&gpu->lull.wanted);
	return await(gpu, ending, PATIENCE_NS);
}

hsa_status_t lull_begin(struct gpu *gpu, const char *wish)
{
	uint32_t busy_count = begin(gpu, NULL);
	if (!busy_count)
		return HSA_STATUS_SUCCESS;
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES,
	            "%s cannot save waves, so to %s while a kernel runs could reset it; after %.1f s, %u of its queues "
	            "still had a kernel whose end no completion signal had shown",
	            gpu->apu->name, wish, seconds_from_ns(PATIENCE_NS), busy_count);
}

hsa_status_t lull_begin_alone(struct gpu *gpu, const char *wish)
{
	if (!gpu_saves_waves(gpu))
		return lull_begin(gpu, wish);
	pthread_rwlock_wrlock(&gpu->lull.doorbells);
	return HSA_STATUS_SUCCESS;
}

bool lull_begin_for_end_of(const struct gpu_queue *queue)
{
	return begin(queue->gpu, queue) == 0;
}

bool lull_try_begin(struct gpu *gpu)
{
	if (gpu_saves_waves(gpu))
		return pthread_rwlock_tryrdlock(&gpu->lull.doorbells) == 0;
	return pthread_mutex_trylock(&gpu->lull.wanted) == 0 && await(gpu, NULL, 0) == 0;
}

void lull_end(struct gpu *gpu)
{
	pthread_rwlock_unlock(&gpu->lull.doorbells);
	if (!gpu_saves_waves(gpu))
		pthread_mutex_unlock(&gpu->lull.wanted);
}

void lull_before_ring(struct gpu *gpu)
{
	pthread_rwlock_rdlock(&gpu->lull.doorbells);
}

void lull_after_ring(struct gpu *gpu)
{
	pthread_rwlock_unlock(&gpu->lull.doorbells);
	pthread_mutex_lock(&gpu->lull.wanted);
	pthread_mutex_unlock(&gpu->lull.wanted);
}
