#include "runtime/agents/kfd/buffer.h"

#include <string.h>

#include "util/log.h"

int buffer_create(struct kfd *kfd, void *address, size_t bytes, uint32_t flags, void *pages, struct buffer *buffer)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args request = {
		.va_addr = (uintptr_t)address,
		.size = bytes,
		.mmap_offset = (uintptr_t)pages,
		.gpu_id = (buffer->only ? buffer->only : kfd->gpus)->id,
		.flags = flags | (pages ? KFD_IOC_ALLOC_MEM_FLAGS_USERPTR : 0),
	};
	int error = kfd_ioctl_insist(kfd->fd, AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &request);
	*buffer = (struct buffer){ buffer->only, request.handle, request.mmap_offset };
	return error;
}

/* KFD's requests to map and to unmap have the same layout. */
static int ask_for_its_gpus(struct kfd *kfd, unsigned long request, struct buffer buffer)
{
	uint32_t ids[DRIVER_MAX_GPUS], count = 0;
	for_each_gpu (gpu, kfd)
		if (!buffer.only || gpu == buffer.only)
			ids[count++] = gpu->id;
	struct kfd_ioctl_map_memory_to_gpu_args mapping = { buffer.handle, (uintptr_t)ids, .n_devices = count };
	return kfd_ioctl_insist(kfd->fd, request, &mapping);
}

int buffer_map(struct kfd *kfd, struct buffer buffer)
{
	return ask_for_its_gpus(kfd, AMDKFD_IOC_MAP_MEMORY_TO_GPU, buffer);
}

int buffer_unmap(struct kfd *kfd, struct buffer buffer)
{
	return ask_for_its_gpus(kfd, AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, buffer);
}

int buffer_free(struct kfd *kfd, struct buffer buffer)
{
	return kfd_ioctl_insist(kfd->fd, AMDKFD_IOC_FREE_MEMORY_OF_GPU,
	                        &(struct kfd_ioctl_free_memory_of_gpu_args){ buffer.handle });
}

int buffer_create_mapped(struct kfd *kfd, void *address, size_t bytes, uint32_t flags, void *pages,
                         struct buffer *buffer)
{
	int error = buffer_create(kfd, address, bytes, flags, pages, buffer);
	if (!error && (error = buffer_map(kfd, *buffer)))
		buffer_destroy(kfd, *buffer);
	return error;
}

bool buffer_destroy(struct kfd *kfd, struct buffer buffer)
{
	buffer_unmap(kfd, buffer); /* if it fails and the buffer is mapped, so does the next */
	int error = buffer_free(kfd, buffer);
	if (error)
		log_error("KFD does not give up a buffer: %s", strerror(-error));
	return !error;
}
