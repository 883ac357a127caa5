/* Opening and closing the runtime, and what becomes of it in a forked child. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "runtime/agent_info.h"
#include "runtime/agents/cpu/cpu.h"
#include "runtime/agents/host_driver.h"
#include "runtime/core/inquiry.h"
#include "runtime/core/runtime.h"
#include "runtime/core/worker.h"
#include "runtime/loader/loader.h"
#include "runtime/queues/queue.h"
#include "runtime/signals/shared.h"
#include "runtime/svm/svm.h"
#include "runtime/trace/trace.h"
#include "util/log.h"

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static int32_t open_count;
static atomic_bool is_closing;

static void after_fork_in_child(void)
{
	inquiry_disown();
	if (runtime.state == RUNTIME_CLOSED)
		pthread_mutex_init(&open_lock, NULL); /* its holder, if it had one, is in the parent */
	else
		runtime.state = RUNTIME_FORKED;
}

static void watch_for_forks(void)
{
	pthread_atfork(NULL, NULL, after_fork_in_child);
}

/* False in a forked child, which must not take the lock. */
static bool take_open_lock(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (runtime_is_forked())
		return false;
	pthread_once(&once, watch_for_forks);
	if (!on_crew_thread())
		return !pthread_mutex_lock(&open_lock);
	/* Whoever closes the runtime holds the lock, and waits for this callback to return. */
	while (pthread_mutex_trylock(&open_lock)) {
		if (is_closing)
			return false;
		sched_yield();
	}
	return true;
}

static struct driver *find_driver(hsa_status_t (*find_kfd)(struct driver **out))
{
	struct driver *kfd;
	runtime.no_gpu_reason[0] = '\0';
	if (find_kfd(&kfd) == HSA_STATUS_SUCCESS)
		return kfd;
	snprintf(runtime.no_gpu_reason, sizeof(runtime.no_gpu_reason), "%s", tandem_last_error());
	return host_driver_open();
}

/* The GPUs come first, so that a program that takes the first kernel agent gets one if there is one. */
static void list_agents(void)
{
	runtime.agent_count = 0;
	for (uint32_t i = 0; i < runtime.driver->gpu_count; i++)
		runtime.agents[runtime.agent_count++] = runtime.driver->gpus[i];
	runtime.cpu = cpu_agent_open();
	runtime.agents[runtime.agent_count++] = runtime.cpu;
	for (uint32_t i = 0; i < runtime.agent_count; i++)
		runtime.agents[i]->properties.memory_bytes =
		        runtime.driver->system_memory_bytes + runtime.driver->carve_out_bytes;
}

static hsa_status_t open_runtime(void)
{
	runtime.state = RUNTIME_OPENING;
	runtime.driver = find_driver(kfd_driver_open);
	hsa_status_t status = watches_open();
	if (status) {
		runtime.driver->ops->close(runtime.driver);
		runtime.state = RUNTIME_CLOSED;
		return status;
	}
	list_agents();
	for (uint32_t i = 0; i < runtime.agent_count; i++)
		log_info("agent %u is %s", i, runtime.agents[i]->properties.name);
	relay_fail_waiting_queues = queues_fail_those_awaiting;
	pools_open();
	trace_open();
	inquiry_open(waits_describe);
	runtime.state = RUNTIME_OPEN;
	return HSA_STATUS_SUCCESS;
}

/* First whatever runs the application's code, then what runs by itself, and the memory last. */
static void close_runtime(void)
{
	is_closing = true;
	workers_stop();
	is_closing = false;
	inquiry_close();
	relay_stop();
	queues_close();
	if (tracing)
		trace_close();
	cpu_agent_close();
	loader_shut_down();
	copies_close();
	handlers_close();
	signal_groups_close();
	signals_close();
	locks_close();
	virtual_memory_close();
	heap_close();
	runtime.driver->ops->close(runtime.driver);
	system_events_close();
	watches_close();
	workers_reopen();
	runtime.state = RUNTIME_CLOSED;
}

hsa_status_t tandem_preview_agents(hsa_status_t (*callback)(hsa_agent_t agent, tandem_agent_query_t query, void *data),
                                   void *data)
{
	if (!callback)
		return fail_null("callback");
	if (!take_open_lock())
		return fail_closed();
	if (open_count == 0) {
		runtime.driver = find_driver(kfd_driver_preview);
		list_agents();
	}
	hsa_status_t status = HSA_STATUS_SUCCESS;
	for (uint32_t i = 0; !status && i < runtime.agent_count; i++)
		status = callback(agent_handle(runtime.agents[i]), agent_get_info, data);
	if (!status && !runtime.driver->gpu_count)
		keep_sentence(runtime.no_gpu_reason);
	pthread_mutex_unlock(&open_lock);
	return status;
}

hsa_status_t hsa_init(void)
{
	if (!take_open_lock())
		return fail_closed();
	hsa_status_t status = HSA_STATUS_SUCCESS;
	if (open_count == INT32_MAX)
		status = fail(HSA_STATUS_ERROR_REFCOUNT_OVERFLOW, "hsa_init() was called %d times", open_count);
	else if (open_count == 0)
		status = open_runtime();
	if (!status)
		open_count++;
	pthread_mutex_unlock(&open_lock);
	return status;
}

hsa_status_t hsa_shut_down(void)
{
	if (!take_open_lock())
		return fail_closed();
	hsa_status_t status = HSA_STATUS_SUCCESS;
	if (open_count == 0)
		status = fail_closed();
	else if (open_count == 1 && on_crew_thread())
		status = fail(HSA_STATUS_ERROR_RESOURCE_FREE, "a callback cannot shut down the runtime that runs it");
	else if (--open_count == 0)
		close_runtime();
	pthread_mutex_unlock(&open_lock);
	return status;
}
