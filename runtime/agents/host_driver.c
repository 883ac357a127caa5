#include "runtime/agents/host_driver.h"

#include <errno.h>
#include <numa.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/core/backing.h"
#include "util/cgroup.h"

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

static void *map_pages(size_t bytes)
{
	return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* Kernels sweep large buffers from every core: huge pages spare them TLB misses, and every node's memory serves. */
static void *map_huge_pages(size_t bytes)
{
	char *padded = map_pages(bytes + HUGE_PAGE_BYTES);
	if (padded == MAP_FAILED)
		return MAP_FAILED;
	char *start = (char *)align_up((uintptr_t)padded, HUGE_PAGE_BYTES);
	if (start > padded)
		munmap(padded, start - padded);
	munmap(start + bytes, padded + HUGE_PAGE_BYTES - start);
	madvise(start, bytes, MADV_HUGEPAGE);
	if (numa_max_node() > 0 && numa_available() >= 0)
		numa_interleave_memory(start, bytes, numa_all_nodes_ptr);
	return start;
}

static hsa_status_t allocate_pages(struct driver *driver, size_t bytes, enum memory_kind kind, void **out)
{
	(void)driver;
	bytes = align_up(bytes, getpagesize());
	void *pages = bytes >= HUGE_PAGE_BYTES && kind != MEMORY_KERNARG ? map_huge_pages(bytes) : map_pages(bytes);
	if (pages == MAP_FAILED)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot map %zu bytes: %s", bytes, strerror(errno));
	*out = pages;
	return HSA_STATUS_SUCCESS;
}

hsa_status_t host_move(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, int fd)
{
	(void)driver, (void)kind;
	hsa_status_t status = backing_fill(fd, address, bytes);
	return status ? status : backing_place(fd, 0, address, bytes);
}

static void free_pages(struct driver *driver, void *address, size_t bytes)
{
	(void)driver;
	munmap(address, bytes);
}

hsa_status_t host_reserve(struct driver *driver, size_t bytes, void **address)
{
	(void)driver;
	void *start = mmap(*address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (start == MAP_FAILED)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot reserve %zu bytes of addresses: %s", bytes,
		            strerror(errno));
	*address = start;
	return HSA_STATUS_SUCCESS;
}

void host_unreserve(struct driver *driver, void *address, size_t bytes)
{
	(void)driver;
	munmap(address, bytes);
}

/* The CPU agent reaches all of the process's memory as it is. */
static hsa_status_t map_range(struct driver *driver, void *address, size_t bytes, enum memory_kind kind, bool writable)
{
	(void)driver, (void)address, (void)bytes, (void)kind, (void)writable;
	return HSA_STATUS_SUCCESS;
}

static void unmap_range(struct driver *driver, void *address)
{
	(void)driver, (void)address;
}

static hsa_status_t lock_range(struct driver *driver, void *host, size_t bytes, enum memory_kind kind, void **device)
{
	(void)driver, (void)bytes, (void)kind;
	*device = host;
	return HSA_STATUS_SUCCESS;
}

static void unlock_range(struct driver *driver, void *host, size_t bytes, void *device)
{
	(void)driver, (void)host, (void)bytes, (void)device;
}

static void ignore_line(struct driver *driver, uint32_t line)
{
	(void)driver, (void)line;
}

static void close_driver(struct driver *driver)
{
	*driver = (struct driver){ 0 };
}

static const struct driver_ops host_ops = {
	.allocate = allocate_pages,
	.allocate_movable = allocate_pages,
	.move = host_move,
	.free = free_pages,
	.reserve = host_reserve,
	.unreserve = host_unreserve,
	.map = map_range,
	.unmap = unmap_range,
	.lock = lock_range,
	.unlock = unlock_range,
	.watch_line = ignore_line,
	.unwatch_line = ignore_line,
	.close = close_driver,
};

struct driver *host_driver_open(void)
{
	static struct driver driver;
	driver.ops = &host_ops;
	uint64_t allowed_pages = cgroup_memory_limit_bytes() / getpagesize(), pages = sysconf(_SC_PHYS_PAGES);
	driver.system_memory_bytes = MIN(pages, allowed_pages) * getpagesize();
	return &driver;
}
