/* A run of bytes, and whole files as such. Each int is 0 or a negative errno. */
#pragma once

#include <stddef.h>

struct blob {
	void *data;
	size_t size;
};

/* Reads to the end, pipes too. A NUL follows the data, outside `size`. The caller frees `data`. */
int blob_read_fd(int fd, struct blob *out);
int blob_read_file(const char *path, struct blob *out);

int blob_write_fd(int fd, struct blob blob);
int blob_write_file(const char *path, struct blob blob);
