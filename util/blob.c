#include "util/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int blob_read_fd(int fd, struct blob *out)
{
	struct stat status;
	size_t capacity = 4096 + (!fstat(fd, &status) && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0);
	size_t size = 0;
	char *data = malloc(capacity);
	while (data) {
		ssize_t got = read(fd, data + size, capacity - size);
		if (got == 0) {
			data[size] = '\0';
			*out = (struct blob){ data, size };
			return 0;
		}
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0) {
			int error = errno;
			free(data);
			return -error;
		}
		size += (size_t)got;
		if (size == capacity) {
			capacity *= 2;
			char *grown = realloc(data, capacity);
			if (!grown)
				free(data);
			data = grown;
		}
	}
	return -ENOMEM;
}

int blob_read_file(const char *path, struct blob *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	int error = blob_read_fd(fd, out);
	close(fd);
	return error;
}

int blob_write_fd(int fd, struct blob blob)
{
	for (size_t done = 0; done < blob.size;) {
		ssize_t put = write(fd, (const char *)blob.data + done, blob.size - done);
		if (put < 0 && errno != EINTR)
			return -errno;
		if (put > 0)
			done += (size_t)put;
	}
	return 0;
}

int blob_write_file(const char *path, struct blob blob)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd < 0)
		return -errno;
	int error = blob_write_fd(fd, blob);
	if (close(fd) && !error)
		error = -errno;
	return error;
}
