#include "runtime/agents/kfd/placed.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FINE_GRAINED_FLAGS                                                                                             \
	(KFD_IOC_ALLOC_MEM_FLAGS_GTT | KFD_IOC_ALLOC_MEM_FLAGS_COHERENT | KFD_IOC_ALLOC_MEM_FLAGS_UNCACHED |           \
	 KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE)

int placed_buffer_create(const struct gpu *gpu, void *address, size_t bytes, uint32_t kfd_flags, struct buffer *buffer)
{
	struct buffer made = { .only = gpu };
	int error = buffer_create_mapped(gpu->kfd, address, bytes, kfd_flags | BUFFER_WRITABLE, NULL, &made);
	if (!error)
		*buffer = made;
	return error;
}

/* The host can map a buffer only through the descriptor of the render node that the thunk gave to KFD, and the thunk
 * does not tell which that is. KFD does: it accepts that descriptor again, and no other. */
static int find_render_node(const struct gpu *gpu)
{
	DIR *descriptors = opendir("/proc/self/fd");
	if (!descriptors)
		return -errno;
	int found = -EBADF;
	for (const struct dirent *entry; found < 0 && (entry = readdir(descriptors));) {
		struct kfd_ioctl_acquire_vm_args request = { strtoul(entry->d_name, NULL, 10), gpu->id };
		if (kfd_ioctl_insist(gpu->kfd->fd, AMDKFD_IOC_ACQUIRE_VM, &request) == 0)
			found = (int)request.drm_fd;
	}
	closedir(descriptors);
	return found;
}

int placed_map_to_host(struct gpu *gpu, void *address, size_t bytes, uint64_t mmap_offset)
{
	int fd = gpu->thunk_render_fd;
	if (fd < 0)
		gpu->thunk_render_fd = fd = find_render_node(gpu);
	if (fd < 0)
		return fd;
	if (mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, (off_t)mmap_offset) == MAP_FAILED)
		return -errno;
	return madvise(address, bytes, MADV_DONTFORK) == 0 ? 0 : -errno;
}

int placed_memory_allocate(struct gpu *gpu, size_t bytes, size_t bytes_behind, struct placed_memory *memory)
{
	size_t span = bytes + bytes_behind;
	uint8_t *address = mmap(NULL, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (address == MAP_FAILED)
		return -errno;
	*memory = (struct placed_memory){ .address = address, .span = span };
	int error = placed_buffer_create(gpu, address, bytes, FINE_GRAINED_FLAGS, &memory->buffers[0]);
	if (!error)
		error = placed_map_to_host(gpu, address, bytes, memory->buffers[0].mmap_offset);
	if (!error && bytes_behind)
		error = placed_buffer_create(gpu, address + bytes, bytes_behind, FINE_GRAINED_FLAGS,
		                             &memory->buffers[1]);
	if (error)
		placed_memory_free(gpu, memory);
	return error;
}

void placed_memory_free(const struct gpu *gpu, struct placed_memory *memory)
{
	for (size_t i = 0; i < ARRAY_SIZE(memory->buffers); i++)
		if (memory->buffers[i].handle)
			buffer_destroy(gpu->kfd, memory->buffers[i]);
	munmap(memory->address, memory->span);
	*memory = (struct placed_memory){ 0 };
}

/* KFD only counts such a buffer. It finds pages for it when it is first mapped. */
bool placed_has_room_for(const struct gpu *gpu, size_t bytes)
{
	struct buffer buffer = { .only = gpu };
	uint32_t flags = KFD_IOC_ALLOC_MEM_FLAGS_GTT | BUFFER_WRITABLE;
	return buffer_create(gpu->kfd, NULL, bytes, flags, NULL, &buffer) == 0 && buffer_free(gpu->kfd, buffer) == 0;
}
