#include "sim/kfd/dmabuf.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME "tandem-sim-dmabuf"
#define NAME_BYTES 64
#define STATED_FLAGS (KFD_IOC_ALLOC_MEM_FLAGS_VRAM | KFD_IOC_ALLOC_MEM_FLAGS_GTT | KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC)

/* Keeps a descriptor of its own, and maps it at `host`, or anywhere if that is NULL. */
static struct dmabuf *adopt(struct process *process, int fd, struct dmabuf facts)
{
	struct stat status;
	struct dmabuf *dmabuf = fstatat(fd, "", &status, AT_EMPTY_PATH) ? NULL : malloc(sizeof(*dmabuf));
	if (!dmabuf)
		return NULL;
	*dmabuf = facts;
	dmabuf->bytes = status.st_size;
	dmabuf->users = 1;
	dmabuf->file = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (dmabuf->file >= 0) {
		dmabuf->host = mmap(facts.host, dmabuf->bytes, PROT_READ | PROT_WRITE,
		                    MAP_SHARED | (facts.host ? MAP_FIXED : 0), dmabuf->file, 0);
		if (dmabuf->host != MAP_FAILED) {
			madvise(dmabuf->host, dmabuf->bytes, MADV_DONTFORK);
			table_insert(&process->dmabufs, &dmabuf->link, status.st_ino);
			return dmabuf;
		}
		close(dmabuf->file);
	}
	free(dmabuf);
	return NULL;
}

struct dmabuf *dmabuf_create(struct process *process, uint8_t *host, uint64_t bytes, uint32_t flags, uint32_t gpu_id)
{
	char name[NAME_BYTES];
	snprintf(name, sizeof(name), NAME " %x %x", flags, gpu_id);
	int fd = memfd_create(name, MFD_CLOEXEC);
	if (fd < 0)
		return NULL;
	struct dmabuf *dmabuf = NULL;
	if (!ftruncate(fd, (off_t)bytes) && backing_copy(process->backing, host, bytes, fd))
		dmabuf = adopt(process, fd, (struct dmabuf){ .host = host, .flags = flags, .gpu_id = gpu_id });
	if (dmabuf)
		fallocate(process->backing, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)host, (off_t)bytes);
	close(fd);
	return dmabuf;
}

struct dmabuf *dmabuf_get(struct process *process, int fd)
{
	static const char prefix[] = "/memfd:" NAME " ";
	char path[NAME_BYTES], name[NAME_BYTES] = "";
	struct stat status;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (fstatat(fd, "", &status, AT_EMPTY_PATH) || readlink(path, name, sizeof(name) - 1) < 0)
		return NULL;
	if (strncmp(name, prefix, strlen(prefix)) != 0) {
		errno = EINVAL;
		return NULL;
	}
	struct table_link *known = table_find(&process->dmabufs, status.st_ino);
	if (known) {
		struct dmabuf *dmabuf = container_of(known, struct dmabuf, link);
		dmabuf->users++;
		return dmabuf;
	}
	char *rest;
	uint32_t flags = strtoul(name + strlen(prefix), &rest, 16);
	return adopt(process, fd, (struct dmabuf){ .flags = flags, .gpu_id = strtoul(rest, NULL, 16) });
}

void dmabuf_put(struct process *process, struct dmabuf *dmabuf)
{
	if (--dmabuf->users)
		return;
	table_remove(&process->dmabufs, &dmabuf->link);
	munmap(dmabuf->host, dmabuf->bytes);
	close(dmabuf->file);
	free(dmabuf);
}

int dmabuf_open(const struct dmabuf *dmabuf, uint32_t flags)
{
	int fd = fcntl(dmabuf->file, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
	return fd < 0 ? -errno : fd;
}

int dmabuf_describe(struct process *process, struct kfd_ioctl_get_dmabuf_info_args *args)
{
	struct dmabuf *dmabuf = dmabuf_get(process, (int)args->dmabuf_fd);
	if (!dmabuf)
		return -errno;
	args->size = dmabuf->bytes;
	args->metadata_size = 0;
	args->gpu_id = dmabuf->gpu_id;
	args->flags = dmabuf->flags & STATED_FLAGS;
	dmabuf_put(process, dmabuf);
	return 0;
}
