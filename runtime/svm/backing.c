#include "runtime/svm/backing.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/runtime.h"

hsa_status_t backing_check(int fd, size_t bytes)
{
	struct stat file;
	/* Only memory files have seals. Linux writes any other's pages back, which would stop the GPU each time. */
	if (fstat(fd, &file) || fcntl(fd, F_GET_SEALS) < 0)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "descriptor %d is not that of a memory file", fd);
	if (!bytes || bytes % getpagesize() || bytes > (size_t)file.st_size)
		return fail(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%zu bytes are not whole pages of a file of %zu bytes",
		            bytes, (size_t)file.st_size);
	return HSA_STATUS_SUCCESS;
}

hsa_status_t backing_map(int fd, size_t bytes, enum memory_kind kind, void **out)
{
	struct driver *driver = runtime.driver;
	void *address = NULL;
	hsa_status_t status = driver->ops->reserve(driver, bytes, &address);
	if (status)
		return status;
	if (mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, 0) == MAP_FAILED)
		status = fail(errno == ENOMEM ? HSA_STATUS_ERROR_OUT_OF_RESOURCES : HSA_STATUS_ERROR_INVALID_ARGUMENT,
		              "cannot map %zu bytes of descriptor %d for writing: %s", bytes, fd, strerror(errno));
	else
		status = driver->ops->map(driver, address, bytes, kind, true);
	if (status)
		driver->ops->unreserve(driver, address, bytes);
	else
		*out = address;
	return status;
}

void backing_unmap(void *address, size_t bytes)
{
	runtime.driver->ops->unmap(runtime.driver, address);
	runtime.driver->ops->unreserve(runtime.driver, address, bytes);
}
