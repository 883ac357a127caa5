/* TANDEM_WATCHDOG_MS: a thread that fails any queue whose kernel has run for longer than that, since it began
 * or last called tandem_keep_alive(). */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loader/loader.h"
#include "runtime/queues/queue.h"
#include "util/clock.h"
#include "util/thread.h"

#define VARIABLE "TANDEM_WATCHDOG_MS"
#define LOOKS_PER_LIMIT 4
#define LONGEST_NAP_NS (10 * NS_PER_MS) /* while a kernel runs */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool configured;
static uint64_t limit_ms; /* 0 while there is no thread */
static pthread_t thread;
static _Atomic uint32_t stopping;

/* The thread's own. Its clock leaves out the time that the process was stopped, as in a debugger or by Ctrl-Z. */
static uint64_t awake_ns;
static bool sees_kernel;

/* Someone who asked for a watchdog wants to hear of it, so this speaks whatever TANDEM_LOG says. */
static void bark(struct queue *queue, uint64_t kernel_object)
{
	char name[KERNEL_NAME_BYTES];
	hsa_agent_t agent;
	if (!loader_describe_kernel(kernel_object, name, sizeof(name), &agent))
		return;
	bool stops = queue->agent->properties.can_stop_kernels;
	fprintf(stderr, "tandem: kernel '%s' has run for more than %" PRIu64 " ms (" VARIABLE "); %s\n", name, limit_ms,
	        stops ? "stopping its queue" : "stopping it could reset this GPU, so it is left to run");
	if (stops)
		queue_fail(queue, HSA_STATUS_ERROR, "the watchdog stopped kernel '%s' after %" PRIu64 " ms", name,
		           limit_ms);
}

static void look_at(struct queue *queue)
{
	uint64_t index = 0;
	uint64_t kernel_object = atomic_load(&queue->status) ? 0 : pending_kernel(queue, &index);
	sees_kernel |= kernel_object != 0;
	bool is_alive = kernel_object && __atomic_exchange_n(&queue_notes_of(queue)->is_alive, 0, __ATOMIC_RELAXED);
	if (!kernel_object) {
		queue->watchdog_deadline_ns = 0;
	} else if (!queue->watchdog_deadline_ns || index != queue->watched_index || is_alive) {
		queue->watched_index = index;
		queue->watchdog_deadline_ns = awake_ns + limit_ms * NS_PER_MS;
	} else if (awake_ns >= queue->watchdog_deadline_ns) {
		queue->watchdog_deadline_ns = NO_DEADLINE;
		bark(queue, kernel_object);
	}
}

static void *keep_watch(void *unused)
{
	while (!atomic_load(&stopping)) {
		uint64_t start_ns = clock_now_ns(), nap_ns = limit_ms * NS_PER_MS / LOOKS_PER_LIMIT;
		sees_kernel = false;
		queues_visit(look_at);
		if (sees_kernel)
			nap_ns = MIN(nap_ns, LONGEST_NAP_NS);
		futex_wait(&stopping, 0, deadline_after_ns(nap_ns));
		/* Nothing tells a process that it was stopped, except that a nap ends far too late. */
		uint64_t elapsed_ns = clock_now_ns() - start_ns;
		awake_ns += MIN(elapsed_ns, 2 * nap_ns);
	}
	return unused;
}

static hsa_status_t configure(void)
{
	const char *text = getenv(VARIABLE);
	if (!text || !*text)
		return HSA_STATUS_SUCCESS;
	char *end;
	uint64_t wanted_ms = strtoull(text, &end, 10);
	if (*end || wanted_ms > UINT32_MAX) {
		fprintf(stderr, "tandem: " VARIABLE " is '%s', not a number of milliseconds; there is no watchdog\n",
		        text);
		return HSA_STATUS_SUCCESS;
	}
	limit_ms = wanted_ms;
	int error = limit_ms ? thread_start(&thread, "tandem-watchdog", 0, keep_watch, NULL) : 0;
	if (!error)
		return HSA_STATUS_SUCCESS;
	limit_ms = 0;
	return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start the watchdog: %s", strerror(-error));
}

hsa_status_t watchdog_start(void)
{
	pthread_mutex_lock(&lock);
	hsa_status_t status = configured ? HSA_STATUS_SUCCESS : configure();
	configured = !status;
	pthread_mutex_unlock(&lock);
	return status;
}

void watchdog_stop(void)
{
	if (limit_ms) {
		atomic_store(&stopping, 1);
		futex_wake(&stopping, 1);
		pthread_join(thread, NULL);
		atomic_store(&stopping, 0);
	}
	limit_ms = 0;
	configured = false;
}
