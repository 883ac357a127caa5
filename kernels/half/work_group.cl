/* The work-group collective functions. A sum is rounded once, at its end. */
#include "kernels/half/half.h"

#define DEFINE(name)                                                                                                   \
	OVERLOAD half work_group_##name(half x)                                                                        \
	{                                                                                                              \
		return (half)work_group_##name((float)x);                                                              \
	}
#define DEFINE_OPERATION(name) DEFINE(reduce_##name) DEFINE(scan_exclusive_##name) DEFINE(scan_inclusive_##name)

DEFINE_OPERATION(add)
DEFINE_OPERATION(min)
DEFINE_OPERATION(max)

#define DEFINE_BROADCAST(parameters, ...)                                                                              \
	OVERLOAD half work_group_broadcast parameters                                                                  \
	{                                                                                                              \
		return as_half((ushort)work_group_broadcast((uint)as_ushort(value), __VA_ARGS__));                     \
	}
DEFINE_BROADCAST((half value, size_t x), x)
DEFINE_BROADCAST((half value, size_t x, size_t y), x, y)
DEFINE_BROADCAST((half value, size_t x, size_t y, size_t z), x, y, z)
