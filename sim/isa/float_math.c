#include "sim/isa/float_math.h"

#include "sim/isa/integer_math.h"
#include "util/macros.h"

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_QUIET 0x0200
#define HALF_MAX 65504.0
#define HALF_DENORMAL_STEP 0x1p-24

enum float_class {
	CLASS_SIGNALLING_NAN,
	CLASS_QUIET_NAN,
	CLASS_NEGATIVE_INFINITY,
	CLASS_NEGATIVE_NORMAL,
	CLASS_NEGATIVE_DENORMAL,
	CLASS_NEGATIVE_ZERO,
	CLASS_POSITIVE_ZERO,
	CLASS_POSITIVE_DENORMAL,
	CLASS_POSITIVE_NORMAL,
	CLASS_POSITIVE_INFINITY,
};

/* The 1201 bits that the hardware holds, from just after the point. */
static const uint64_t two_over_pi[] = { 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
	                                0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
	                                0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
	                                0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
	                                0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000 };

static int bias_of(struct float_format format)
{
	return (1 << (format.exponent_bits - 1)) - 1;
}

static double power_of_two(int exponent)
{
	return as_double((uint64_t)(exponent + bias_of(DOUBLE_FORMAT)) << DOUBLE_FORMAT.fraction_bits);
}

/* The exponent field that `value` has in `format`. */
static int biased_exponent(double value, struct float_format format)
{
	int in_double = (int)bit_field(double_bits(value), DOUBLE_FORMAT.fraction_bits, DOUBLE_FORMAT.exponent_bits);
	int exponent = in_double - bias_of(DOUBLE_FORMAT) + bias_of(format);
	return (int)clamped(exponent, 0, (int64_t)low_bits(format.exponent_bits));
}

float as_half(uint16_t bits)
{
	uint32_t magnitude = bits & ~HALF_SIGN;
	uint32_t sign = (uint32_t)(bits & HALF_SIGN) << 16;
	uint32_t widened = magnitude << (SINGLE_FORMAT.fraction_bits - HALF_FORMAT.fraction_bits);
	if (magnitude >= HALF_INFINITY)
		return as_float(sign | float_bits(INFINITY) | widened);
	if (!(magnitude & HALF_INFINITY))
		return as_float(sign | float_bits((float)magnitude * (float)HALF_DENORMAL_STEP));
	uint32_t rebias = (uint32_t)(bias_of(SINGLE_FORMAT) - bias_of(HALF_FORMAT)) << SINGLE_FORMAT.fraction_bits;
	return as_float(sign | (widened + rebias));
}

uint16_t half_bits(double value)
{
	unsigned dropped_bits = DOUBLE_FORMAT.fraction_bits - HALF_FORMAT.fraction_bits;
	uint16_t sign = signbit(value) ? HALF_SIGN : 0;
	if (isnan(value))
		return sign | HALF_INFINITY | HALF_QUIET |
		       bit_field(double_bits(value), dropped_bits, HALF_FORMAT.fraction_bits);
	if (isinf(value))
		return sign | HALF_INFINITY;

	/* Just below 2^16, so that the rounding mode chooses between the largest half and infinity. */
	const double overflowing = HALF_MAX + 31;
	value = saturated(value, -overflowing, overflowing);
	/* Next to a number this large, the host's own addition rounds at the last place of the half. */
	int exponent = MAX(biased_exponent(value, HALF_FORMAT), 1);
	int last_place = exponent - bias_of(HALF_FORMAT) - (int)HALF_FORMAT.fraction_bits;
	double large = copysign(power_of_two(last_place + (int)DOUBLE_FORMAT.fraction_bits), value);
	uint32_t steps = (uint32_t)(double_bits(value + large) - double_bits(large));
	return sign | ((((uint32_t)exponent - 1) << HALF_FORMAT.fraction_bits) + steps);
}

uint16_t half_bits_toward_zero(double value)
{
	uint16_t bits = half_bits(value);
	return fabsf(as_half(bits)) > fabs(value) ? bits - 1 : bits;
}

uint32_t float_class(uint64_t bits, struct float_format format)
{
	uint64_t fraction = bit_field(bits, 0, format.fraction_bits);
	uint64_t exponent = bit_field(bits, format.fraction_bits, format.exponent_bits);
	bool negative = bit_field(bits, format.fraction_bits + format.exponent_bits, 1);
	bool is_finite = exponent != low_bits(format.exponent_bits);
	enum float_class class;
	if (!is_finite && fraction)
		class = fraction >> (format.fraction_bits - 1) ? CLASS_QUIET_NAN : CLASS_SIGNALLING_NAN;
	else if (!is_finite)
		class = negative ? CLASS_NEGATIVE_INFINITY : CLASS_POSITIVE_INFINITY;
	else if (exponent)
		class = negative ? CLASS_NEGATIVE_NORMAL : CLASS_POSITIVE_NORMAL;
	else if (fraction)
		class = negative ? CLASS_NEGATIVE_DENORMAL : CLASS_POSITIVE_DENORMAL;
	else
		class = negative ? CLASS_NEGATIVE_ZERO : CLASS_POSITIVE_ZERO;
	return 1u << class;
}

static bool is_signalling(uint64_t bits, struct float_format format)
{
	return float_class(bits, format) == 1u << CLASS_SIGNALLING_NAN;
}

double min_double(double a, double b)
{
	if (!isunordered(a, b))
		return a < b || (a == b && signbit(a)) ? a : b;
	if (is_signalling(double_bits(a), DOUBLE_FORMAT) || is_signalling(double_bits(b), DOUBLE_FORMAT))
		return a + b;
	return isnan(a) ? b : a;
}

float min_float_unordered(float a, float b)
{
	/* Widening would make it quiet. */
	if (is_signalling(float_bits(a), SINGLE_FORMAT) || is_signalling(float_bits(b), SINGLE_FORMAT))
		return a + b;
	return (float)min_double(a, b);
}

float median_float(float a, float b, float c)
{
	if (isnan(a) || isnan(b) || isnan(c))
		return min_float(min_float(a, b), c);
	return max_float(min_float(a, b), min_float(max_float(a, b), c));
}

double fraction_of(double value, struct float_format format)
{
	double below_one = 1 - power_of_two(-(int)format.fraction_bits - 1);
	double fraction = value - floor(value);
	return fraction > below_one ? below_one : fraction;
}

double mantissa_of(double value)
{
	int exponent;
	return frexp(value, &exponent);
}

int exponent_of(double value)
{
	return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

/* Folding into the first quadrant is exact, and gives exact zeros. */
double sin_turns(double turns)
{
	double angle = remainder(turns, 1);
	if (fabs(angle) > 0.25)
		angle = copysign(0.5, angle) - angle;
	return sin(2 * M_PI * angle);
}

double cos_turns(double turns)
{
	return sin_turns(0.25 - fabs(remainder(turns, 1)));
}

static int division_shift(struct float_format format)
{
	return format.fraction_bits == DOUBLE_FORMAT.fraction_bits ? 128 : 64;
}

/* Keeps the iterations clear of overflow and denormals. Scaling both sides leaves the quotient as it is. */
struct division_scale extreme_division_scale(double value, double denominator, double numerator,
                                             struct float_format format)
{
	if (denominator == 0 || numerator == 0)
		return (struct division_scale){ NAN, false };
	double up = value * power_of_two(division_shift(format));
	double down = value * power_of_two(-division_shift(format));
	double smallest_normal = power_of_two(1 - bias_of(format));
	int numerator_exponent = biased_exponent(numerator, format);
	int denominator_exponent = biased_exponent(denominator, format);
	int huge_exponent = (bias_of(format) + 1) / 4 * 3;
	bool tiny_reciprocal = fabs(1 / denominator) < smallest_normal;
	bool tiny_quotient = fabs(numerator / denominator) < smallest_normal;

	if (numerator_exponent - denominator_exponent >= huge_exponent)
		return (struct division_scale){ value == denominator ? up : value, true };
	if (!denominator_exponent)
		return (struct division_scale){ up, false };
	if (tiny_reciprocal && tiny_quotient)
		return (struct division_scale){ value == denominator ? down : value, true };
	if (tiny_reciprocal)
		return (struct division_scale){ down, false };
	if (tiny_quotient)
		return (struct division_scale){ value == numerator ? up : value, true };
	bool tiny_numerator = numerator_exponent <= (int)format.fraction_bits + 1;
	return (struct division_scale){ tiny_numerator ? up : value, false };
}

static double division_unscale(double quotient, struct float_format format)
{
	return power_of_two(fabs(quotient) >= 1 ? division_shift(format) : -division_shift(format));
}

/* The wider type lets a denormal quotient be rounded once. */
float scaled_division_fma_float(float a, float b, float quotient)
{
	return (float)(((double)a * b + quotient) * division_unscale(quotient, SINGLE_FORMAT));
}

double scaled_division_fma_double(double a, double b, double quotient)
{
	return (double)(((__float128)a * b + quotient) * division_unscale(quotient, DOUBLE_FORMAT));
}

double extreme_division_fixup(double quotient, double denominator, double numerator, struct float_format format)
{
	if (!isfinite(numerator) || !isfinite(denominator) || numerator == 0 || denominator == 0)
		return numerator / denominator;
	double sign = !signbit(numerator) == !signbit(denominator) ? 1 : -1;
	int vanishing_exponent = -bias_of(format) - (int)format.fraction_bits;
	if (ilogb(numerator) - ilogb(denominator) < vanishing_exponent)
		return copysign(0, sign);
	return copysign(isfinite(quotient) ? quotient : INFINITY, sign);
}

static uint64_t two_over_pi_word(size_t index)
{
	return index < ARRAY_SIZE(two_over_pi) ? two_over_pi[index] : 0;
}

double two_over_pi_segment(double angle, uint32_t segment)
{
	/* Above the first exponent, leading bits would only add whole turns. From the second on, the result is scaled
	 * to stay clear of denormals. */
	enum {
		SKIPPING_EXPONENT = 1077,
		SCALING_EXPONENT = 1968,
		SCALING_SHIFT = 128
	};
	int exponent = biased_exponent(angle, DOUBLE_FORMAT);
	int start = (int)(segment % 32) * DBL_MANT_DIG + MAX(exponent - SKIPPING_EXPONENT, 0);
	unsigned __int128 window =
	        (unsigned __int128)two_over_pi_word(start / 64) << 64 | two_over_pi_word(start / 64 + 1);
	uint64_t bits = (uint64_t)((window << (start % 64)) >> (128 - DBL_MANT_DIG));
	return ldexp((double)bits, -DBL_MANT_DIG - start + (exponent >= SCALING_EXPONENT ? SCALING_SHIFT : 0));
}
