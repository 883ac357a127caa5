#include "runtime/loader/handle.h"

#include <pthread.h>
#include <stdlib.h>

#include "runtime/core/runtime.h"

#define KIND(kind, status, noun) [kind] = { status, noun, LIST_INITIALIZER(kinds[kind].members) }
static struct {
	hsa_status_t invalid;
	const char *noun;
	struct list members;
} kinds[HANDLE_KIND_COUNT] = {
	KIND(HANDLE_EXECUTABLE, HSA_STATUS_ERROR_INVALID_EXECUTABLE, "an executable"),
	KIND(HANDLE_LOADED_OBJECT, HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "a loaded code object"),
	KIND(HANDLE_SYMBOL, HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL, "a symbol of an executable"),
	KIND(HANDLE_READER, HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER, "a code object reader"),
	KIND(HANDLE_CODE_OBJECT, HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "a code object"),
	KIND(HANDLE_CODE_SYMBOL, HSA_STATUS_ERROR_INVALID_CODE_SYMBOL, "a symbol of a code object"),
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table live;

hsa_status_t require_runtime(void)
{
	return runtime_driver() ? HSA_STATUS_SUCCESS : fail_closed();
}

void handle_publish(struct handle *handle, enum handle_kind kind)
{
	handle->kind = kind;
	pthread_mutex_lock(&lock);
	table_insert(&live, &handle->link, handle_value(handle));
	list_append(&kinds[kind].members, &handle->peers);
	pthread_mutex_unlock(&lock);
}

void handle_withdraw(struct handle *handle)
{
	pthread_mutex_lock(&lock);
	table_remove(&live, &handle->link);
	list_remove(&handle->peers);
	pthread_mutex_unlock(&lock);
}

void *handle_find(uint64_t value, enum handle_kind kind, hsa_status_t *status)
{
	*status = require_runtime();
	if (*status != HSA_STATUS_SUCCESS)
		return NULL;
	pthread_mutex_lock(&lock);
	struct table_link *link = table_find(&live, value);
	bool found = link && container_of(link, struct handle, link)->kind == kind;
	pthread_mutex_unlock(&lock);
	if (found)
		return container_of(link, struct handle, link);
	*status = fail(kinds[kind].invalid, "%#lx is not the handle of %s", value, kinds[kind].noun);
	return NULL;
}

void *handle_oldest(enum handle_kind kind)
{
	pthread_mutex_lock(&lock);
	struct handle *oldest = list_first(&kinds[kind].members, struct handle, peers);
	pthread_mutex_unlock(&lock);
	return oldest;
}

hsa_status_t handle_list(enum handle_kind kind, uint64_t **values, size_t *count)
{
	*count = 0;
	pthread_mutex_lock(&lock);
	*values = calloc(live.count + 1, sizeof(**values));
	if (*values)
		list_for_each (handle, &kinds[kind].members, struct handle, peers)
			(*values)[(*count)++] = handle_value(handle);
	pthread_mutex_unlock(&lock);
	return *values ? HSA_STATUS_SUCCESS : fail_no_memory("a list of handles");
}
