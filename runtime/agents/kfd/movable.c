#include "runtime/agents/kfd/movable.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime/agents/host_driver.h"
#include "runtime/agents/kfd/buffer.h"
#include "runtime/agents/kfd/memory.h"
#include "runtime/agents/kfd/pause.h"
#include "runtime/agents/kfd/placed.h"
#include "runtime/core/backing.h"

/* The GPU's page tables take larger steps over memory that is aligned to this. */
#define FRAGMENT_BYTES ((size_t)2 << 20)

struct movable {
	struct table_link link; /* by address */
	struct buffer buffer;
	void *reserved; /* NULL if the addresses are the thunk's */
	size_t reserved_bytes;
	/* After a move: a second mapping of the file, through which KFD finds its pages. So the new buffer is complete
	 * before the old one is touched. */
	void *view;
};

static void enter(struct kfd *kfd, struct movable *movable, void *address)
{
	pthread_mutex_lock(&kfd->buffers_lock);
	table_insert(&kfd->movables, &movable->link, (uintptr_t)address);
	pthread_mutex_unlock(&kfd->buffers_lock);
}

/* NULL for an allocation that only the thunk knows. */
static struct movable *take(struct kfd *kfd, void *address)
{
	pthread_mutex_lock(&kfd->buffers_lock);
	struct table_link *link = table_find(&kfd->movables, (uintptr_t)address);
	if (link)
		table_remove(&kfd->movables, link);
	pthread_mutex_unlock(&kfd->buffers_lock);
	return link ? container_of(link, struct movable, link) : NULL;
}

static bool back_with_drivers_pages(struct kfd *kfd, void *address, size_t bytes, uint32_t flags, struct buffer *buffer)
{
	if (buffer_create_mapped(kfd, address, bytes, flags, NULL, buffer))
		return false;
	if (placed_map_to_host(&kfd->gpus[0], address, bytes, buffer->mmap_offset) == 0)
		return true;
	buffer_destroy(kfd, *buffer);
	return false;
}

/* In the order of memory_allocate(), which has the reasons. */
static bool back(struct kfd *kfd, void *address, size_t bytes, bool coarse, struct buffer *buffer)
{
	const uint32_t flags = buffer_flags(coarse);
	const uint32_t carve_out = KFD_IOC_ALLOC_MEM_FLAGS_VRAM | KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC;
	if (memory_share_can_spare(kfd, bytes) &&
	    back_with_drivers_pages(kfd, address, bytes, flags | KFD_IOC_ALLOC_MEM_FLAGS_GTT, buffer))
		return true;
	if (coarse && bytes <= kfd->driver.carve_out_bytes &&
	    back_with_drivers_pages(kfd, address, bytes, flags | carve_out, buffer)) {
		memset(address, 0, bytes);
		return true;
	}
	if (mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
		return false;
	madvise(address, bytes, MADV_DONTFORK);
	madvise(address, bytes, MADV_HUGEPAGE);
	return buffer_create_mapped(kfd, address, bytes, flags, address, buffer) == 0;
}

hsa_status_t movable_allocate(struct driver *driver, size_t bytes, enum memory_kind kind, void **out)
{
	struct kfd *kfd = kfd_of(driver);
	if (!kfd->has_gpu_page_tables || thunk_has_all_addresses(kfd))
		return memory_allocate_kind(driver, bytes, kind, out);
	hsa_status_t status = memory_check_size(kfd, bytes, kind == MEMORY_COARSE);
	if (status)
		return status;
	struct movable *movable = calloc(1, sizeof(*movable));
	if (!movable)
		return fail_no_memory("an allocation's record");
	size_t alignment = bytes >= FRAGMENT_BYTES ? FRAGMENT_BYTES : GPU_PAGE_BYTES;
	movable->reserved_bytes =
	        bytes + alignment; /* so that at least a page follows, on which a stray kernel faults */
	status = host_reserve(driver, movable->reserved_bytes, &movable->reserved);
	void *address = (void *)align_up((uintptr_t)movable->reserved, alignment);
	if (!status && !back(kfd, address, bytes, kind == MEMORY_COARSE, &movable->buffer)) {
		status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot allocate %zu bytes: %s", bytes,
		              strerror(errno));
		host_unreserve(driver, movable->reserved, movable->reserved_bytes);
	}
	if (status) {
		free(movable);
		return status;
	}
	enter(kfd, movable, address);
	*out = address;
	return HSA_STATUS_SUCCESS;
}

void movable_free(struct driver *driver, void *address, size_t bytes)
{
	struct kfd *kfd = kfd_of(driver);
	struct movable *movable = take(kfd, address);
	if (!movable) {
		memory_free(address, bytes);
		return;
	}
	if (buffer_destroy(kfd, movable->buffer)) {
		if (movable->view)
			munmap(movable->view, bytes);
		if (movable->reserved)
			host_unreserve(driver, movable->reserved, movable->reserved_bytes);
		else
			memory_free_unmapped(address, bytes);
	}
	free(movable);
}

static bool set_old_mapped(struct kfd *kfd, const struct movable *old, void *address, size_t bytes, bool mapped)
{
	if (!old)
		return mapped ? memory_map_allocation(kfd, address, bytes) : memory_unmap_allocation(address);
	return (mapped ? buffer_map(kfd, old->buffer) : buffer_unmap(kfd, old->buffer)) == 0;
}

/* While no kernel runs. A failure leaves the old pages where they were. */
static hsa_status_t swap(struct kfd *kfd, const struct movable *old, const struct movable *new, void *address,
                         size_t bytes, int fd)
{
	hsa_status_t status = backing_fill(fd, address, bytes);
	if (status)
		return status;
	if (set_old_mapped(kfd, old, address, bytes, false) && buffer_map(kfd, new->buffer) == 0) {
		if (!(status = backing_place(fd, 0, address, bytes)))
			return status;
		buffer_unmap(kfd, new->buffer);
	} else {
		status = fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot move the %zu bytes at %p: %s", bytes,
		              address, strerror(errno));
	}
	set_old_mapped(kfd, old, address, bytes, true);
	return status;
}

static hsa_status_t move(struct kfd *kfd, const struct movable *old, struct movable *new, void *address, size_t bytes,
                         enum memory_kind kind, int fd)
{
	if (buffer_create(kfd, address, bytes, buffer_flags(kind == MEMORY_COARSE), new->view, &new->buffer))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "KFD cannot take a memory file of %zu bytes: %s", bytes,
		            strerror(errno));
	hsa_status_t status = pause_begin(kfd);
	if (!status) {
		status = swap(kfd, old, new, address, bytes, fd);
		pause_end(kfd);
	}
	if (status)
		buffer_free(kfd, new->buffer);
	return status;
}

/* A GPU that walks the CPU's page tables follows the host by itself. */
static hsa_status_t move_on_shared_node(struct kfd *kfd, void *address, size_t bytes, enum memory_kind kind, int fd)
{
	hsa_status_t status = pause_begin(kfd);
	if (status)
		return status;
	status = host_move(&kfd->driver, address, bytes, kind, fd);
	pause_end(kfd);
	return status;
}

hsa_status_t movable_move(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, int fd)
{
	struct kfd *kfd = kfd_of(driver);
	if (!kfd->has_gpu_page_tables)
		return move_on_shared_node(kfd, address, bytes, kind, fd);
	struct movable *new = calloc(1, sizeof(*new));
	if (!new || (new->view = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED) {
		free(new);
		return fail_no_memory("a shared allocation");
	}
	struct movable *old = take(kfd, address);
	hsa_status_t status = move(kfd, old, new, address, bytes, kind, fd);
	if (status) {
		munmap(new->view, bytes);
		free(new);
		if (old)
			enter(kfd, old, address);
		return status;
	}
	if (old) {
		new->reserved = old->reserved;
		new->reserved_bytes = old->reserved_bytes;
		buffer_free(kfd, old->buffer);
		free(old);
	}
	enter(kfd, new, address);
	return HSA_STATUS_SUCCESS;
}
