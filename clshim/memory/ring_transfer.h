/* A small copy or fill behind a kernel on a GPU becomes a kernel itself. On the host it would cost an interrupt, two
 * system fences and three threads' wake-ups. */
#pragma once

#include "clshim/memory/transfer.h"

/* Each is false if the host must do it after all. Otherwise *error is the result of enqueueing. */
bool ring_transfer_copy(const struct enqueue *enqueue, struct place to, struct place from, struct extent extent,
                        cl_int *error);
bool ring_transfer_fill(const struct enqueue *enqueue, struct place to, struct extent extent, const void *pattern,
                        size_t pattern_bytes, cl_int *error);
