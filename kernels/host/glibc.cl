/* Functions of doubles that need glibc. libclc's tgamma() loses hundreds of ulp. Its remainders are many times faster
 * than glibc's, but fail where the quotient is huge. */
#include "kernels/builtins/generic.h"

#ifdef VECTORS
#define FOR_EACH_ELEMENT _Pragma("unroll") for (int i = 0; i < N; i++)
#define ELEMENT(vector) vector[i]
#else
#define FOR_EACH_ELEMENT
#define ELEMENT(scalar) scalar
#endif

#define QUOTIENT_MODULUS 128 /* remquo() gives seven bits */
#define LARGE 0x1p500

/* The compiler takes the prefix off once no name of the program is in the way. */
__attribute__((const)) double glibc_tgamma(double x) __asm("__tandem_libm.tgamma");
__attribute__((const)) double glibc_fmod(double x, double y) __asm("__tandem_libm.fmod");

OVERLOAD TN tgamma(TN x)
{
	FOR_EACH_ELEMENT ELEMENT(x) = glibc_tgamma(ELEMENT(x));
	return x;
}

/* Makes a huge quotient small, and keeps its low bits and the remainder. */
static OVERLOAD TN reduce(TN x, TN y)
{
	FOR_EACH_ELEMENT
	{
		if (fabs(ELEMENT(x)) > LARGE * fabs(ELEMENT(y)))
			ELEMENT(x) = glibc_fmod(ELEMENT(x), QUOTIENT_MODULUS * ELEMENT(y));
	}
	return x;
}

OVERLOAD TN ORIGINAL(fmod)(TN x, TN y);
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
