/* Mapping hands out the object's own bytes. It copies nothing, and only waits for its turn. */
#pragma once

#include "clshim/commands/enqueue.h"
#include "clshim/memory/mem.h"

cl_int check_map_flags(cl_map_flags flags);

/* Checks the flags, and notes `pointer`, which lies in `mem`, for clEnqueueUnmapMemObject(). */
cl_int enqueue_map(const struct enqueue *enqueue, cl_mem mem, cl_map_flags flags, void *pointer);

cl_int check_migration_flags(cl_mem_migration_flags flags);
