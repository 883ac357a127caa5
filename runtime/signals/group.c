/* Signal groups: lists of signals to wait for together. */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/core/alias.h"
#include "runtime/core/runtime.h"
#include "runtime/signals/signal.h"
#include "util/table.h"

struct signal_group {
	struct table_link link; /* its address is the handle */
	uint32_t count;
	hsa_signal_t signals[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table groups;

static hsa_status_t fail_group(hsa_signal_group_t handle)
{
	return fail(HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP, "%#" PRIx64 " is not a signal group", handle.handle);
}

static void free_group(struct table_link *link)
{
	free(container_of(link, struct signal_group, link));
}

hsa_status_t hsa_signal_group_create(uint32_t count, const hsa_signal_t *signals, uint32_t consumer_count,
                                     const hsa_agent_t *consumers, hsa_signal_group_t *handle)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!signals || !handle)
		return fail_null(signals ? "signal_group" : "signals");
	if (!count || !consumer_count)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "a signal group needs a signal and a consumer");
	hsa_status_t status = agents_check(consumers, consumer_count);
	if (status)
		return status;
	for (uint32_t i = 0; i < count; i++)
		if (!signal_find(signals[i]))
			return fail_signal(signals[i]);

	struct signal_group *group = malloc(sizeof(*group) + count * sizeof(*signals));
	if (!group)
		return fail_no_memory("a signal group");
	group->count = count;
	memcpy(group->signals, signals, count * sizeof(*signals));
	handle->handle = (uintptr_t)&group->link;
	pthread_mutex_lock(&lock);
	table_insert(&groups, &group->link, handle->handle);
	pthread_mutex_unlock(&lock);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_group_destroy(hsa_signal_group_t handle)
{
	if (!runtime_is_open())
		return fail_closed();
	pthread_mutex_lock(&lock);
	struct table_link *link = table_find(&groups, handle.handle);
	if (link)
		table_remove(&groups, link);
	pthread_mutex_unlock(&lock);
	if (!link)
		return fail_group(handle);
	free_group(link);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_signal_group_wait_any_scacquire(hsa_signal_group_t handle, const hsa_signal_condition_t *conditions,
                                                 const hsa_signal_value_t *operands, hsa_wait_state_t hint,
                                                 hsa_signal_t *signal, hsa_signal_value_t *value)
{
	if (!runtime_is_open())
		return fail_closed();
	pthread_mutex_lock(&lock);
	struct table_link *link = table_find(&groups, handle.handle);
	pthread_mutex_unlock(&lock);
	if (!link)
		return fail_group(handle);
	if (!conditions || !operands || !signal || !value)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "an argument of the wait is NULL");

	struct signal_group *group = container_of(link, struct signal_group, link);
	uint32_t ready = hsa_amd_signal_wait_any(group->count, group->signals, (hsa_signal_condition_t *)conditions,
	                                         (hsa_signal_value_t *)operands, UINT64_MAX, hint, value);
	if (ready == WAIT_TIMED_OUT)
		return fail_no_memory("a wait");
	*signal = group->signals[ready];
	return HSA_STATUS_SUCCESS;
}
ALIAS(hsa_signal_group_wait_any_relaxed, hsa_signal_group_wait_any_scacquire);

void signal_groups_close(void)
{
	table_clear(&groups, free_group);
}
