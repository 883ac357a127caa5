/* Conversions from T, a real type, to halves. */
#include "kernels/builtins/directed_rounding.h"
#include "kernels/half/half.h"

#define DEFINE_NEAREST(suffix)                                                                                         \
	OVERLOAD WIDE(half) JOIN(convert_half, N, suffix)(TN x)                                                        \
	{                                                                                                              \
		return CAST(WIDE(half), x);                                                                            \
	}
DEFINE_NEAREST()
DEFINE_NEAREST(_rte)
DEFINE_ROUNDING_TO_HALF(OVERLOAD, JOIN(convert_half, N, _rtz), _rtz)
DEFINE_ROUNDING_TO_HALF(OVERLOAD, JOIN(convert_half, N, _rtp), _rtp)
DEFINE_ROUNDING_TO_HALF(OVERLOAD, JOIN(convert_half, N, _rtn), _rtn)
