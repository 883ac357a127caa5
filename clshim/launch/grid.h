/* The shape of a kernel launch. */
#pragma once

#include "clshim/program/module.h"

/* Unused dimensions have size 1 and offset 0. */
struct grid {
	uint32_t dimensions;
	uint32_t size[DIMENSIONS], group_size[DIMENSIONS];
	uint64_t offset[DIMENSIONS];
};

/* Checks the sizes that the application gave, and chooses the work-group if it gave none. */
MUST_CHECK cl_int grid_make(struct grid *grid, const struct kernel_code *code, cl_device_id device, cl_uint work_dim,
                            const size_t *offset, const size_t *size, const size_t *group_size);

static inline bool grid_is_empty(const struct grid *grid)
{
	return !grid->size[0] || !grid->size[1] || !grid->size[2];
}
