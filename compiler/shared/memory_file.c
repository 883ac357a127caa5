#include "compiler/shared/memory_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

int memory_file_create(struct blob contents)
{
	int file = memfd_create("tandem-compile", MFD_CLOEXEC);
	if (file < 0)
		return -errno;
	int error = blob_write_fd(file, contents);
	if (!error && lseek(file, 0, SEEK_SET))
		error = -errno;
	if (error)
		close(file);
	return error ? error : file;
}

int memory_file_read(int file, struct blob *contents)
{
	return lseek(file, 0, SEEK_SET) ? -errno : blob_read_fd(file, contents);
}
