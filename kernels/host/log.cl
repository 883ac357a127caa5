/* The natural logarithm of floats. libmvec's is off by up to 3.9 ulp where OpenCL allows 3, and libclc's looks up
 * tables, which is slow in vectors.
 *
 * With x = m * 2^e and m near 1, log(m) = 2 atanh(s) for s = (m - 1) / (m + 1), and |s| < 0.172. */
#include "kernels/builtins/generic.h"

#define MANTISSA_BITS 23
#define BITS_OF_SQRT_HALF 0x3f3504f3
/* Their sum is log(2). The first is short enough for its product with any exponent to be exact. */
#define LN2_HIGH 0x1.62ep-1f
#define LN2_LOW 0x1.0bfbe8p-15f

OVERLOAD TN log(TN x)
{
	SIGNED is_tiny = x < FLT_MIN;
	SIGNED bits = AS(SIGNED, is_tiny ? x * (1 << MANTISSA_BITS) : x);
	SIGNED exponent = AS(SIGNED, AS(UNSIGNED, bits) - BITS_OF_SQRT_HALF) >> MANTISSA_BITS;
	TN f = AS(TN, AS(UNSIGNED, bits) - (AS(UNSIGNED, exponent) << MANTISSA_BITS)) - 1;
	TN e = CAST(TN, is_tiny ? exponent - MANTISSA_BITS : exponent);
	TN s = f / (2 + f), z = s * s;
	TN series = z * (2.0f / 3 + z * (2.0f / 5 + z * (2.0f / 7 + z * (2.0f / 9))));
	/* 2s = f - sf, and so the leading term is exact. */
	TN result = e * LN2_HIGH + (f + (e * LN2_LOW - s * (f - series)));
	TN special = x == 0 ? (TN)(-INFINITY) : x < 0 ? (TN)NAN : x + x;
	return x > 0 && x < INFINITY ? result : special;
}
