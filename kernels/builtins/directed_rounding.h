/* Rounding in a chosen direction: round to nearest, and take that result's neighbour if it lies on the wrong side of
 * the exact value. */
#pragma once

#include "kernels/builtins/generic.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#ifdef VECTORS
#define COUNT(comparison) (-(comparison))
#else
#define COUNT(comparison) (comparison)
#endif

/* What to add to the nearest value's bits, which hold a sign and a magnitude. */
#define STEP_rtz(is_negative, is_above, is_below) (-COUNT((is_negative) ? (is_below) : (is_above)))
#define STEP_rtp(is_negative, is_above, is_below) ((is_negative) ? -COUNT(is_below) : COUNT(is_below))
#define STEP_rtn(is_negative, is_above, is_below) ((is_negative) ? COUNT(is_above) : -COUNT(is_above))

#define DEFINE_ROUNDING_TO_HALF(specifiers, name, suffix)                                                              \
	specifiers WIDE(half) name(TN x)                                                                               \
	{                                                                                                              \
		WIDE(half) nearest = CAST(WIDE(half), x);                                                              \
		TN back = CAST(TN, nearest);                                                                           \
		SIGNED step = STEP##suffix(x < 0, x < back, back < x);                                                 \
		return AS(WIDE(half), (WIDE(short))(AS(WIDE(short), nearest) + CAST(WIDE(short), step)));              \
	}
