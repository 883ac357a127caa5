/* Files of sysfs, which gives a whole file to the first read. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define SYSFS_FILE_BYTES 4096

/* Returns 0 or a negative errno, after which `text` is empty. */
static inline int sysfs_read(const char *path, char text[SYSFS_FILE_BYTES])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, SYSFS_FILE_BYTES - 1);
	int error = length < 0 ? -errno : 0;
	if (fd >= 0)
		close(fd);
	text[length < 0 ? 0 : length] = '\0';
	return error;
}
