/* libclc's remainders of doubles fail where the quotient is near 2^2048 or above. glibc's take ten times as long. */
#include "kernels/builtins/generic.h"

#define LARGE 0x1p1000
OVERLOAD TN ORIGINAL(fmod)(TN x, TN y);

/* Halves the exponent of a huge quotient. Its low bits and the remainder stay. */
static OVERLOAD TN reduce(TN x, TN y)
{
	TN multiple = LARGE * y;
	return ANY(fabs(x) > fabs(multiple)) ? ORIGINAL(fmod)(x, multiple) : x;
}

OVERLOAD TN fmod(TN x, TN y)
{
	return ORIGINAL(fmod)(reduce(x, y), y);
}

OVERLOAD TN ORIGINAL(remainder)(TN x, TN y);
OVERLOAD TN remainder(TN x, TN y)
{
	return ORIGINAL(remainder)(reduce(x, y), y);
}

OVERLOAD TN ORIGINAL(remquo)(TN x, TN y, WIDE(int) * quotient);
#define DEFINE_REMQUO(space, unused)                                                                                   \
	OVERLOAD TN remquo(TN x, TN y, space WIDE(int) * quotient)                                                     \
	{                                                                                                              \
		return ORIGINAL(remquo)(reduce(x, y), y, quotient);                                                    \
	}
FOR_EACH_SPACE(DEFINE_REMQUO, )
