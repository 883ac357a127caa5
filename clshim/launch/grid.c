#include "clshim/launch/grid.h"

#define PREFERRED_GROUP_SIZE 256

static cl_int read_size(struct grid *grid, const size_t *offset, const size_t *size)
{
	for (cl_uint d = 0; d < grid->dimensions; d++) {
		size_t items = size ? size[d] : 0;
		if (items > UINT32_MAX)
			return refuse(CL_INVALID_GLOBAL_WORK_SIZE,
			              "global_work_size[%u] is %zu; a packet holds 32 bits", d, items);
		if (offset && offset[d] > SIZE_MAX - items)
			return refuse(CL_INVALID_GLOBAL_OFFSET, "global_work_offset[%u] plus the size overflows", d);
		grid->size[d] = items;
		grid->offset[d] = offset ? offset[d] : 0;
	}
	return CL_SUCCESS;
}

static cl_int read_group_size(struct grid *grid, const tandem_kernel_info_t *info, cl_device_id device,
                              const size_t *group_size)
{
	size_t items = 1;
	for (cl_uint d = 0; d < grid->dimensions; d++) {
		if (!group_size[d])
			return refuse(CL_INVALID_WORK_GROUP_SIZE, "local_work_size[%u] is 0", d);
		if (group_size[d] > MAX(device->max_group_size, info->max_group_size))
			return refuse(CL_INVALID_WORK_ITEM_SIZE,
			              "local_work_size[%u] is %zu; the device's limit is %zu", d, group_size[d],
			              device->max_group_size);
		grid->group_size[d] = group_size[d];
		items *= group_size[d];
	}
	if (items > info->max_group_size)
		return refuse(CL_INVALID_WORK_GROUP_SIZE, "the work-group has %zu items; the limit for %s is %u", items,
		              info->name, info->max_group_size);
	return CL_SUCCESS;
}

static cl_int check_group_size(const struct grid *grid, const tandem_kernel_info_t *info)
{
	const uint32_t *required = info->required_group_size;
	for (cl_uint d = 0; d < DIMENSIONS; d++) {
		if (required[0] && grid->group_size[d] != required[d])
			return refuse(CL_INVALID_WORK_GROUP_SIZE, "%s requires work-groups of %u x %u x %u", info->name,
			              required[0], required[1], required[2]);
		if (info->needs_uniform_groups && grid->size[d] % grid->group_size[d])
			return refuse(CL_INVALID_WORK_GROUP_SIZE,
			              "the local size %u does not divide the global size %u, as %s was built to need",
			              grid->group_size[d], grid->size[d], info->name);
	}
	return CL_SUCCESS;
}

/* A multiple of `step` is preferred, since it leaves no vector or wavefront partly empty. */
static uint32_t choose_side(uint32_t size, uint32_t limit, uint32_t step, bool must_divide)
{
	if (size <= limit)
		return size;
	if (limit < step || (must_divide && size % step))
		step = 1;
	uint32_t side = limit - limit % step;
	while (must_divide && size % side)
		side -= step;
	return side;
}

/* Dimension `first` gets the longest side. Returns how many items the group has: `limit` at most. */
static uint32_t shape_group(struct grid *grid, cl_uint first, uint32_t limit, uint32_t step, bool uniform)
{
	uint32_t items = 1;
	for (cl_uint i = 0; i < grid->dimensions; i++) {
		cl_uint d = i > first ? i : first - i;
		grid->group_size[d] = choose_side(grid->size[d], limit / items, i ? 1 : step, uniform);
		items *= grid->group_size[d];
	}
	return items;
}

/* Work-groups as large as leaves one for each compute unit. Programs tend to assume that they are uniform, so they
 * are, unless that leaves most of each vector or wavefront empty. */
static void choose_group_size(struct grid *grid, const tandem_kernel_info_t *info, cl_device_id device)
{
	uint32_t step = device->group_size_multiple;
	uint64_t items = MIN((uint64_t)grid->size[0] * grid->size[1], UINT32_MAX) * grid->size[2];
	uint64_t share = MAX(items / device->compute_units, step);
	cl_uint first = info->prefers_tall_groups && grid->size[1] >= step;
	/* Flat groups follow each other in memory. Tall ones do not, so each should be a long run by itself. */
	uint32_t limit = MIN(share, first ? info->max_group_size : MIN(info->max_group_size, PREFERRED_GROUP_SIZE));
	if (shape_group(grid, first, limit, step, true) < step / 2 && !info->needs_uniform_groups)
		shape_group(grid, first, limit, step, false);
}

cl_int grid_make(struct grid *grid, const struct kernel_code *code, cl_device_id device, cl_uint work_dim,
                 const size_t *offset, const size_t *size, const size_t *group_size)
{
	if (work_dim < 1 || work_dim > DIMENSIONS)
		return refuse(CL_INVALID_WORK_DIMENSION, "work_dim is %u, not 1, 2 or 3", work_dim);
	*grid = (struct grid){ .dimensions = work_dim, .size = { 1, 1, 1 }, .group_size = { 1, 1, 1 } };
	TRY(read_size(grid, offset, size));
	if (grid_is_empty(grid))
		return CL_SUCCESS;

	const tandem_kernel_info_t *info = code->info;
	const uint32_t *required = info->required_group_size;
	if (group_size)
		TRY(read_group_size(grid, info, device, group_size));
	else if (required[0])
		TRY(read_group_size(grid, info, device, (size_t[]){ required[0], required[1], required[2] }));
	else
		choose_group_size(grid, info, device);
	return check_group_size(grid, info);
}
