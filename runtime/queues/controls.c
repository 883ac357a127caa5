/* A queue's attributes, compute units, priority and timestamps. */
#include <string.h>

#include "runtime/core/query.h"
#include "runtime/core/runtime.h"
#include "runtime/queues/queue.h"
#include "runtime/trace/trace.h"

static struct queue *find_agent_queue(const hsa_queue_t *handle, hsa_status_t *status)
{
	struct queue *queue = queue_find(handle, status);
	if (!queue)
		return NULL;
	if (queue->agent)
		return queue;
	*status = fail(HSA_STATUS_ERROR_INVALID_QUEUE, "a soft queue has no agent to be told");
	return NULL;
}

hsa_status_t hsa_amd_queue_get_info(hsa_queue_t *handle, uint32_t attribute, void *value)
{
	hsa_status_t status;
	const struct queue *queue = find_agent_queue(handle, &status);
	if (!queue)
		return status;
	const struct answer answers[] = {
		ANSWER(AMD_QUEUE_INFO_AGENT, uint64_t, agent_handle(queue->agent).handle),
		ANSWER(AMD_QUEUE_INFO_DOORBELL_ID, void *, queue->backend->doorbell_address),
	};
	return answer_query(answers, ARRAY_SIZE(answers), attribute, value);
}

/* On success the queue is not halted before its stop_lock is dropped. */
static hsa_status_t lock_running(struct queue *queue)
{
	pthread_mutex_lock(&queue->stop_lock);
	if (!atomic_load(&queue->status))
		return HSA_STATUS_SUCCESS;
	pthread_mutex_unlock(&queue->stop_lock);
	return fail(HSA_STATUS_ERROR_INVALID_QUEUE, "the queue has stopped: %s", queue->error);
}

static hsa_status_t check_mask(uint32_t bit_count, const uint32_t *mask)
{
	if (bit_count % CU_MASK_WORD_BITS)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a mask has a multiple of 32 bits, not %u", bit_count);
	return bit_count && !mask ? fail_null("cu_mask") : HSA_STATUS_SUCCESS;
}

static uint32_t unit_count(const struct queue *queue)
{
	return MIN(queue->agent->properties.compute_units, QUEUE_MAX_CUS);
}

hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t *handle, uint32_t bit_count, const uint32_t *wanted)
{
	hsa_status_t status;
	struct queue *queue = find_agent_queue(handle, &status);
	if (!queue || (status = check_mask(bit_count, wanted)))
		return status;

	uint32_t mask[ARRAY_SIZE(queue->cu_mask)] = { 0 };
	bool is_empty = true;
	for (uint32_t unit = 0; unit < MIN(unit_count(queue), bit_count); unit++)
		is_empty &= !isset((const uint8_t *)wanted, unit);
	/* A queue with no unit would never run a kernel. So it gets them all, as HIP expects. */
	for (uint32_t unit = 0; unit < unit_count(queue); unit++)
		if (is_empty || (unit < bit_count && isset((const uint8_t *)wanted, unit)))
			setbit((uint8_t *)mask, unit);

	if ((status = lock_running(queue)))
		return status;
	uint32_t mask_bits = align_up(unit_count(queue), CU_MASK_WORD_BITS);
	status = queue->agent->ops->queue_set_cu_mask(queue->backend, mask_bits, mask);
	if (!status)
		memcpy(queue->cu_mask, mask, sizeof(mask));
	pthread_mutex_unlock(&queue->stop_lock);
	return status;
}

hsa_status_t hsa_amd_queue_cu_get_mask(const hsa_queue_t *handle, uint32_t bit_count, uint32_t *mask)
{
	hsa_status_t status;
	struct queue *queue = find_agent_queue(handle, &status);
	if (!queue || (status = check_mask(bit_count, mask)))
		return status;
	if (!bit_count)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the mask has no bits");

	memset(mask, 0, bit_count / CHAR_BIT);
	pthread_mutex_lock(&queue->stop_lock);
	for (uint32_t unit = 0; unit < MIN(bit_count, unit_count(queue)); unit++)
		if (isset((const uint8_t *)queue->cu_mask, unit))
			setbit((uint8_t *)mask, unit);
	pthread_mutex_unlock(&queue->stop_lock);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *handle, hsa_amd_queue_priority_t priority)
{
	hsa_status_t status;
	struct queue *queue = find_agent_queue(handle, &status);
	if (!queue)
		return status;
	if ((uint32_t)priority > HSA_AMD_QUEUE_PRIORITY_HIGH)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%d is not a priority", priority);
	if ((status = lock_running(queue)))
		return status;
	status = queue->agent->ops->queue_set_priority(queue->backend, priority);
	pthread_mutex_unlock(&queue->stop_lock);
	return status;
}

hsa_status_t tandem_queue_withdraw(hsa_queue_t *handle, uint64_t from)
{
	hsa_status_t status;
	struct queue *queue = find_agent_queue(handle, &status);
	if (!queue)
		return status;
	if (handle->type != HSA_QUEUE_TYPE_SINGLE)
		return fail(HSA_STATUS_ERROR_INVALID_QUEUE, "only a queue with a single producer gives packets back");
	if ((status = lock_running(queue)))
		return status;
	status = queue->agent->ops->queue_withdraw(queue->backend, from);
	pthread_mutex_unlock(&queue->stop_lock);
	return status;
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *handle, int enable)
{
	hsa_status_t status;
	struct queue *queue = queue_find(handle, &status);
	if (!queue)
		return status;
	pthread_mutex_lock(&queue->stop_lock);
	if (queue->agent && !atomic_load(&queue->status))
		status = queue->agent->ops->queue_set_profiling(queue->backend, enable || tracing);
	else
		set_profiling(queue->shared, enable);
	pthread_mutex_unlock(&queue->stop_lock);
	return status;
}

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent_handle, hsa_signal_t signal_handle,
                                                 hsa_amd_profiling_dispatch_time_t *time)
{
	struct agent *agent = agent_from_handle(agent_handle);
	if (!agent)
		return fail_agent(agent_handle);
	const struct signal *signal = signal_find(signal_handle);
	if (!signal)
		return fail_signal(signal_handle);
	if (!time)
		return fail_null("time");
	struct interval ticks = { atomic_load(&signal->start_ticks), atomic_load(&signal->end_ticks) };
	struct interval ns = agent->ops->ticks_to_ns(agent, ticks);
	*time = (hsa_amd_profiling_dispatch_time_t){ ns.start, ns.end };
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t handle, uint64_t ticks, uint64_t *system_ticks)
{
	struct agent *agent = agent_from_handle(handle);
	if (!agent)
		return fail_agent(handle);
	if (!system_ticks)
		return fail_null("system_tick");
	*system_ticks = agent->ops->ticks_to_ns(agent, (struct interval){ ticks, ticks }).end;
	return HSA_STATUS_SUCCESS;
}
