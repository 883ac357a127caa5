/* Exponentials and hypot() of floats, which are common in inner loops. A call of libmvec's would cost such a loop all
 * its registers, and takes a slow path for a lane that is zero or underflows. */
#include "kernels/builtins/generic.h"

#define MANTISSA_BITS 23
/* Adding it rounds to a whole number, which then stands in the low bits. */
#define ROUNDER 0x1.8p23f
/* Their sum is log(2). The first is short enough for its product with any exponent to be exact. */
#define LN2_HIGH 0x1.62ep-1f
#define LN2_LOW 0x1.0bfbe8p-15f

/* Beyond these the result is 0 or infinite. A NaN stays. */
static OVERLOAD TN limited(TN x, float lowest, float highest)
{
	x = x < lowest ? (TN)lowest : x;
	return x > highest ? (TN)highest : x;
}

/* e^r * 2^n, for |r| <= log(2) / 2 and rounded = n + ROUNDER. Two factors reach the denormals and infinity.
 *
 * The series is Taylor's, with its seventh power spread over the third and fifth by Chebyshev's polynomial. It is
 * summed in pairs, since each step waits for the one before. */
static OVERLOAD TN scaled_exponential(TN r, TN rounded)
{
	const float third = 1.0f / 6 - 2.505e-6f, fifth = 1.0f / 120 + 4.171e-5f;
	TN square = r * r, upper = (1.0f / 24 + r * fifth) + square * (1.0f / 720);
	TN above_one = r + square * ((1.0f / 2 + r * third) + square * upper);
	UNSIGNED biased = AS(UNSIGNED, rounded) + 2 * (FLT_MAX_EXP - 1), first = biased >> 1;
	TN factor = AS(TN, first << MANTISSA_BITS);
	return (above_one * factor + factor) * AS(TN, (biased - first) << MANTISSA_BITS);
}

OVERLOAD TN exp(TN x)
{
	x = limited(x, -105, 89);
	TN rounded = x * M_LOG2E_F + ROUNDER, n = rounded - ROUNDER;
	return scaled_exponential(x - n * LN2_HIGH - n * LN2_LOW, rounded);
}

OVERLOAD TN exp2(TN x)
{
	x = limited(x, -152, 129);
	TN rounded = x + ROUNDER;
	return scaled_exponential((x - (rounded - ROUNDER)) * M_LN2_F, rounded);
}

#define ALSO_AS(prefix, name)                                                                                          \
	OVERLOAD TN prefix##name(TN x)                                                                                 \
	{                                                                                                              \
		return name(x);                                                                                        \
	}
ALSO_AS(native_, exp)
ALSO_AS(native_, exp2)
ALSO_AS(half_, exp)
ALSO_AS(half_, exp2)

OVERLOAD TN half_powr(TN x, TN y)
{
	return powr(x, y);
}

/* The squares of floats neither overflow nor vanish as doubles. */
OVERLOAD TN hypot(TN x, TN y)
{
	WIDE(double) a = CAST(WIDE(double), x), b = CAST(WIDE(double), y);
	TN length = CAST(TN, __builtin_elementwise_sqrt(a * a + b * b));
	return __builtin_elementwise_abs(x) == INFINITY || __builtin_elementwise_abs(y) == INFINITY ? (TN)INFINITY
	                                                                                            : length;
}
