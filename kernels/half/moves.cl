/* The functions that only move halves, and so are those of ushort. */
#include "kernels/half/half.h"

OVERLOAD void prefetch(const global TN *first, size_t count)
{
	prefetch((const global WIDE(ushort) *)first, count);
}

#ifdef VECTORS
#define DEFINE_LOAD(space, unused)                                                                                     \
	OVERLOAD TN WIDE(vload)(size_t offset, const space T *from)                                                    \
	{                                                                                                              \
		return FROM_BITS(WIDE(vload)(offset, (const space ushort *)from));                                     \
	}
FOR_EACH_SPACE(DEFINE_LOAD, )
DEFINE_LOAD(constant, )

#define DEFINE_STORE(space, unused)                                                                                    \
	OVERLOAD void WIDE(vstore)(TN x, size_t offset, space T *to)                                                   \
	{                                                                                                              \
		WIDE(vstore)(BITS(x), offset, (space ushort *)to);                                                     \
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
