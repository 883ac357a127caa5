/* The relational functions. */
#include "kernels/half/half.h"

#ifdef VECTORS
#define TRUTH WIDE(short)
#else
#define TRUTH int
#endif

#define RELATION(name, value)                                                                                          \
	OVERLOAD TRUTH name(TN x, TN y)                                                                                \
	{                                                                                                              \
		return value;                                                                                          \
	}
#define CLASS(name, value)                                                                                             \
	OVERLOAD TRUTH name(TN x)                                                                                      \
	{                                                                                                              \
		return value;                                                                                          \
	}

RELATION(isequal, x == y)
RELATION(isnotequal, x != y)
RELATION(isgreater, x > y)
RELATION(isgreaterequal, x >= y)
RELATION(isless, x < y)
RELATION(islessequal, x <= y)
RELATION(islessgreater, x<y || x> y)
RELATION(isordered, x == x && y == y)
RELATION(isunordered, x != x || y != y)
CLASS(isfinite, fabs(x) <= HALF_MAX)
CLASS(isinf, fabs(x) > HALF_MAX)
CLASS(isnan, x != x)
CLASS(isnormal, fabs(x) >= HALF_MIN && isfinite(x))
CLASS(signbit, AS(WIDE(short), x) < (short)0)

OVERLOAD TN bitselect(TN x, TN y, TN mask)
{
	return FROM_BITS(bitselect(BITS(x), BITS(y), BITS(mask)));
}

OVERLOAD TN select(TN x, TN y, WIDE(short) takes_y)
{
	return takes_y ? y : x;
}

OVERLOAD TN select(TN x, TN y, WIDE(ushort) takes_y)
{
	return takes_y ? y : x;
}
