/* Copies and fills as commands. The host reaches all memory, so it does them with no staging, but for the small ones of
 * ring_transfer.h. */
#pragma once

#include "clshim/commands/enqueue.h"
#include "clshim/memory/mem.h"
#include "util/strided.h"

/* One side of a transfer. `mem` is the object that it lies in, or NULL. */
struct place {
	cl_mem mem;
	struct strided box;
};

static inline struct place place_in_mem(cl_mem mem, size_t offset)
{
	return (struct place){ mem, strided_linear(mem->host + offset) };
}

static inline struct place place_at(const void *pointer)
{
	return (struct place){ NULL, strided_linear(pointer) };
}

/* Refuses a true overlap with CL_MEM_COPY_OVERLAP. */
cl_int check_no_overlap(struct place to, struct place from, struct extent extent);

/* That the pattern has the size of an OpenCL type, and divides `start` and `size`. */
cl_int check_pattern(const void *pattern, size_t pattern_bytes, size_t start, size_t size);

cl_int enqueue_copy(const struct enqueue *enqueue, struct place to, struct place from, struct extent extent);
cl_int enqueue_fill(const struct enqueue *enqueue, struct place to, struct extent extent, const void *pattern,
                    size_t pattern_bytes);
