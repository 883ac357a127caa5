/* Functions of int and long. libclc's overflow a signed type, which the optimiser assumes never to happen. */
#include "kernels/builtins/generic.h"

#define SIGN_BIT ((T)(sizeof(T) * CHAR_BIT - 1))

OVERLOAD UNSIGNED abs(TN x)
{
	return x < 0 ? -AS(UNSIGNED, x) : AS(UNSIGNED, x);
}

OVERLOAD TN add_sat(TN x, TN y)
{
	return __builtin_elementwise_add_sat(x, y);
}

OVERLOAD TN sub_sat(TN x, TN y)
{
	return __builtin_elementwise_sub_sat(x, y);
}

/* In two words, the result fits if the high one is only the low one's sign. */
OVERLOAD TN mad_sat(TN x, TN y, TN z)
{
	UNSIGNED product = AS(UNSIGNED, x) * AS(UNSIGNED, y), sum = product + AS(UNSIGNED, z);
	TN low = AS(TN, sum), high = mul_hi(x, y) + (z >> SIGN_BIT) + (sum < product ? (TN)1 : (TN)0);
	TN largest = AS(TN, ~(UNSIGNED)0 >> 1);
	return high == low >> SIGN_BIT ? low : high < 0 ? ~largest : largest;
}
