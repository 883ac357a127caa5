/* Functions of floats for which libclc flushes denormals. As doubles, they are normal. */
#include "kernels/builtins/generic.h"

#define DOUBLE WIDE(double)
#define WIDEN(value) CAST(DOUBLE, value)

OVERLOAD DOUBLE ORIGINAL(fmod)(DOUBLE x, DOUBLE y);
OVERLOAD DOUBLE ORIGINAL(remainder)(DOUBLE x, DOUBLE y);
OVERLOAD DOUBLE ORIGINAL(remquo)(DOUBLE x, DOUBLE y, WIDE(int) * quotient);

/* Below it, a quotient of floats is too far from any other whole number or half to be rounded to that as a double, and
 * the product of its whole part with a float is exact. */
#define SMALL_QUOTIENT 0x1p26

#define DEFINE_REST(name, to_whole)                                                                                    \
	OVERLOAD TN name(TN x, TN y)                                                                                   \
	{                                                                                                              \
		DOUBLE quotient = WIDEN(x) / WIDEN(y);                                                                 \
		if (ANY(!(fabs(quotient) < SMALL_QUOTIENT && fabs(WIDEN(y)) < INFINITY)))                              \
			return CAST(TN, ORIGINAL(name)(WIDEN(x), WIDEN(y)));                                           \
		TN rest = CAST(TN, WIDEN(x) - to_whole(quotient) * WIDEN(y));                                          \
		return rest == 0 ? copysign(rest, x) : rest;                                                           \
	}
DEFINE_REST(fmod, trunc)
DEFINE_REST(remainder, rint)

#define DEFINE_REMQUO(space, unused)                                                                                   \
	OVERLOAD TN remquo(TN x, TN y, space WIDE(int) * quotient)                                                     \
	{                                                                                                              \
		return CAST(TN, ORIGINAL(remquo)(WIDEN(x), WIDEN(y), quotient));                                       \
	}
FOR_EACH_SPACE(DEFINE_REMQUO, )

OVERLOAD TN rootn(TN x, WIDE(int) n)
{
	TN root = CAST(TN, pow(WIDEN(fabs(x)), 1 / WIDEN(n)));
	return (n & 1) != 0 ? copysign(root, x) : n == 0 || x < 0 ? NAN : root;
}
