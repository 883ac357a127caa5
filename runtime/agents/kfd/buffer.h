/* KFD's buffers, without the thunk. Each int is 0 or a negative errno. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

struct buffer {
	const struct gpu *only; /* the GPU that it is for, or NULL for all of ours. The caller sets it beforehand */
	uint64_t handle, mmap_offset;
};

/* KFD's flags for memory that the GPUs can write and run, but for where its pages come from. */
static inline uint32_t buffer_flags(bool coarse)
{
	return BUFFER_WRITABLE | KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE | (coarse ? 0 : KFD_IOC_ALLOC_MEM_FLAGS_COHERENT);
}

/* Its pages are the host's at `pages`, or the driver's if that is NULL. It takes `address` only when it is mapped. */
int buffer_create(struct kfd *kfd, void *address, size_t bytes, uint32_t flags, void *pages, struct buffer *buffer);
int buffer_map(struct kfd *kfd, struct buffer buffer);
int buffer_unmap(struct kfd *kfd, struct buffer buffer);
int buffer_free(struct kfd *kfd, struct buffer buffer); /* only while it is unmapped */

/* The first two, and the last two. */
int buffer_create_mapped(struct kfd *kfd, void *address, size_t bytes, uint32_t flags, void *pages,
                         struct buffer *buffer);
/* If KFD refuses, this logs why and returns false. The addresses must then be kept. */
bool buffer_destroy(struct kfd *kfd, struct buffer buffer);
