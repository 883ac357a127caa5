/* Conversions to halves from T, an integer type or half. A value that a float must round is beyond the halves. */
#include "kernels/half/half.h"

#define CONVERT(suffix) JOIN(convert_half, N, suffix)
#define DEFINE(suffix)                                                                                                 \
	OVERLOAD WIDE(half) CONVERT(suffix)(TN x)                                                                      \
	{                                                                                                              \
		return CONVERT(suffix)(WIDEN(x));                                                                      \
	}

DEFINE()
DEFINE(_rte)
DEFINE(_rtz)
DEFINE(_rtp)
DEFINE(_rtn)
