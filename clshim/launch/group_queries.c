/* What the work-groups and sub-groups of a launch would be. */
#include "clshim/commands/queue.h"
#include "clshim/launch/grid.h"
#include "clshim/program/kernel.h"

static bool is_list_of_sizes(size_t bytes)
{
	return bytes && bytes % sizeof(size_t) == 0 && bytes / sizeof(size_t) <= DIMENSIONS;
}

static cl_int count_items(const size_t *group_size, size_t bytes, size_t *items)
{
	if (!group_size || !is_list_of_sizes(bytes))
		return refuse(CL_INVALID_VALUE, "input_value must be a local size of 1 to 3 dimensions");
	*items = 1;
	for (size_t d = 0; d < bytes / sizeof(size_t); d++)
		if (__builtin_mul_overflow(*items, group_size[d], items))
			return refuse(CL_INVALID_VALUE, "the work-items of that local size are too many to count");
	return CL_SUCCESS;
}

static size_t sub_groups_in(const tandem_kernel_info_t *info, size_t items)
{
	return items / info->wavefront_size + (items % info->wavefront_size != 0);
}

/* Zeros if the kernel can have no group of `count` whole sub-groups. */
static cl_int info_size_for_count(const tandem_kernel_info_t *info, size_t count, struct info_out out)
{
	if (!is_list_of_sizes(out.capacity) && (out.value || out.capacity))
		return refuse(CL_INVALID_VALUE, "param_value_size must be that of a local size of 1 to 3 dimensions");
	size_t bytes = out.capacity ? out.capacity : sizeof(size_t[DIMENSIONS]), items = 1;
	const uint32_t *required = info->required_group_size;
	size_t size[DIMENSIONS] = { count * info->wavefront_size, 1, 1 };
	for (size_t d = 0; required[0] && d < DIMENSIONS; d++)
		size[d] = required[d];
	for (size_t d = 0; d < bytes / sizeof(size_t); d++)
		items *= size[d];
	bool fits = count && count <= info->max_group_size / info->wavefront_size &&
	            items == count * info->wavefront_size && items == size[0] * size[1] * size[2];
	return info_bytes(out, fits ? size : (size_t[DIMENSIONS]){ 0 }, bytes);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info param_name,
                               size_t input_value_size, const void *input_value, size_t param_value_size,
                               void *param_value, size_t *param_value_size_ret)
{
	ENTER();
	const struct kernel_code *code;
	TRY(kernel_code_to_ask(kernel, &device, &code));
	const tandem_kernel_info_t *info = code->info;
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	size_t items;
	switch (param_name) {
	case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
		TRY(count_items(input_value, input_value_size, &items));
		return info_value(out, size_t, MIN(items, info->wavefront_size));
	case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
		TRY(count_items(input_value, input_value_size, &items));
		return info_value(out, size_t, sub_groups_in(info, items));
	case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
		if (!input_value || input_value_size != sizeof(size_t))
			return refuse(CL_INVALID_VALUE, "input_value must be one size_t, the number of sub-groups");
		return info_size_for_count(info, *(const size_t *)input_value, out);
	case CL_KERNEL_MAX_NUM_SUB_GROUPS:
		return info_value(out, size_t, sub_groups_in(info, info->max_group_size));
	case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
		return info_value(out, size_t, 0);
	default:
		return info_unknown(param_name);
	}
}

cl_int clGetKernelSuggestedLocalWorkSizeKHR(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                                            const size_t *global_work_offset, const size_t *global_work_size,
                                            size_t *suggested_local_work_size)
{
	ENTER();
	TRY(check_queue(command_queue));
	TRY(check_kernel(kernel));
	TRY(check_same_context(command_queue->context, kernel->program->context, "kernel"));
	const struct kernel_code *code = kernel->code[command_queue->device->index];
	if (!code)
		return refuse(CL_INVALID_PROGRAM_EXECUTABLE, "%s was not built for %s", kernel_name(kernel),
		              command_queue->device->name);
	struct grid grid;
	TRY(grid_make(&grid, code, command_queue->device, work_dim, global_work_offset, global_work_size, NULL));
	if (grid_is_empty(&grid))
		return refuse(CL_INVALID_GLOBAL_WORK_SIZE, "global_work_size is NULL or has a 0");
	for (cl_uint i = 0; i < kernel->argument_count; i++)
		if (!kernel->arguments[i].is_set)
			return refuse(CL_INVALID_KERNEL_ARGS, "argument %u of %s is not set", i, kernel_name(kernel));
	if (!suggested_local_work_size)
		return refuse(CL_INVALID_VALUE, "suggested_local_work_size is NULL");
	for (cl_uint d = 0; d < work_dim; d++)
		suggested_local_work_size[d] = grid.group_size[d];
	return CL_SUCCESS;
}
