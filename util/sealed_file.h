/* Files that live in memory, for mapping twice or in two processes. */
#pragma once

#include <stddef.h>

/* A file of zeros whose size nobody can change, and which only this user can open through /proc. Returns a descriptor
 * that is none of the standard three, or a negative errno. Past RLIMIT_FSIZE that is -EFBIG, and there is no signal. */
int sealed_file_create(const char *name, size_t bytes);

/* Moves a new descriptor that is 0, 1 or 2 further up: the application may have closed those, and still write to them.
 * Returns the descriptor to use, or -1 with errno, as the call that gave `fd` does. */
int descriptor_above_standard(int fd);
