/* Saturating conversions from T, a real type. Both distributions' libraries get NaN wrong, which must give 0. */
#include "kernels/builtins/generic.h"

/* `beyond` is the power of two above the largest integer, which T may be too short to hold. */
#define DEFINE_SATURATION(to, lowest, highest, beyond)                                                                 \
	OVERLOAD WIDE(to) JOIN(convert_##to, N, _sat)(TN x)                                                            \
	{                                                                                                              \
		const T top = beyond * (1 - REAL(EPSILON) / 2), bottom = lowest;                                       \
		TN within = lowest ? (x != x ? 0 : x) : x;                                                             \
		within = within > bottom ? within : bottom;                                                            \
		within = within < top ? within : top;                                                                  \
		WIDE(to) result = CAST(WIDE(to), within);                                                              \
		if ((to)top == highest)                                                                                \
			return result;                                                                                 \
		return CAST(WIDE(to), x > top) ? (WIDE(to))highest : result;                                           \
	}                                                                                                              \
	DEFINE_ROUNDING(to, _rtz, )                                                                                    \
	DEFINE_ROUNDING(to, _rte, __builtin_elementwise_rint)                                                          \
	DEFINE_ROUNDING(to, _rtp, __builtin_elementwise_ceil)                                                          \
	DEFINE_ROUNDING(to, _rtn, __builtin_elementwise_floor)

#define DEFINE_ROUNDING(to, suffix, round)                                                                             \
	OVERLOAD WIDE(to) JOIN(convert_##to, N, _sat##suffix)(TN x)                                                    \
	{                                                                                                              \
		return JOIN(convert_##to, N, _sat)(round(x));                                                          \
	}

DEFINE_SATURATION(char, CHAR_MIN, CHAR_MAX, 0x1p7f)
DEFINE_SATURATION(uchar, 0, UCHAR_MAX, 0x1p8f)
DEFINE_SATURATION(short, SHRT_MIN, SHRT_MAX, 0x1p15f)
DEFINE_SATURATION(ushort, 0, USHRT_MAX, 0x1p16f)
DEFINE_SATURATION(int, INT_MIN, INT_MAX, 0x1p31f)
DEFINE_SATURATION(uint, 0, UINT_MAX, 0x1p32f)
DEFINE_SATURATION(long, LONG_MIN, LONG_MAX, 0x1p63f)
DEFINE_SATURATION(ulong, 0, ULONG_MAX, 0x1p64f)
