/* Creating, finding and destroying queues. */
#include "runtime/queues/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/inquiry.h"
#include "runtime/core/runtime.h"
#include "runtime/svm/svm.h"
#include "runtime/trace/trace.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table handles;
static struct list agent_queues = LIST_INITIALIZER(agent_queues);
static uint64_t next_id;

/* `agent` is NULL for a soft queue. */
static hsa_status_t check_shape(const struct agent *agent, uint32_t size, hsa_queue_type32_t type, hsa_queue_t **handle)
{
	if (!handle)
		return fail_null("queue");
	if (!is_power_of_two(size))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a queue's size is a power of two, not %u", size);
	if (type == HSA_QUEUE_TYPE_COOPERATIVE && !(agent && agent->properties.cooperative_queues))
		return fail(HSA_STATUS_ERROR_INVALID_QUEUE_CREATION, "%s has no cooperative queues",
		            agent ? agent->properties.name : "the host");
	if (type > HSA_QUEUE_TYPE_COOPERATIVE)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%u is not a type of queue", type);
	return HSA_STATUS_SUCCESS;
}

static struct queue *new_queue(struct agent *agent)
{
	struct queue *queue = calloc(1, sizeof(*queue));
	if (!queue)
		return NULL;
	queue->agent = agent;
	list_init(&queue->link);
	pthread_mutex_init(&queue->stop_lock, NULL);
	task_init(&queue->report, queue_report_failure);
	memset(queue->cu_mask, UINT8_MAX, sizeof(queue->cu_mask));
	return queue;
}

static hsa_queue_t *publish(struct queue *queue, hsa_queue_type32_t type, uint32_t features, hsa_signal_t doorbell)
{
	hsa_queue_t *handle = &queue->shared->hsa_queue;
	handle->type = type;
	handle->features = features;
	handle->doorbell_signal = doorbell;
	pthread_mutex_lock(&lock);
	handle->id = next_id++;
	table_insert(&handles, &queue->handle_link, (uintptr_t)handle);
	if (queue->agent)
		list_append(&agent_queues, &queue->link);
	pthread_mutex_unlock(&lock);
	return handle;
}

static hsa_status_t check_room(const struct agent *agent, uint32_t size)
{
	const struct agent_properties *limits = &agent->properties;
	if (size > limits->max_queue_packets)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a queue holds at most %u packets, not %u",
		            limits->max_queue_packets, size);
	uint32_t count = 0;
	pthread_mutex_lock(&lock);
	list_for_each (queue, &agent_queues, struct queue, link)
		count += queue->agent == agent;
	pthread_mutex_unlock(&lock);
	if (count >= limits->max_queues)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s already has %u queues", limits->name, count);
	return HSA_STATUS_SUCCESS;
}

static void connect_doorbell(struct queue *queue)
{
	struct signal *doorbell = queue->doorbell;
	doorbell->queue = queue->shared;
	if (queue->backend->doorbell_kind == AMD_SIGNAL_KIND_USER)
		return;
	doorbell->mailbox = doorbell->event_id = 0;
	atomic_store(&doorbell->value, (intptr_t)queue->backend->doorbell_address);
	atomic_store(&doorbell->kind, queue->backend->doorbell_kind);
}

static hsa_status_t create_backend(struct queue *queue, uint32_t size, hsa_queue_type32_t type, uint32_t private_bytes)
{
	struct agent *agent = queue->agent;
	hsa_status_t status = signal_create(0, SIGNAL_DOORBELL, &queue->doorbell);
	if (status)
		return status;
	status = agent->ops->queue_create(agent, queue, MAX(size, agent->properties.min_queue_packets),
	                                  private_bytes == UINT32_MAX ? 0 : private_bytes, &queue->backend);
	if (status)
		goto destroy_doorbell;
	queue->shared = queue->backend->shared;
	if (type == HSA_QUEUE_TYPE_COOPERATIVE)
		status = agent->ops->queue_make_cooperative(queue->backend);
	if (status || (status = pending_open(queue)))
		goto destroy_backend;
	*queue->backend->owner = queue;
	connect_doorbell(queue);
	if (tracing)
		atomic_fetch_or(properties_of(queue->shared), AMD_QUEUE_PROPERTIES_ENABLE_PROFILING);
	return HSA_STATUS_SUCCESS;

destroy_backend:
	agent->ops->queue_halt(queue->backend);
	agent->ops->queue_destroy(queue->backend);
	queue->backend = NULL;
destroy_doorbell:
	signal_destroy(queue->doorbell);
	return status;
}

/* An agent has one cooperative queue, which all who ask for one share. */
static bool share_cooperative_queue(const struct agent *agent, hsa_queue_t **handle)
{
	struct queue *found = NULL;
	pthread_mutex_lock(&lock);
	list_for_each (queue, &agent_queues, struct queue, link)
		if (queue->agent == agent && queue->shared->hsa_queue.type == HSA_QUEUE_TYPE_COOPERATIVE &&
		    !atomic_load(&queue->status))
			found = queue;
	if (found) {
		found->extra_creations++;
		*handle = &found->shared->hsa_queue;
	}
	pthread_mutex_unlock(&lock);
	return found != NULL;
}

hsa_status_t hsa_queue_create(hsa_agent_t agent_handle, uint32_t size, hsa_queue_type32_t type,
                              void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data), void *data,
                              uint32_t private_segment_size, uint32_t group_segment_size, hsa_queue_t **handle)
{
	(void)group_segment_size; /* a hint, and no agent sets group memory aside */
	struct agent *agent = agent_from_handle(agent_handle);
	if (!agent)
		return fail_agent(agent_handle);
	hsa_status_t status = check_shape(agent, size, type, handle);
	if (status || (type == HSA_QUEUE_TYPE_COOPERATIVE && share_cooperative_queue(agent, handle)))
		return status;
	if ((status = check_room(agent, size)) || (status = worker_start(&error_worker)) || (status = watchdog_start()))
		return status;

	inquiry_listen();
	struct queue *queue = new_queue(agent);
	if (!queue)
		return fail_no_memory("a queue");
	queue->callback = callback;
	queue->callback_data = data;
	/* A GPU may fail at any time. The lock holds the report back until the queue is whole. */
	pthread_mutex_lock(&queue->stop_lock);
	status = create_backend(queue, size, type, private_segment_size);
	if (!status)
		*handle = publish(queue, type, HSA_QUEUE_FEATURE_KERNEL_DISPATCH, signal_handle(queue->doorbell));
	pthread_mutex_unlock(&queue->stop_lock);
	if (status) {
		crew_cancel(&error_worker, &queue->report);
		free(queue);
	}
	/* Another thread may have been quicker, and KFD refuses the second. */
	if (status && type == HSA_QUEUE_TYPE_COOPERATIVE && share_cooperative_queue(agent, handle))
		return HSA_STATUS_SUCCESS;
	return status;
}

hsa_status_t hsa_soft_queue_create(hsa_region_t region, uint32_t size, hsa_queue_type32_t type, uint32_t features,
                                   hsa_signal_t doorbell, hsa_queue_t **handle)
{
	if (!runtime_is_open())
		return fail_closed();
	hsa_status_t status = check_shape(NULL, size, type, handle);
	if (status)
		return status;
	if (!signal_find(doorbell))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "the doorbell %#" PRIx64 " is not a signal",
		            doorbell.handle);

	void *memory;
	status = hsa_memory_allocate(region, host_queue_block_bytes(size), &memory);
	if (status)
		return status;
	struct queue *queue = new_queue(NULL);
	if (!queue) {
		heap_free(memory);
		return fail_no_memory("a queue");
	}
	struct host_queue_block *block = memory;
	host_queue_block_init(block, size);
	block->owner = queue;
	queue->shared = &block->shared;
	*handle = publish(queue, type, features, doorbell);
	return HSA_STATUS_SUCCESS;
}

/* With `withdraw` it gives NULL and success for a queue that others still share. */
static struct queue *look_up(const hsa_queue_t *handle, bool withdraw, hsa_status_t *status)
{
	if (!runtime_is_open() || !handle) {
		*status = runtime_is_open() ? fail_null("queue") : fail_closed();
		return NULL;
	}
	pthread_mutex_lock(&lock);
	struct table_link *link = table_find(&handles, (uintptr_t)handle);
	struct queue *queue = link ? container_of(link, struct queue, handle_link) : NULL;
	bool stays = queue && withdraw && queue->extra_creations;
	if (stays) {
		queue->extra_creations--;
	} else if (queue && withdraw) {
		table_remove(&handles, link);
		list_remove(&queue->link);
	}
	pthread_mutex_unlock(&lock);
	*status =
	        queue ? HSA_STATUS_SUCCESS : fail(HSA_STATUS_ERROR_INVALID_QUEUE, "%p is not a queue", (void *)handle);
	return stays ? NULL : queue;
}

struct queue *queue_find(const hsa_queue_t *handle, hsa_status_t *status)
{
	return look_up(handle, false, status);
}

void queues_visit(void (*visit)(struct queue *queue))
{
	pthread_mutex_lock(&lock);
	list_for_each (queue, &agent_queues, struct queue, link)
		visit(queue);
	pthread_mutex_unlock(&lock);
}

bool queues_fail_those_awaiting(const struct signal *signal)
{
	bool found = false;
	pthread_mutex_lock(&lock);
	list_for_each (queue, &agent_queues, struct queue, link) {
		if (atomic_load(&queue->status) || !pending_awaits(queue, signal_handle(signal)) ||
		    !atomic_load(&signal->value))
			continue;
		queue_fail(queue, HSA_STATUS_ERROR,
		           "a barrier waits for a shared signal that has failed, or whose process has died");
		found = true;
	}
	pthread_mutex_unlock(&lock);
	return found;
}

static void ring(struct queue *queue, uint64_t index)
{
	if (!queue->backend->exact_read_index)
		pending_mark(queue, index);
	if (likely(!atomic_load(&queue->status)))
		queue->agent->ops->queue_ring(queue->backend, index);
	/* Marking, and the CPU agent's ring, have a full fence after the packet's header. So we see that the queue has
	 * ended, or else the thread that ends it sees the packet. */
	if (unlikely(atomic_load(&queue->status)))
		queue_reject_packets(queue);
}

void queue_ring(struct queue *queue, uint64_t index)
{
	struct span *span = unlikely(tracing) ? trace_doorbell(queue->shared, index) : NULL;
	ring(queue, index);
	if (span)
		trace_end(span, NULL);
}

static hsa_status_t destroy(struct queue *queue)
{
	hsa_status_t status = HSA_STATUS_SUCCESS;
	if (queue->agent) {
		status = queue_stop(queue);
		crew_cancel(&error_worker, &queue->report);
		queue->agent->ops->queue_destroy(queue->backend);
		pending_close(queue);
		signal_destroy(queue->doorbell);
	} else {
		heap_free(queue->shared);
	}
	pthread_mutex_destroy(&queue->stop_lock);
	free(queue);
	return status;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t *handle)
{
	hsa_status_t status;
	struct queue *queue = look_up(handle, true, &status);
	return queue ? destroy(queue) : status;
}

hsa_status_t hsa_queue_inactivate(hsa_queue_t *handle)
{
	hsa_status_t status;
	struct queue *queue = queue_find(handle, &status);
	return queue && queue->agent ? queue_stop(queue) : status;
}

static void destroy_leftover(struct table_link *link)
{
	destroy(container_of(link, struct queue, handle_link));
}

void queues_close(void)
{
	watchdog_stop();
	list_init(&agent_queues);
	table_clear(&handles, destroy_leftover);
	next_id = 0;
}
