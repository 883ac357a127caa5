/* Conversions from halves to T. */
#include "kernels/half/half.h"

#define IS_REAL_float 1
#define IS_REAL_double 1

#define CONVERT(suffix) JOIN(JOIN(convert_, T, ), N, suffix)
#define DEFINE(suffix)                                                                                                 \
	OVERLOAD TN CONVERT(suffix)(WIDE(half) x)                                                                      \
	{                                                                                                              \
		return CONVERT(suffix)(WIDEN(x));                                                                      \
	}
#define DEFINE_ROUNDINGS(prefix)                                                                                       \
	DEFINE(prefix) DEFINE(prefix##_rte) DEFINE(prefix##_rtz) DEFINE(prefix##_rtp) DEFINE(prefix##_rtn)

DEFINE_ROUNDINGS()
#if !JOIN(IS_REAL_, T, )
DEFINE_ROUNDINGS(_sat)
#endif
