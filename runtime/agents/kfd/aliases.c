#include "runtime/agents/kfd/aliases.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "runtime/agents/kfd/buffer.h"

/* A kernel that runs past its range faults, and does not land in the next one. */
#define GUARD_BYTES GPU_PAGE_BYTES

struct alias {
	struct table_link link; /* by address */
	size_t span;            /* of the addresses that it has reserved itself */
	struct buffer buffer;
};

static int create(struct kfd *kfd, void *address, size_t span, void *pages, size_t bytes, bool coarse, bool writable)
{
	struct alias *alias = malloc(sizeof(*alias));
	if (!alias)
		return -ENOMEM;
	*alias = (struct alias){ .span = span };
	uint32_t flags = buffer_flags(coarse) & ~(writable ? 0 : BUFFER_WRITABLE);
	int error = buffer_create_mapped(kfd, address, bytes, flags, pages, &alias->buffer);
	if (error) {
		free(alias);
		return error;
	}
	pthread_mutex_lock(&kfd->buffers_lock);
	table_insert(&kfd->aliases, &alias->link, (uintptr_t)address);
	pthread_mutex_unlock(&kfd->buffers_lock);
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
	pthread_mutex_lock(&kfd->buffers_lock);
	struct table_link *link = table_find(&kfd->aliases, (uintptr_t)address);
	if (link)
		table_remove(&kfd->aliases, link);
	pthread_mutex_unlock(&kfd->buffers_lock);
	if (!link)
		return;
	struct alias *alias = container_of(link, struct alias, link);
	if (buffer_destroy(kfd, alias->buffer) && alias->span)
		munmap(address, alias->span);
	free(alias);
}
