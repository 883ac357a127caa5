/* The work-item functions. */
#include "kernels/host/host.h"

#define BY_DIMENSION(name, dimension, otherwise)                                                                       \
	((dimension) == 0   ? __tandem_item_##name##_x()                                                               \
	 : (dimension) == 1 ? __tandem_item_##name##_y()                                                               \
	 : (dimension) == 2 ? __tandem_item_##name##_z()                                                               \
	                    : (otherwise))

OVERLOAD uint get_work_dim(void)
{
	return __tandem_item_dimension_count();
}

OVERLOAD size_t get_global_size(uint dimension)
{
	return BY_DIMENSION(grid_size, dimension, 1);
}

OVERLOAD size_t get_global_id(uint dimension)
{
	size_t high = BY_DIMENSION(global_id_high, dimension, 0);
	return high << 32 | BY_DIMENSION(global_id_low, dimension, 0);
}

OVERLOAD size_t get_local_size(uint dimension)
{
	return BY_DIMENSION(local_size, dimension, 1);
}

OVERLOAD size_t get_enqueued_local_size(uint dimension)
{
	return BY_DIMENSION(enqueued_size, dimension, 1);
}

OVERLOAD size_t get_local_id(uint dimension)
{
	return BY_DIMENSION(local_id, dimension, 0);
}

OVERLOAD size_t get_num_groups(uint dimension)
{
	return BY_DIMENSION(group_count, dimension, 1);
}

OVERLOAD size_t get_group_id(uint dimension)
{
	return BY_DIMENSION(group_id, dimension, 0);
}

OVERLOAD size_t get_global_offset(uint dimension)
{
	return BY_DIMENSION(global_offset, dimension, 0);
}

static size_t place_in_grid(uint dimension)
{
	return get_global_id(dimension) - get_global_offset(dimension);
}

OVERLOAD size_t get_global_linear_id(void)
{
	return (place_in_grid(2) * get_global_size(1) + place_in_grid(1)) * get_global_size(0) + place_in_grid(0);
}

OVERLOAD size_t get_local_linear_id(void)
{
	return __tandem_item_linear_id();
}

global void *__tandem_printf_buffer(void)
{
	return (global void *)__tandem_item_printf_buffer();
}

global struct outbox *__tandem_outbox(void)
{
	return (global struct outbox *)__tandem_item_outbox();
}
