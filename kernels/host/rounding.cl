/* Rounding in a chosen direction, from T to half and from integers to T. libclc's is wrong for the smallest halves,
 * and in version 19 for the largest integers. */
#include "kernels/builtins/directed_rounding.h"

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
	DEFINE_ROUNDING_TO_HALF(static OVERLOAD, to_half##suffix, suffix)                                              \
	FOR_EACH_SPACE(DEFINE_STORE, suffix)                                                                           \
	DEFINE_FROM_INTEGER(int, 0x1p31f, suffix)                                                                      \
	DEFINE_FROM_INTEGER(uint, 0x1p32f, suffix)                                                                     \
	DEFINE_FROM_INTEGER(long, 0x1p63f, suffix)                                                                     \
	DEFINE_FROM_INTEGER(ulong, 0x1p64f, suffix)

DEFINE_DIRECTION(_rtz)
DEFINE_DIRECTION(_rtp)
DEFINE_DIRECTION(_rtn)
