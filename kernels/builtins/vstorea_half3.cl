/* The device libraries' vstorea_half3 also overwrites the fourth element. */
#include "kernels/builtins/builtins.h"

#define DEFINE_STORE(type, space, rounding)                                                                            \
	OVERLOAD void vstorea_half3##rounding(type data, size_t offset, space half *to)                                \
	{                                                                                                              \
		vstore_half3##rounding(data, 0, to + 4 * offset);                                                      \
	}

#define DEFINE_ROUNDINGS(type, space)                                                                                  \
	DEFINE_STORE(type, space, )                                                                                    \
	DEFINE_STORE(type, space, _rte)                                                                                \
	DEFINE_STORE(type, space, _rtn)                                                                                \
	DEFINE_STORE(type, space, _rtp)                                                                                \
	DEFINE_STORE(type, space, _rtz)

#define DEFINE_SPACES(type)                                                                                            \
	DEFINE_ROUNDINGS(type, generic)                                                                                \
	DEFINE_ROUNDINGS(type, global)                                                                                 \
	DEFINE_ROUNDINGS(type, local)                                                                                  \
	DEFINE_ROUNDINGS(type, private)

DEFINE_SPACES(float3)
DEFINE_SPACES(double3)
