/* The natural logarithm of floats. libmvec's is off by up to 3.9 ulp where OpenCL allows 3, and libclc's looks up
 * tables, which is slow in vectors.
 *
 * With x = m * 2^e and m near 1, log(m) = 2 atanh(s) for s = (m - 1) / (m + 1), and |s| < 0.172. */
#include "kernels/builtins/builtins.h"

#define MANTISSA_BITS 23
#define BITS_OF_SQRT_HALF 0x3f3504f3
/* Their sum is log(2). The first is short enough for its product with any exponent to be exact. */
#define LN2_HIGH 0x1.62ep-1f
#define LN2_LOW 0x1.0bfbe8p-15f

#define DEFINE_LOG(N)                                                                                                  \
	OVERLOAD float##N log(float##N x)                                                                              \
	{                                                                                                              \
		int##N is_tiny = x < FLT_MIN;                                                                          \
		int##N bits = as_int##N(is_tiny ? x * (1 << MANTISSA_BITS) : x);                                       \
		int##N exponent = as_int##N(as_uint##N(bits) - BITS_OF_SQRT_HALF) >> MANTISSA_BITS;                    \
		float##N f = as_float##N(as_uint##N(bits) - (as_uint##N(exponent) << MANTISSA_BITS)) - 1;              \
		float##N e = TO_FLOAT(is_tiny ? exponent - MANTISSA_BITS : exponent, N);                               \
		float##N s = f / (2 + f), z = s * s;                                                                   \
		float##N series = z * (2.0f / 3 + z * (2.0f / 5 + z * (2.0f / 7 + z * (2.0f / 9))));                   \
		/* 2s = f - sf, and so the leading term is exact. */                                                   \
		float##N result = e * LN2_HIGH + (f + (e * LN2_LOW - s * (f - series)));                               \
		float##N special = x == 0 ? (float##N)(-INFINITY) : x < 0 ? (float##N)NAN : x + x;                     \
		return x > 0 && x < INFINITY ? result : special;                                                       \
	}

#define TO_FLOAT(value, N) ((float)(value))
DEFINE_LOG()

#undef TO_FLOAT
#define TO_FLOAT(value, N) __builtin_convertvector(value, float##N)
DEFINE_LOG(2)
DEFINE_LOG(3)
DEFINE_LOG(4)
DEFINE_LOG(8)
DEFINE_LOG(16)
