/* Powers of T. libclc's ldexp() mishandles denormals, infinities and NaN, and its powr() huge exponents. */
#include "kernels/builtins/generic.h"

/* Only for exponents of normal numbers. */
static OVERLOAD TN power_of_two(SIGNED exponent)
{
	return AS(TN, (exponent + REAL(MAX_EXP) - 1) << (REAL(MANT_DIG) - 1));
}

/* Three factors span the whole range. A step down leaves enough to go that, if it rounds, the result is zero anyway. */
OVERLOAD TN ldexp(TN x, WIDE(int) n)
{
	const SIGNED highest = REAL(MAX_EXP) - 1, lowest = REAL(MIN_EXP) - 1, none = 0;
	SIGNED left = CAST(SIGNED, n);
#pragma unroll
	for (int i = 0; i < 2; i++) {
		SIGNED step = left > highest ? highest : left < lowest ? lowest + REAL(MANT_DIG) : none;
		x *= power_of_two(step);
		left -= step;
	}
	return x * power_of_two(__builtin_elementwise_min(__builtin_elementwise_max(left, lowest), highest));
}

#ifdef VECTORS
OVERLOAD TN ldexp(TN x, int n)
{
	return ldexp(x, (WIDE(int))n);
}
#endif

OVERLOAD TN powr(TN x, TN y)
{
	const T infinity = INFINITY;
	SIGNED is_open = (y == 0 && (x == 0 || x == infinity)) || (x == 1 && fabs(y) == infinity);
	TN power = pow(fabs(x), y);
	return is_open || !(x >= 0) || y != y ? (T)NAN : power;
}

/* A float cannot hold every exponent. The library's pow() is slow for negative bases, and libclc's pown() for all. */
OVERLOAD TN pown(TN x, WIDE(int) n)
{
	TN power = CAST(TN, pow(CAST(WIDE(double), fabs(x)), CAST(WIDE(double), n)));
	return CAST(SIGNED, n & 1) != 0 ? copysign(power, x) : power;
}
