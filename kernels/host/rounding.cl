/* Rounding in a chosen direction, from T to half and from integers to T. libclc's is wrong for the smallest halves,
 * and in version 19 for the largest integers.
 *
 * Each rounds to nearest, and takes that result's neighbour if it lies on the wrong side of the exact value. */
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

#ifdef VECTORS
#define DEFINE_STORE(space, suffix)                                                                                    \
	OVERLOAD void JOIN(vstore_half, N, suffix)(TN x, size_t offset, space half *to)                                \
	{                                                                                                              \
		WIDE(half) rounded = to_half##suffix(x);                                                               \
		_Pragma("unroll") for (int i = 0; i < N; i++) to[offset * N + i] = rounded[i];                         \
	}                                                                                                              \
	OVERLOAD void JOIN(vstorea_half, N, suffix)(TN x, size_t offset, space half *to)                               \
	{                                                                                                              \
		JOIN(vstore_half, N, suffix)(x, 0, to + offset * vec_step(x));                                         \
	}
#else
#define DEFINE_STORE(space, suffix)                                                                                    \
	OVERLOAD void vstore_half##suffix(T x, size_t offset, space half *to)                                          \
	{                                                                                                              \
		to[offset] = to_half##suffix(x);                                                                       \
	}
#endif

#define DEFINE_TO_HALF(suffix)                                                                                         \
	static OVERLOAD WIDE(half) to_half##suffix(TN x)                                                               \
	{                                                                                                              \
		WIDE(half) nearest = CAST(WIDE(half), x);                                                              \
		TN back = CAST(TN, nearest);                                                                           \
		SIGNED step = STEP##suffix(x < 0, x < back, back < x);                                                 \
		return AS(WIDE(half), (WIDE(short))(AS(WIDE(short), nearest) + CAST(WIDE(short), step)));              \
	}                                                                                                              \
	FOR_EACH_SPACE(DEFINE_STORE, suffix)

/* The nearest value may be `beyond`, the power of two above the largest integer. */
#define DEFINE_FROM_INTEGER(from, beyond, suffix)                                                                      \
	OVERLOAD TN JOIN(JOIN(convert_, T, ), N, suffix)(WIDE(from) x)                                                 \
	{                                                                                                              \
		TN nearest = CAST(TN, x);                                                                              \
		SIGNED fits = nearest < beyond;                                                                        \
		WIDE(from) back = CAST(WIDE(from), fits ? nearest : 0);                                                \
		SIGNED step =                                                                                          \
		        STEP##suffix(nearest < 0, !fits || CAST(SIGNED, back > x), fits && CAST(SIGNED, back < x));    \
		return AS(TN, AS(SIGNED, nearest) + step);                                                             \
	}

#define DEFINE_DIRECTION(suffix)                                                                                       \
	DEFINE_TO_HALF(suffix)                                                                                         \
	DEFINE_FROM_INTEGER(int, 0x1p31f, suffix)                                                                      \
	DEFINE_FROM_INTEGER(uint, 0x1p32f, suffix)                                                                     \
	DEFINE_FROM_INTEGER(long, 0x1p63f, suffix)                                                                     \
	DEFINE_FROM_INTEGER(ulong, 0x1p64f, suffix)

DEFINE_DIRECTION(_rtz)
DEFINE_DIRECTION(_rtp)
DEFINE_DIRECTION(_rtn)
