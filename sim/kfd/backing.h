/* The driver's own pages. They lie in one sparse file, each at the offset of its address, so that they can be mapped
 * again wherever the process asks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns the file's descriptor, or -1. */
int backing_open(void);

/* NULL if out of memory. */
void *backing_create(int file, size_t bytes);
void backing_release(void *pages, size_t bytes);

/* Returns 0 or a negative errno. A forked child does not inherit the mapping. With no `pages`, it maps the start of
 * any file. */
int backing_map(int file, const void *pages, void *address, size_t bytes, int protection);

/* Copies pages to the start of another file. False on failure, with errno. */
bool backing_copy(int file, const void *pages, size_t bytes, int to);
