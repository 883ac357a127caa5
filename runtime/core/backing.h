/* Memory that has a descriptor: a memory file. Its pages can be mapped many times, by many processes, and on every
 * kernel a GPU reaches them as it does the process's own. */
#pragma once

#include "runtime/core/driver.h"

/* A file of zeros whose size is sealed. Its name has the kind and a random number. */
MUST_CHECK hsa_status_t backing_create(size_t bytes, enum memory_kind kind, int *fd);

/* 0 unless backing_create() made the file. `fd` may be O_PATH. */
uint64_t backing_number(int fd);

struct backing_facts {
	size_t bytes;
	bool is_sealed;        /* nobody can shrink it */
	enum memory_kind kind; /* MEMORY_FINE, unless backing_create() was given another */
};

/* Fails unless `fd` is a memory file. */
MUST_CHECK hsa_status_t backing_examine(int fd, struct backing_facts *facts);

/* Copies memory to the start of the file. */
MUST_CHECK hsa_status_t backing_fill(int fd, const void *contents, size_t bytes);

/* Puts the file's pages at reserved addresses, for the host alone; and takes them away again. */
MUST_CHECK hsa_status_t backing_place(int fd, size_t offset, void *address, size_t bytes);
void backing_withdraw(void *address, size_t bytes);
/* Takes them away too, and leaves zeros for whoever may still look. */
void backing_blank(void *address, size_t bytes);

/* Maps the file's first `bytes` for the host and every agent, at new addresses. */
MUST_CHECK hsa_status_t backing_map(int fd, size_t bytes, enum memory_kind kind, void **out);
void backing_unmap(void *address, size_t bytes);
