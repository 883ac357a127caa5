/* Hands GPU memory faults and resets to the handlers that the application registered. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/runtime.h"
#include "runtime/core/worker.h"

/* A fault ends all work on its GPU, so there are few. Any beyond these are dropped. */
#define MAX_PENDING_EVENTS (2 * DRIVER_MAX_GPUS)

struct event_handler {
	struct list link;
	hsa_amd_system_event_callback_t callback;
	void *data;
};

static void deliver_events(struct task *task);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list handlers = LIST_INITIALIZER(handlers);
static hsa_amd_event_t pending[MAX_PENDING_EVENTS];
static size_t pending_count;
static struct task delivery = { LIST_INITIALIZER(delivery.link), deliver_events };

static void deliver_events(struct task *task)
{
	(void)task;
	pthread_mutex_lock(&lock);
	/* Both collections only grow while the lock is dropped. */
	for (size_t i = 0; i < pending_count; i++) {
		list_for_each (handler, &handlers, struct event_handler, link) {
			pthread_mutex_unlock(&lock);
			handler->callback(&pending[i], handler->data);
			pthread_mutex_lock(&lock);
		}
	}
	pending_count = 0;
	pthread_mutex_unlock(&lock);
}

void system_event_post(const hsa_amd_event_t *event)
{
	pthread_mutex_lock(&lock);
	if (!list_empty(&handlers) && pending_count < MAX_PENDING_EVENTS) {
		pending[pending_count++] = *event;
		crew_post(&error_worker, &delivery);
	}
	pthread_mutex_unlock(&lock);
}

hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback, void *data)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!callback)
		return fail_null("callback");
	hsa_status_t status = worker_start(&error_worker);
	if (status)
		return status;
	struct event_handler *handler = malloc(sizeof(*handler));
	if (!handler)
		return fail_no_memory("a system event handler");
	*handler = (struct event_handler){ .callback = callback, .data = data };
	pthread_mutex_lock(&lock);
	list_append(&handlers, &handler->link);
	pthread_mutex_unlock(&lock);
	return HSA_STATUS_SUCCESS;
}

void system_events_close(void)
{
	list_for_each_safe (handler, &handlers, struct event_handler, link)
		free(handler);
	list_init(&handlers);
	pending_count = 0;
}
