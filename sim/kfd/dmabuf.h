/* Pages that buffers share, within a process or between several. Their descriptor is a memory file, whose name says
 * how they were allocated. */
#pragma once

#include "sim/kfd/process.h"

struct dmabuf {
	struct table_link link; /* by inode */
	int file;
	uint8_t *host;
	uint64_t bytes;
	uint32_t flags, gpu_id;
	uint32_t users;
	struct gem_object *gem_object; /* the render node's handle for it, if it has one */
};

/* Moves the driver's own pages at `host` into a file. They keep their address. NULL on failure, with errno. */
struct dmabuf *dmabuf_create(struct process *process, uint8_t *host, uint64_t bytes, uint32_t flags, uint32_t gpu_id);

/* The pages behind a descriptor, with one more user. NULL on failure, with errno. */
struct dmabuf *dmabuf_get(struct process *process, int fd);
void dmabuf_put(struct process *process, struct dmabuf *dmabuf);

/* A new descriptor, or a negative errno. Of `flags` only O_CLOEXEC counts. */
int dmabuf_open(const struct dmabuf *dmabuf, uint32_t flags);

int dmabuf_describe(struct process *process, struct kfd_ioctl_get_dmabuf_info_args *args);
