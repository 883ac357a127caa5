/* The functions that only move halves. Those of ushort cannot serve for memory, which the program reads as halves. */
#include "kernels/half/half.h"

OVERLOAD void prefetch(const global TN *first, size_t count)
{
	prefetch((const global WIDE(ushort) *)first, count);
}

#ifdef VECTORS
#undef LOAD
#undef STORE
#if N == 3
#define LOAD(space, from) ((TN)((from)[0], (from)[1], (from)[2]))
#define STORE(space, to, x) ((to)[0] = (x).s0, (to)[1] = (x).s1, (to)[2] = (x).s2)
#else
typedef TN __attribute__((aligned(sizeof(T)))) WIDE(unaligned_half);
#define LOAD(space, from) (*(const space WIDE(unaligned_half) *)(from))
#define STORE(space, to, x) (*(space WIDE(unaligned_half) *)(to) = (x))
#endif

#define DEFINE_LOAD(space, unused)                                                                                     \
	OVERLOAD TN WIDE(vload)(size_t offset, const space T *from)                                                    \
	{                                                                                                              \
		return LOAD(space, from + N * offset);                                                                 \
	}
FOR_EACH_SPACE(DEFINE_LOAD, )
DEFINE_LOAD(constant, )

#define DEFINE_STORE(space, unused)                                                                                    \
	OVERLOAD void WIDE(vstore)(TN x, size_t offset, space T *to)                                                   \
	{                                                                                                              \
		STORE(space, to + N * offset, x);                                                                      \
	}
FOR_EACH_SPACE(DEFINE_STORE, )

#if N != 3
#define DEFINE_SHUFFLES(width)                                                                                         \
	OVERLOAD half##width shuffle(TN x, ushort##width picks)                                                        \
	{                                                                                                              \
		return as_half##width(shuffle(BITS(x), picks));                                                        \
	}                                                                                                              \
	OVERLOAD half##width shuffle2(TN x, TN y, ushort##width picks)                                                 \
	{                                                                                                              \
		return as_half##width(shuffle2(BITS(x), BITS(y), picks));                                              \
	}
DEFINE_SHUFFLES(2)
DEFINE_SHUFFLES(4)
DEFINE_SHUFFLES(8)
DEFINE_SHUFFLES(16)
#endif
#endif
