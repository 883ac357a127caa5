/* Buffer objects: the memory that a process allocates from the driver or lends to it. */
#pragma once

#include "sim/kfd/process.h"

struct buffer {
	struct table_link link;
	struct range_node cpu_range;
	uint32_t id, flags;
	uint32_t gpu_id;  /* in whose name it was allocated */
	uint64_t address; /* on the GPU */
	uint64_t bytes;
	uint8_t *host;         /* the driver's own pages, or the user's */
	struct dmabuf *dmabuf; /* has the pages, once they are shared */
	bool is_imported;
	bool is_mapped, is_mapped_to_card;
	bool is_mapped_to_cpu; /* at its own address */
	int cpu_protection;
	uint32_t queue_users;
};

int buffers_allocate(struct process *process, struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int buffers_free(struct process *process, uint64_t handle);
int buffers_set_mapped(struct process *process, struct kfd_ioctl_map_memory_to_gpu_args *args, bool mapped);
int buffers_tell_available(struct process *process, struct kfd_ioctl_get_available_memory_args *args);
struct buffer *buffers_find(struct process *process, uint64_t handle);

/* Returns a descriptor or a negative errno. */
int buffers_export(struct process *process, uint64_t handle, uint32_t flags);
int buffers_import(struct process *process, struct kfd_ioctl_import_dmabuf_args *args);
/* One more buffer on those pages, or NULL if out of memory. */
struct buffer *buffers_share(struct process *process, struct dmabuf *dmabuf, uint32_t gpu_id, uint64_t address);

bool buffer_is_coarse(const struct process *process, const struct buffer *buffer);
uint64_t buffer_render_offset(const struct buffer *buffer);
int buffers_map_to_cpu(struct process *process, const struct open_file *file, void *address, size_t bytes,
                       int protection, uint64_t offset);
void buffers_note_unmapping(struct process *process, uint64_t address, uint64_t bytes);

/* Whether the CPU reaches the driver's own pages in this range, which can then never be lent to it. */
bool buffers_have_device_pages_at(const struct process *process, uint64_t address, uint64_t bytes);

static inline uint64_t buffer_handle(uint32_t gpu_id, uint32_t id)
{
	return (uint64_t)gpu_id << 32 | id;
}

static inline bool buffer_is_userptr(const struct buffer *buffer)
{
	return buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
}
