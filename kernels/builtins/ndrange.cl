/* The ranges of device-side enqueue. A local size of 0 stands for none. */
#include "kernels/builtins/builtins.h"

static ndrange_t make_range(uint dimensions, const private size_t *offset, const private size_t *size,
                            const private size_t *group_size)
{
	ndrange_t range = { .workDimension = dimensions };
	for (uint d = 0; d < dimensions; d++) {
		range.globalWorkOffset[d] = offset ? offset[d] : 0;
		range.globalWorkSize[d] = size[d];
		range.localWorkSize[d] = group_size ? group_size[d] : 0;
	}
	return range;
}

OVERLOAD ndrange_t ndrange_1D(size_t size)
{
	return make_range(1, 0, &size, 0);
}

OVERLOAD ndrange_t ndrange_1D(size_t size, size_t group_size)
{
	return make_range(1, 0, &size, &group_size);
}

OVERLOAD ndrange_t ndrange_1D(size_t offset, size_t size, size_t group_size)
{
	return make_range(1, &offset, &size, &group_size);
}

#define DEFINE_RANGES(N)                                                                                               \
	OVERLOAD ndrange_t ndrange_##N##D(const size_t size[N])                                                        \
	{                                                                                                              \
		return make_range(N, 0, size, 0);                                                                      \
	}                                                                                                              \
	OVERLOAD ndrange_t ndrange_##N##D(const size_t size[N], const size_t group_size[N])                            \
	{                                                                                                              \
		return make_range(N, 0, size, group_size);                                                             \
	}                                                                                                              \
	OVERLOAD ndrange_t ndrange_##N##D(const size_t offset[N], const size_t size[N], const size_t group_size[N])    \
	{                                                                                                              \
		return make_range(N, offset, size, group_size);                                                        \
	}

DEFINE_RANGES(2)
DEFINE_RANGES(3)
