/* A product of 24-bit ints may overflow, which libclc's code tells the optimiser that it cannot. */
#include "kernels/builtins/generic.h"

#define UNUSED_BITS 8
#define EXTENDED(x) AS(UNSIGNED, AS(TN, AS(UNSIGNED, x) << UNUSED_BITS) >> UNUSED_BITS)

OVERLOAD TN mad24(TN x, TN y, TN z)
{
	return AS(TN, EXTENDED(x) * EXTENDED(y) + AS(UNSIGNED, z));
}

OVERLOAD TN mul24(TN x, TN y)
{
	return mad24(x, y, (TN)0);
}
