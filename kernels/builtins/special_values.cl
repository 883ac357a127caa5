/* Math functions of T whose results, in one distribution's library or both, are right except at some special values:
 * mostly, a zero has the wrong sign. */
#include "kernels/builtins/generic.h"

#define ZERO_LIKE(x) __builtin_elementwise_copysign((TN)0, x)
#define IS_INFINITE(x) (__builtin_elementwise_abs(x) == (T)INFINITY)

/* `value` is in terms of x and of the `original` result. */
#define CORRECT(name, value)                                                                                           \
	OVERLOAD TN ORIGINAL(name)(TN x);                                                                              \
	OVERLOAD TN name(TN x)                                                                                         \
	{                                                                                                              \
		TN original = ORIGINAL(name)(x);                                                                       \
		return value;                                                                                          \
	}

CORRECT(asinpi, x == 0 ? x : original)
CORRECT(atanpi, x == 0 ? x : original)
CORRECT(expm1, x == 0 ? x : original)
CORRECT(log1p, x == 0 ? x : original)
CORRECT(cospi, original == 0 ? 0 : original)
CORRECT(sinpi, original == 0 ? ZERO_LIKE(x) : original)
CORRECT(tanpi, original == 0 ? ZERO_LIKE(x - 2 * __builtin_elementwise_trunc(x / 2) == 0 ? x : -x) : original)
CORRECT(lgamma, IS_INFINITE(x) ? (T)INFINITY : original)
CORRECT(sign, x != x ? 0 : original)
#ifndef VECTORS
CORRECT(normalize, x != x ? x : original)
#endif

#ifdef TARGET_HOST /* where two calls of libmvec's are quicker than libclc's one */
#define SINE_AND_COSINE(x, cosine) (*(cosine) = cos(x), sin(x))
#else
#define SINE_AND_COSINE ORIGINAL(sincos)
#endif

#define DEFINE_WITH_POINTER(space, unused)                                                                             \
	OVERLOAD TN fract(TN x, space TN *whole)                                                                       \
	{                                                                                                              \
		TN floored, original = ORIGINAL(fract)(x, &floored);                                                   \
		*whole = floored;                                                                                      \
		return x == 0 || IS_INFINITE(x) ? ZERO_LIKE(x) : original;                                             \
	}                                                                                                              \
	OVERLOAD TN sincos(TN x, space TN *cosine)                                                                     \
	{                                                                                                              \
		TN second, original = SINE_AND_COSINE(x, &second);                                                     \
		*cosine = second;                                                                                      \
		return x == 0 ? x : original;                                                                          \
	}                                                                                                              \
	OVERLOAD TN lgamma_r(TN x, space WIDE(int) * sign)                                                             \
	{                                                                                                              \
		WIDE(int) second;                                                                                      \
		TN original = ORIGINAL(lgamma_r)(x, &second);                                                          \
		*sign = CAST(WIDE(int), x <= 0 && x == __builtin_elementwise_floor(x)) ? 0 : second;                   \
		return IS_INFINITE(x) ? (T)INFINITY : original;                                                        \
	}

OVERLOAD TN ORIGINAL(fract)(TN x, private TN *whole);
OVERLOAD TN ORIGINAL(sincos)(TN x, private TN *cosine);
OVERLOAD TN ORIGINAL(lgamma_r)(TN x, private WIDE(int) * sign);
FOR_EACH_SPACE(DEFINE_WITH_POINTER, )

/* It compares bits, since a device may take a denormal for zero. */
OVERLOAD TN ORIGINAL(nextafter)(TN x, TN y);
OVERLOAD TN nextafter(TN x, TN y)
{
	TN original = ORIGINAL(nextafter)(x, y);
	return AS(UNSIGNED, original) << 1 == 0 && AS(UNSIGNED, x) << 1 != 0 ? ZERO_LIKE(x) : original;
}
