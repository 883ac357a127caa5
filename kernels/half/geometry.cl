/* The geometric functions. No sum of squares of halves overflows a float. */
#include "kernels/half/half.h"

#if N + 0 <= 4
OVERLOAD T dot(TN x, TN y)
{
	return (T)dot(WIDEN(x), WIDEN(y));
}

OVERLOAD T length(TN x)
{
	return (T)length(WIDEN(x));
}

OVERLOAD T distance(TN x, TN y)
{
	return (T)distance(WIDEN(x), WIDEN(y));
}

OVERLOAD TN normalize(TN x)
{
	return NARROW(normalize(WIDEN(x)));
}
#endif

#if N + 0 == 3 || N + 0 == 4
OVERLOAD TN cross(TN x, TN y)
{
	return NARROW(cross(WIDEN(x), WIDEN(y)));
}
#endif
