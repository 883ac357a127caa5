#include "sim/kfd/backing.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/macros.h"

#define ADDRESS_SPACE_BYTES ((off_t)1 << 47)

int backing_open(void)
{
	int file = memfd_create("tandem-sim", MFD_CLOEXEC);
	if (file >= 0 && ftruncate(file, ADDRESS_SPACE_BYTES)) {
		close(file);
		return -1;
	}
	return file;
}

int backing_map(int file, const void *pages, void *address, size_t bytes, int protection)
{
	/* Not through libc: the range has just been mapped through it, where sanitizers and our own hooks have seen it.
	 */
	if (syscall(SYS_mmap, address, bytes, protection, MAP_SHARED | MAP_FIXED, file, pages) == -1)
		return -errno;
	madvise(address, bytes, MADV_DONTFORK);
	return 0;
}

void *backing_create(int file, size_t bytes)
{
	void *pages = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (pages == MAP_FAILED)
		return NULL;
	if (backing_map(file, pages, pages, bytes, PROT_READ | PROT_WRITE) == 0)
		return pages;
	munmap(pages, bytes);
	return NULL;
}

/* Pages that were never touched stay without memory behind them. */
bool backing_copy(int file, const void *pages, size_t bytes, int to)
{
	off_t start = (off_t)pages, end = start + (off_t)bytes;
	for (off_t at = start; (at = lseek(file, at, SEEK_DATA)) >= 0 && at < end;) {
		off_t offset = at - start;
		if (copy_file_range(file, &at, to, &offset, MIN(lseek(file, at, SEEK_HOLE), end) - at, 0) <= 0)
			return false;
	}
	return true;
}

void backing_release(void *pages, size_t bytes)
{
	madvise(pages, bytes, MADV_REMOVE);
	munmap(pages, bytes);
}
