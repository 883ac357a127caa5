/* The application's asynchronous handlers and functions. A waiting handler is only a watch, so nothing polls it. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/runtime.h"
#include "runtime/core/worker.h"
#include "runtime/signals/signal.h"

struct handler {
	struct list link;
	struct task task;
	struct watch watch; /* its signal is NULL for a function, which runs once */
	int64_t value;
	hsa_amd_signal_handler on_signal;
	void (*function)(void *argument);
	void *argument;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list handlers = LIST_INITIALIZER(handlers);

static void trigger(struct watch *watch, int64_t value)
{
	struct handler *handler = container_of(watch, struct handler, watch);
	handler->value = value;
	crew_post(&handler_worker, &handler->task);
}

static void free_handler(struct handler *handler)
{
	if (handler->watch.test.signal)
		watch_remove(&handler->watch);
	pthread_mutex_lock(&lock);
	list_remove(&handler->link);
	pthread_mutex_unlock(&lock);
	free(handler);
}

static void run_handler(struct task *task)
{
	struct handler *handler = container_of(task, struct handler, task);
	if (handler->function) {
		handler->function(handler->argument);
		free_handler(handler);
	} else if (handler->on_signal(handler->value, handler->argument)) {
		watch_rearm(&handler->watch);
	} else {
		free_handler(handler);
	}
}

static hsa_status_t add_handler(const struct handler *wanted)
{
	hsa_status_t status = worker_start(&handler_worker);
	if (status)
		return status;
	struct handler *handler = malloc(sizeof(*handler));
	if (!handler)
		return fail_no_memory("a handler");
	*handler = *wanted;
	task_init(&handler->task, run_handler);

	/* The lock also keeps a handler that runs at once from being freed while we still use it. */
	pthread_mutex_lock(&lock);
	list_append(&handlers, &handler->link);
	if (handler->watch.test.signal)
		watch_add(&handler->watch);
	else
		crew_post(&handler_worker, &handler->task);
	pthread_mutex_unlock(&lock);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand, hsa_amd_signal_handler handler, void *argument)
{
	struct signal *signal = signal_find(handle);
	if (!signal)
		return fail_signal(handle);
	if (!handler)
		return fail_null("handler");
	if ((uint32_t)condition > HSA_SIGNAL_CONDITION_GTE)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%d is not a condition", condition);
	if (atomic_load(&signal->flags) & SIGNAL_POLLED)
		return fail(HSA_STATUS_ERROR_INVALID_SIGNAL, "a signal for GPUs only cannot wake a handler");
	return add_handler(&(struct handler){
	        .watch = { .test = { signal, condition, operand }, .notify = trigger },
	        .on_signal = handler,
	        .argument = argument,
	});
}

hsa_status_t hsa_amd_async_function(void (*function)(void *argument), void *argument)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!function)
		return fail_null("callback");
	return add_handler(&(struct handler){ .function = function, .argument = argument });
}

void handlers_close(void)
{
	list_for_each_safe (handler, &handlers, struct handler, link)
		free_handler(handler);
}
