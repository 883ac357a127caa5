/* A run of bytes, and whole files as such. Each int is 0 or a negative errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct blob {
	void *data;
	size_t size;
};

/* Reads to the end, pipes too. A NUL follows the data, outside `size`. The caller frees `data`. */
int blob_read_fd(int fd, struct blob *out);
int blob_read_file(const char *path, struct blob *out);

/* Past RLIMIT_FSIZE these give -EFBIG, and no signal. */
int blob_write_fd(int fd, struct blob blob);
int blob_write_file(const char *path, struct blob blob);

/* For a file that the user named. Afterwards, even after a crash of the machine, it has all of its old contents or all
 * of the new. It keeps its mode and the symbolic links that lead to it; its folder must be writable. A stream is
 * written in place and never truncated. */
int blob_replace_file(const char *path, struct blob blob);

/* Whether it is a device, a pipe or an open descriptor such as /dev/stdout, where a second write adds to the first. */
bool path_is_stream(const char *path);
