/* Blocks of host memory that are kept for reuse, so that a steady stream of commands calls no allocator. */
#pragma once

#include <stddef.h>

/* Aligned as by malloc(), and not zeroed. NULL if out of memory. */
void *recycler_take(size_t bytes);

/* `bytes` is as it was for the take. NULL is ignored. */
void recycler_give(void *block, size_t bytes);
