/* The host's own pages, mapped for the GPUs. Each int is 0 or a negative errno.
 *
 * Newer thunks register pages through KFD's SVM interface instead. There the flags belong to the page,
 * so a coarse-grained lock would take the coherence from a fine-grained one, and unlocking would leave the pages
 * mapped. */
#pragma once

#include "runtime/agents/kfd/kfd.h"

/* Both `pages` and `bytes` are aligned to a page. The GPUs get a second address. */
int alias_create(struct kfd *kfd, void *pages, size_t bytes, bool coarse, void **address);
/* The GPUs get the host's address, which must come from memory_reserve(). */
int alias_create_in_place(struct kfd *kfd, void *pages, size_t bytes, bool coarse, bool writable);
void alias_destroy(struct kfd *kfd, void *address);
