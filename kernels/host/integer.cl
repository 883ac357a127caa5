/* The integer functions that libclc 19 lacks. */
#include "kernels/builtins/generic.h"

OVERLOAD TN ctz(TN x)
{
	UNSIGNED bits = AS(UNSIGNED, x);
	return AS(TN, popcount((UNSIGNED)(~bits & (bits - (UNSIGNED)1))));
}

OVERLOAD TN mad_hi(TN x, TN y, TN z)
{
	return AS(TN, (UNSIGNED)(AS(UNSIGNED, mul_hi(x, y)) + AS(UNSIGNED, z)));
}
