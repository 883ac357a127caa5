/* The math functions and the common functions. */
#include "kernels/half/half.h"

#define QUIET_NAN_BITS 0x7e00
#define LARGEST_BELOW_ONE 0x1.ffcp-1f
/* Scaling by more than this power of two takes every half out of range, and by this one no float. */
#define WIDEST_SCALE 64

#define OF_ONE(name)                                                                                                   \
	OVERLOAD TN name(TN x)                                                                                         \
	{                                                                                                              \
		return NARROW(name(WIDEN(x)));                                                                         \
	}
#define OF_TWO(name)                                                                                                   \
	OVERLOAD TN name(TN x, TN y)                                                                                   \
	{                                                                                                              \
		return NARROW(name(WIDEN(x), WIDEN(y)));                                                               \
	}
#define OF_THREE(name)                                                                                                 \
	OVERLOAD TN name(TN x, TN y, TN z)                                                                             \
	{                                                                                                              \
		return NARROW(name(WIDEN(x), WIDEN(y), WIDEN(z)));                                                     \
	}
#define WITH_INTEGER(name)                                                                                             \
	OVERLOAD TN name(TN x, WIDE(int) n)                                                                            \
	{                                                                                                              \
		return NARROW(name(WIDEN(x), n));                                                                      \
	}

// clang-format off
OF_ONE(acos) OF_ONE(acosh) OF_ONE(acospi) OF_ONE(asin) OF_ONE(asinh) OF_ONE(asinpi) OF_ONE(atan) OF_ONE(atanh)
OF_ONE(atanpi) OF_ONE(cbrt) OF_ONE(ceil) OF_ONE(cos) OF_ONE(cosh) OF_ONE(cospi) OF_ONE(degrees) OF_ONE(erf) OF_ONE(erfc)
OF_ONE(exp) OF_ONE(exp10) OF_ONE(exp2) OF_ONE(expm1) OF_ONE(floor) OF_ONE(lgamma) OF_ONE(log) OF_ONE(log10)
OF_ONE(log1p) OF_ONE(log2) OF_ONE(logb) OF_ONE(radians) OF_ONE(rint) OF_ONE(round) OF_ONE(rsqrt) OF_ONE(sign)
OF_ONE(sin) OF_ONE(sinh) OF_ONE(sinpi) OF_ONE(tan) OF_ONE(tanh) OF_ONE(tanpi) OF_ONE(tgamma) OF_ONE(trunc)
OF_TWO(atan2) OF_TWO(atan2pi) OF_TWO(fdim) OF_TWO(fmax) OF_TWO(fmin) OF_TWO(fmod) OF_TWO(hypot) OF_TWO(max)
OF_TWO(maxmag) OF_TWO(min) OF_TWO(minmag) OF_TWO(pow) OF_TWO(powr) OF_TWO(remainder) OF_TWO(step)
OF_THREE(clamp) OF_THREE(mix) OF_THREE(smoothstep)
WITH_INTEGER(pown) WITH_INTEGER(rootn)

OVERLOAD TN fabs(TN x)
// clang-format on
{
	return __builtin_elementwise_abs(x);
}

OVERLOAD TN copysign(TN x, TN y)
{
	return __builtin_elementwise_copysign(x, y);
}

OVERLOAD TN sqrt(TN x)
{
	return __builtin_elementwise_sqrt(x);
}

OVERLOAD TN mad(TN x, TN y, TN z)
{
	return x * y + z;
}

OVERLOAD TN fma(TN x, TN y, TN z)
{
#ifdef TARGET_AMDGCN
	extern constant int __oclc_ISA_version;
	if (__oclc_ISA_version >= 8000)
		return __builtin_elementwise_fma(x, y, z);
#endif
	/* The product is exact. An inexact sum becomes its odd neighbour, so that the second rounding meets no tie. */
	FLOAT product = WIDEN(x) * WIDEN(y), addend = WIDEN(z), sum = product + addend, added = sum - product;
	FLOAT error = (product - (sum - added)) + (addend - added);
	WIDE(int) bits = AS(WIDE(int), sum), is_too_large = (bits ^ AS(WIDE(int), error)) >> 31;
	return NARROW(error < 0 || error > 0 ? AS(FLOAT, (bits + is_too_large) | 1) : sum);
}

OVERLOAD TN ldexp(TN x, WIDE(int) n)
{
	WIDE(int) exponent = clamp(n, -WIDEST_SCALE, WIDEST_SCALE) + FLT_MAX_EXP - 1;
	return NARROW(WIDEN(x) * AS(FLOAT, exponent << (FLT_MANT_DIG - 1)));
}

OVERLOAD WIDE(int) ilogb(TN x)
{
	return ilogb(WIDEN(x));
}

OVERLOAD TN nan(WIDE(ushort) code)
{
	return FROM_BITS(code | (ushort)QUIET_NAN_BITS);
}

OVERLOAD TN nextafter(TN x, TN y)
{
	WIDE(ushort) one = 1;
	TN neighbour = FROM_BITS((x < y) == (x > 0) ? BITS(x) + one : BITS(x) - one);
	return x != x || y != y ? x + y : x == y ? y : x == 0 ? copysign(FROM_BITS(one), y) : neighbour;
}

#define WITH_SECOND_HALF(space, name, result)                                                                          \
	OVERLOAD TN name(TN x, space TN *second)                                                                       \
	{                                                                                                              \
		FLOAT wide, first = name(WIDEN(x), &wide);                                                             \
		*second = NARROW(wide);                                                                                \
		return NARROW(result);                                                                                 \
	}

#define WITH_SECOND_INTEGER(name, parameters, ...)                                                                     \
	OVERLOAD TN name parameters                                                                                    \
	{                                                                                                              \
		return NARROW(name(__VA_ARGS__, (generic WIDE(int) *)second));                                         \
	}

#define DEFINE_WITH_POINTER(space, unused)                                                                             \
	WITH_SECOND_HALF(space, fract, first > LARGEST_BELOW_ONE ? LARGEST_BELOW_ONE : first)                          \
	WITH_SECOND_HALF(space, modf, first)                                                                           \
	WITH_SECOND_HALF(space, sincos, first)                                                                         \
	WITH_SECOND_INTEGER(frexp, (TN x, space WIDE(int) * second), WIDEN(x))                                         \
	WITH_SECOND_INTEGER(lgamma_r, (TN x, space WIDE(int) * second), WIDEN(x))                                      \
	WITH_SECOND_INTEGER(remquo, (TN x, TN y, space WIDE(int) * second), WIDEN(x), WIDEN(y))
FOR_EACH_SPACE(DEFINE_WITH_POINTER, )

#ifdef VECTORS
#define WITH_SCALAR(name, parameters, ...)                                                                             \
	OVERLOAD TN name parameters                                                                                    \
	{                                                                                                              \
		return name(__VA_ARGS__);                                                                              \
	}
WITH_SCALAR(clamp, (TN x, T low, T high), x, (TN)low, (TN)high)
WITH_SCALAR(fmax, (TN x, T y), x, (TN)y)
WITH_SCALAR(fmin, (TN x, T y), x, (TN)y)
WITH_SCALAR(ldexp, (TN x, int n), x, (WIDE(int))n)
WITH_SCALAR(max, (TN x, T y), x, (TN)y)
WITH_SCALAR(min, (TN x, T y), x, (TN)y)
WITH_SCALAR(mix, (TN x, TN y, T share), x, y, (TN)share)
WITH_SCALAR(smoothstep, (T low, T high, TN x), (TN)low, (TN)high, x)
WITH_SCALAR(step, (T edge, TN x), (TN)edge, x)
#endif
