/* Copying and filling boxes of bytes in host memory. Large ones are shared with the threads of `helpers`. */
#pragma once

#include "util/crew.h"

#define MAX_PATTERN_BYTES 128

struct extent {
	size_t row_bytes, rows, slices;
};

/* Where a box lies. Rows follow each other without overlap. */
struct strided {
	char *first;
	size_t row_pitch, slice_pitch;
};

static inline struct extent extent_linear(size_t bytes)
{
	return (struct extent){ bytes, 1, 1 };
}

static inline size_t extent_bytes(struct extent extent)
{
	return extent.row_bytes * extent.rows * extent.slices;
}

/* For an extent of one row. */
static inline struct strided strided_linear(const void *first)
{
	return (struct strided){ .first = (char *)first };
}

void strided_copy(struct crew *helpers, struct strided to, struct strided from, struct extent extent);

/* `pattern_bytes` is a power of two up to MAX_PATTERN_BYTES, and divides the row. */
void strided_fill(struct crew *helpers, struct strided to, struct extent extent, const void *pattern,
                  size_t pattern_bytes);

/* Whether the two boxes have a byte in common. Boxes that interleave do not. They are not empty. */
bool strided_overlap(struct strided a, struct strided b, struct extent extent);
