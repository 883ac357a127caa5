/* Memory that has a descriptor: a memory file. Its pages can be mapped many times, by many processes, and on every
 * kernel a GPU reaches them as it does the process's own. */
#pragma once

#include "runtime/core/driver.h"

/* That `fd` is a memory file, and that its first `bytes` are whole pages. */
MUST_CHECK hsa_status_t backing_check(int fd, size_t bytes);

/* Maps the file's first `bytes` for the host and every agent, at new addresses. */
MUST_CHECK hsa_status_t backing_map(int fd, size_t bytes, enum memory_kind kind, void **out);
void backing_unmap(void *address, size_t bytes);
