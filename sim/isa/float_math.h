/* Floating point as the shader cores do it, where C differs. A half is held exactly in a float. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct float_format {
	unsigned exponent_bits, fraction_bits;
};

#define HALF_FORMAT ((struct float_format){ 5, 10 })
#define SINGLE_FORMAT ((struct float_format){ 8, 23 })
#define DOUBLE_FORMAT ((struct float_format){ 11, 52 })

static inline float as_float(uint32_t bits)
{
	float value;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline uint32_t float_bits(float value)
{
	uint32_t bits;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline double as_double(uint64_t bits)
{
	double value;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline uint64_t double_bits(double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

float as_half(uint16_t bits);
/* Rounds in the host's current mode. */
uint16_t half_bits(double value);
uint16_t half_bits_toward_zero(double value);

static inline float flushed(float value)
{
	return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

/* v_mad_f32 rounds twice, and knows no denormals. */
static inline float unfused_mad(float a, float b, float c)
{
	return flushed(flushed(flushed(a) * flushed(b)) + flushed(c));
}

/* NaN becomes 0. */
static inline double saturated(double value, double lowest, double highest)
{
	if (value >= lowest)
		return value < highest ? value : highest;
	return value < lowest ? lowest : 0;
}

/* IEEE 754-2008: a quiet NaN loses, a signalling one wins, and -0 is below +0. */
double min_double(double a, double b);
float min_float_unordered(float a, float b);

static inline float min_float(float a, float b)
{
	if (a < b)
		return a;
	return b < a ? b : min_float_unordered(a, b);
}

static inline float max_float(float a, float b)
{
	return -min_float(-a, -b);
}

static inline double max_double(double a, double b)
{
	return -min_double(-a, -b);
}

float median_float(float a, float b, float c);

/* The bit that v_cmp_class tests for this value. */
uint32_t float_class(uint64_t bits, struct float_format format);

double fraction_of(double value, struct float_format format);
double mantissa_of(double value);
int exponent_of(double value);

/* The angle is in turns. */
double sin_turns(double turns);
double cos_turns(double turns);

/* The three steps around the Newton iterations of a division. */
struct division_scale {
	double value;
	bool quotient_is_scaled;
};
struct division_scale extreme_division_scale(double value, double denominator, double numerator,
                                             struct float_format format);
float scaled_division_fma_float(float a, float b, float quotient);
double scaled_division_fma_double(double a, double b, double quotient);
double extreme_division_fixup(double quotient, double denominator, double numerator, struct float_format format);

/* A division of two such numbers needs no scaling and has no special case. */
static inline bool is_moderate(double value)
{
	return fabs(value) > 0x1p-40 && fabs(value) < 0x1p40;
}

static inline struct division_scale division_scale(double value, double denominator, double numerator,
                                                   struct float_format format)
{
	if (is_moderate(denominator) && is_moderate(numerator))
		return (struct division_scale){ value, false };
	return extreme_division_scale(value, denominator, numerator, format);
}

static inline double division_fixup(double quotient, double denominator, double numerator, struct float_format format)
{
	if (is_moderate(denominator) && is_moderate(numerator) && isfinite(quotient))
		return copysign(quotient, denominator * numerator);
	return extreme_division_fixup(quotient, denominator, numerator, format);
}

/* The 53 bits of 2/pi that the reduction of `angle` needs as its `segment`th part. */
double two_over_pi_segment(double angle, uint32_t segment);
