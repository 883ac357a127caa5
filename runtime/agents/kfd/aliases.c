#include "runtime/agents/kfd/aliases.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "util/log.h"

/* A kernel that runs past its range faults, and does not land in the next one. */
#define GUARD_BYTES GPU_PAGE_BYTES

struct alias {
	struct table_link link; /* by address */
	size_t span;            /* of the addresses that it has reserved itself */
	uint64_t handle;
};

/* KFD's requests to map and to unmap have the same layout. */
static int ask_for_every_gpu(struct kfd *kfd, unsigned long request, uint64_t handle)
{
	uint32_t ids[DRIVER_MAX_GPUS];
	for_each_gpu (gpu, kfd)
		ids[gpu - kfd->gpus] = gpu->id;
	struct kfd_ioctl_map_memory_to_gpu_args mapping = { handle, (uintptr_t)ids,
		                                            .n_devices = kfd->driver.gpu_count };
	return kfd_ioctl_insist(kfd->fd, request, &mapping);
}

static int release(struct kfd *kfd, uint64_t handle)
{
	ask_for_every_gpu(kfd, AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, handle); /* if it fails, so does the next */
	return kfd_ioctl_insist(kfd->fd, AMDKFD_IOC_FREE_MEMORY_OF_GPU,
	                        &(struct kfd_ioctl_free_memory_of_gpu_args){ handle });
}

static int create(struct kfd *kfd, void *address, size_t span, void *pages, size_t bytes, bool coarse, bool writable)
{
	struct alias *alias = malloc(sizeof(*alias));
	if (!alias)
		return -ENOMEM;
	struct kfd_ioctl_alloc_memory_of_gpu_args buffer = {
		.va_addr = (uintptr_t)address,
		.size = bytes,
		.mmap_offset = (uintptr_t)pages,
		.gpu_id = kfd->gpus[0].id,
		.flags = KFD_IOC_ALLOC_MEM_FLAGS_USERPTR | KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE |
		         (writable ? BUFFER_WRITABLE : 0) | (coarse ? 0 : KFD_IOC_ALLOC_MEM_FLAGS_COHERENT),
	};
	int error = kfd_ioctl_insist(kfd->fd, AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &buffer);
	if (!error && (error = ask_for_every_gpu(kfd, AMDKFD_IOC_MAP_MEMORY_TO_GPU, buffer.handle)))
		release(kfd, buffer.handle);
	if (error) {
		free(alias);
		return error;
	}
	*alias = (struct alias){ .span = span, .handle = buffer.handle };
	pthread_mutex_lock(&kfd->alias_lock);
	table_insert(&kfd->aliases, &alias->link, (uintptr_t)address);
	pthread_mutex_unlock(&kfd->alias_lock);
	return 0;
}

int alias_create(struct kfd *kfd, void *pages, size_t bytes, bool coarse, void **address)
{
	size_t span = bytes + GUARD_BYTES;
	void *reserved = mmap(NULL, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (reserved == MAP_FAILED)
		return -errno;
	int error = create(kfd, reserved, span, pages, bytes, coarse, true);
	if (error)
		munmap(reserved, span);
	else
		*address = reserved;
	return error;
}

int alias_create_in_place(struct kfd *kfd, void *pages, size_t bytes, bool coarse, bool writable)
{
	return create(kfd, pages, 0, pages, bytes, coarse, writable);
}

void alias_destroy(struct kfd *kfd, void *address)
{
	pthread_mutex_lock(&kfd->alias_lock);
	struct table_link *link = table_find(&kfd->aliases, (uintptr_t)address);
	if (link)
		table_remove(&kfd->aliases, link);
	pthread_mutex_unlock(&kfd->alias_lock);
	if (!link)
		return;
	struct alias *alias = container_of(link, struct alias, link);
	int error = release(kfd, alias->handle);
	if (error)
		log_error("KFD does not give up the memory at %p: %s", address, strerror(-error));
	else if (alias->span)
		munmap(address, alias->span);
	free(alias);
}
