/* The storage of large memory objects that were released of late. Libraries make a temporary for each step, and fresh
 * pages can cost more than the kernel that fills them. A block keeps its bytes, so only its own context gets it again.
 */
#pragma once

#include "clshim/api/status.h"

/* A block of GRAIN_COARSE that was kept with this size, or NULL. */
void *spare_blocks_take(cl_context context, size_t bytes);

/* Keeps it or frees it. */
void spare_blocks_give(cl_context context, void *block, size_t bytes);

/* Frees those of a context, or with NULL all. False if there were none. */
bool spare_blocks_free(cl_context context);
