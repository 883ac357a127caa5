/* Buffers that the thunk knows nothing of: in one GPU's name, and at addresses of our choice. Each int is 0 or a
 * negative errno. */
#pragma once

#include "runtime/agents/kfd/buffer.h"

/* For the GPU alone, at addresses that the caller has reserved. */
int placed_buffer_create(const struct gpu *gpu, void *address, size_t bytes, uint32_t kfd_flags, struct buffer *buffer);

/* Shows the host a buffer of the driver's pages. */
int placed_map_to_host(struct gpu *gpu, void *address, size_t bytes, uint64_t mmap_offset);

/* Fine-grained memory of the driver's that the host reaches too, and perhaps a second buffer directly behind it. */
struct placed_memory {
	void *address; /* NULL if there is none */
	size_t span;
	struct buffer buffers[2];
};

int placed_memory_allocate(struct gpu *gpu, size_t bytes, size_t bytes_behind, struct placed_memory *memory);
void placed_memory_free(const struct gpu *gpu, struct placed_memory *memory);

/* Whether the driver could still allocate this much of its own. */
bool placed_has_room_for(const struct gpu *gpu, size_t bytes);
