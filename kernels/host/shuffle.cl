/* libclc picks each element with a switch, at which the lanes of vector code part. */
#include "kernels/builtins/generic.h"

#ifdef VECTORS
#if N != 3
#define PICKS(width) JOIN(u, JOIN(SIGNED_, T, ), width)
#define DEFINE_SHUFFLES(width)                                                                                         \
	OVERLOAD JOIN(T, width, ) shuffle(TN x, PICKS(width) picks)                                                    \
	{                                                                                                              \
		JOIN(T, width, ) picked = 0;                                                                           \
		_Pragma("unroll") for (int i = 0; i < width; i++) picked[i] = x[picks[i] & (N - 1)];                   \
		return picked;                                                                                         \
	}                                                                                                              \
	OVERLOAD JOIN(T, width, ) shuffle2(TN x, TN y, PICKS(width) picks)                                             \
	{                                                                                                              \
		return (picks & (PICKS(width))N) != (PICKS(width))0 ? shuffle(y, picks) : shuffle(x, picks);           \
	}
DEFINE_SHUFFLES(2)
DEFINE_SHUFFLES(4)
DEFINE_SHUFFLES(8)
DEFINE_SHUFFLES(16)
#endif
#endif
