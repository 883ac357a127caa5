/* Functions of floats for which libclc flushes denormals. As doubles, they are normal. */
#include "kernels/builtins/generic.h"

#define DOUBLE WIDE(double)
#define WIDEN(value) CAST(DOUBLE, value)

OVERLOAD DOUBLE ORIGINAL(fmod)(DOUBLE x, DOUBLE y);
OVERLOAD DOUBLE ORIGINAL(remainder)(DOUBLE x, DOUBLE y);
OVERLOAD DOUBLE ORIGINAL(remquo)(DOUBLE x, DOUBLE y, WIDE(int) * quotient);

OVERLOAD TN fmod(TN x, TN y)
{
	return CAST(TN, ORIGINAL(fmod)(WIDEN(x), WIDEN(y)));
}

OVERLOAD TN remainder(TN x, TN y)
{
	return CAST(TN, ORIGINAL(remainder)(WIDEN(x), WIDEN(y)));
}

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
