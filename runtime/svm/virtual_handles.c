/* The memory of hsa_amd_vmem_*, which has no address of its own. Each handle is a memory file. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/core/backing.h"
#include "runtime/core/runtime.h"
#include "runtime/svm/virtual.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table handles;
static uint64_t last_number;

static hsa_status_t fail_handle(hsa_amd_vmem_alloc_handle_t handle)
{
	if (!runtime_is_open())
		return fail_closed();
	return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "%#" PRIx64 " is not a handle of virtual memory",
	            handle.handle);
}

/* Takes the descriptor. */
static hsa_status_t add_handle(int fd, size_t bytes, const struct pool *pool, hsa_amd_memory_type_t type,
                               hsa_amd_vmem_alloc_handle_t *out)
{
	struct vmem_handle *handle = malloc(sizeof(*handle));
	if (!handle) {
		close(fd);
		return fail_no_memory("a handle of virtual memory");
	}
	*handle = (struct vmem_handle){ .fd = fd, .bytes = bytes, .pool = pool, .type = type, .holds = 1 };
	pools_note_use((int64_t)bytes);
	pthread_mutex_lock(&lock);
	out->handle = ++last_number;
	table_insert(&handles, &handle->link, out->handle);
	pthread_mutex_unlock(&lock);
	return HSA_STATUS_SUCCESS;
}

static void free_handle(struct table_link *link)
{
	struct vmem_handle *handle = container_of(link, struct vmem_handle, link);
	pools_note_use(-(int64_t)handle->bytes);
	close(handle->fd);
	free(handle);
}

static struct vmem_handle *use(hsa_amd_vmem_alloc_handle_t number, bool ends_hold)
{
	if (!runtime_is_open())
		return NULL;
	pthread_mutex_lock(&lock);
	struct table_link *link = table_find(&handles, number.handle);
	struct vmem_handle *handle = link ? container_of(link, struct vmem_handle, link) : NULL;
	if (handle && handle->holds) {
		handle->uses++;
		handle->holds -= ends_hold;
	} else {
		handle = NULL;
	}
	pthread_mutex_unlock(&lock);
	return handle;
}

struct vmem_handle *vmem_handle_use(hsa_amd_vmem_alloc_handle_t handle)
{
	return use(handle, false);
}

void vmem_handle_end_use(struct vmem_handle *handle)
{
	pthread_mutex_lock(&lock);
	bool was_last = !--handle->uses && !handle->holds;
	if (was_last)
		table_remove(&handles, &handle->link);
	pthread_mutex_unlock(&lock);
	if (was_last)
		free_handle(&handle->link);
}

hsa_amd_vmem_alloc_handle_t vmem_handle_hold(struct vmem_handle *handle)
{
	pthread_mutex_lock(&lock);
	handle->holds++;
	pthread_mutex_unlock(&lock);
	return (hsa_amd_vmem_alloc_handle_t){ handle->link.key };
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool_handle, size_t bytes, hsa_amd_memory_type_t type,
                                        uint64_t flags, hsa_amd_vmem_alloc_handle_t *handle)
{
	const struct pool *pool = pool_find(pool_handle.handle);
	if (!pool)
		return fail_pool(pool_handle.handle);
	if (!handle)
		return fail_null("memory_handle");
	if (!bytes || bytes % getpagesize() || flags || (uint32_t)type > MEMORY_TYPE_PINNED)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "virtual memory comes in whole pages, of type 0 or 1, and without flags");
	if (pool->is_group_segment)
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION, "only a dispatch packet can ask for group memory");
	/* The file gets its pages later, so nothing else would refuse. */
	if (bytes > MIN(pools_available_bytes(), runtime.driver->system_memory_bytes))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%zu bytes are more than the pool has left", bytes);
	int fd;
	hsa_status_t status = backing_create(bytes, pool->kind, &fd);
	return status ? status : add_handle(fd, bytes, pool, type, handle);
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t number)
{
	struct vmem_handle *handle = use(number, true);
	if (!handle)
		return fail_handle(number);
	vmem_handle_end_use(handle);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_get_alloc_properties_from_handle(hsa_amd_vmem_alloc_handle_t number,
                                                           hsa_amd_memory_pool_t *pool, hsa_amd_memory_type_t *type)
{
	if (runtime_is_open() && (!pool || !type))
		return fail_null(pool ? "type" : "pool");
	struct vmem_handle *handle = vmem_handle_use(number);
	if (!handle)
		return fail_handle(number);
	pool->handle = (uintptr_t)handle->pool;
	*type = handle->type;
	vmem_handle_end_use(handle);
	return HSA_STATUS_SUCCESS;
}

static hsa_status_t duplicate(int fd, int *copy)
{
	*copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (*copy < 0)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot have one more descriptor: %s", strerror(errno));
	return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_export_shareable_handle(int *fd, hsa_amd_vmem_alloc_handle_t number, uint64_t flags)
{
	if (runtime_is_open() && (!fd || flags))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT,
		            "an export takes a place for the descriptor, and no flags");
	struct vmem_handle *handle = vmem_handle_use(number);
	if (!handle)
		return fail_handle(number);
	hsa_status_t status = duplicate(handle->fd, fd);
	vmem_handle_end_use(handle);
	return status;
}

hsa_status_t hsa_amd_vmem_import_shareable_handle(int fd, hsa_amd_vmem_alloc_handle_t *handle)
{
	if (!runtime_is_open())
		return fail_closed();
	if (!handle)
		return fail_null("handle");
	struct backing_facts file;
	if (backing_examine(fd, &file) || !file.is_sealed || !file.bytes || file.bytes % getpagesize())
		return fail(HSA_STATUS_ERROR_INVALID_ALLOCATION,
		            "descriptor %d is not that of a memory file of whole pages that cannot shrink", fd);
	int own;
	hsa_status_t status = duplicate(fd, &own);
	return status ? status : add_handle(own, file.bytes, pool_for_import(file.kind), MEMORY_TYPE_PINNED, handle);
}

void vmem_handles_close(void)
{
	table_clear(&handles, free_handle);
}
