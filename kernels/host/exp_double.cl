/* The exponential of doubles, in the manner of exp.cl. libmvec's is too rough for OpenCL, and libclc's looks up a
 * table, which is slow in vectors. */
#include "kernels/builtins/generic.h"

/* Adding it rounds to a whole number, which then stands in the low bits. */
#define DOUBLE_ROUNDER 0x1.8p52
/* Their sum is log(2). The first is short enough for its product with any exponent to be exact. */
#define DOUBLE_LN2_HIGH 0x1.62e42feep-1
#define DOUBLE_LN2_LOW 0x1.a39ef35793c76p-33

OVERLOAD TN exp(TN x)
{
	x = x < -746 ? (TN)-746 : x;
	x = x > 710 ? (TN)710 : x;
	TN rounded = x * M_LOG2E + DOUBLE_ROUNDER, n = rounded - DOUBLE_ROUNDER;
	TN r = x - n * DOUBLE_LN2_HIGH - n * DOUBLE_LN2_LOW, square = r * r, fourth = square * square;

	/* Taylor's series to the thirteenth power, for |r| <= log(2) / 2. */
	TN low = (1.0 / 2 + r * (1.0 / 6)) + square * (1.0 / 24 + r * (1.0 / 120));
	TN middle = (1.0 / 720 + r * (1.0 / 5040)) + square * (1.0 / 40320 + r * (1.0 / 362880));
	TN high = (1.0 / 3628800 + r * (1.0 / 39916800)) + square * (1.0 / 479001600 + r * (1.0 / 6227020800));
	TN above_one = r + square * (low + fourth * (middle + fourth * high));

	/* Two factors reach the denormals and infinity. */
	UNSIGNED biased = AS(UNSIGNED, rounded) + 2 * (DBL_MAX_EXP - 1), first = biased >> 1;
	TN factor = AS(TN, first << (DBL_MANT_DIG - 1));
	return (above_one * factor + factor) * AS(TN, (biased - first) << (DBL_MANT_DIG - 1));
}
