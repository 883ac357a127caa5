#include "runtime/core/backing.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/runtime.h"
#include "util/log.h"
#include "util/sealed_file.h"

#define NAME_BYTES 64
#define NAME_PREFIX "tandem-1-" /* with the version of what follows: the kind's digit, and the number */
#define LINK_PREFIX "/memfd:" NAME_PREFIX

hsa_status_t backing_create(size_t bytes, enum memory_kind kind, int *fd)
{
	char name[NAME_BYTES];
	uint64_t number = 0;
	if (getrandom(&number, sizeof(number), 0) != sizeof(number))
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot name a memory file: %s", strerror(errno));
	snprintf(name, sizeof(name), NAME_PREFIX "%u%016" PRIx64, kind, number | 1);
	*fd = sealed_file_create(name, bytes);
	if (*fd < 0)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot make a memory file of %zu bytes: %s", bytes,
		            strerror(-*fd));
	return HSA_STATUS_SUCCESS;
}

/* Returns the number, and leaves `out` alone if there is none. */
static uint64_t read_name(int fd, enum memory_kind *out)
{
	char path[NAME_BYTES], name[NAME_BYTES] = "";
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	const char *kind = name + strlen(LINK_PREFIX);
	if (readlink(path, name, sizeof(name) - 1) < 0 || strncmp(name, LINK_PREFIX, strlen(LINK_PREFIX)) != 0 ||
	    *kind < '0' || *kind >= '0' + MEMORY_CODE)
		return 0;
	*out = *kind - '0';
	return strtoull(kind + 1, NULL, 16);
}

uint64_t backing_number(int fd)
{
	return read_name(fd, &(enum memory_kind){ 0 });
}

hsa_status_t backing_examine(int fd, struct backing_facts *facts)
{
	struct stat file;
	*facts = (struct backing_facts){ .kind = MEMORY_FINE };
	/* Only memory files have seals. Linux writes any other's pages back, which would stop the GPU each time. */
	int seals = fcntl(fd, F_GET_SEALS);
	if (seals < 0 || fstat(fd, &file))
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "descriptor %d is not that of a memory file", fd);
	facts->bytes = file.st_size;
	facts->is_sealed = seals & F_SEAL_SHRINK;
	read_name(fd, &facts->kind);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t backing_fill(int fd, const void *contents, size_t bytes)
{
	for (size_t done = 0; done < bytes;) {
		ssize_t written = pwrite(fd, (const char *)contents + done, bytes - done, (off_t)done);
		if (written < 0 && errno != EINTR)
			return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot fill a memory file of %zu bytes: %s",
			            bytes, strerror(errno));
		done += MAX(written, 0);
	}
	return HSA_STATUS_SUCCESS;
}

hsa_status_t backing_place(int fd, size_t offset, void *address, size_t bytes)
{
	if (mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, (off_t)offset) != MAP_FAILED)
		return HSA_STATUS_SUCCESS;
	return fail(errno == ENOMEM ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : HSA_STATUS_ERROR_INVALID_ARGUMENT,
	            "cannot map %zu bytes of descriptor %d for writing: %s", bytes, fd, strerror(errno));
}

/* Linux refuses only a process that has all the mappings it may. The old pages then stay until they are unreserved. */
static void cover(void *address, size_t bytes, int protection)
{
	if (mmap(address, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) ==
	    MAP_FAILED)
		log_error("cannot take away the %zu bytes at %p: %s", bytes, address, strerror(errno));
}

void backing_withdraw(void *address, size_t bytes)
{
	cover(address, bytes, PROT_NONE);
}

void backing_blank(void *address, size_t bytes)
{
	cover(address, bytes, PROT_READ | PROT_WRITE);
}

/* One more page follows, so that a kernel that runs past the end faults. */
static size_t span_of(size_t bytes)
{
	return bytes + getpagesize();
}

hsa_status_t backing_map(int fd, size_t bytes, enum memory_kind kind, void **out)
{
	struct driver *driver = runtime.driver;
	void *address = NULL;
	hsa_status_t status = driver->ops->reserve(driver, span_of(bytes), &address);
	if (status)
		return status;
	if ((status = backing_place(fd, 0, address, bytes)) ||
	    (status = driver->ops->map(driver, address, bytes, kind, true)))
		driver->ops->unreserve(driver, address, span_of(bytes));
	else
		*out = address;
	return status;
}

void backing_unmap(void *address, size_t bytes)
{
	runtime.driver->ops->unmap(runtime.driver, address);
	runtime.driver->ops->unreserve(runtime.driver, address, span_of(bytes));
}
