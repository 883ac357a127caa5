#include "tests/compiler/builtins/values.h"

#include <CL/cl_half.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "util/macros.h"
#include "util/random.h"

#define INTEGER_MAGNITUDES 12
#define REAL_MAGNITUDES 22

static const struct {
	const char *name;
	unsigned bytes;
	int digits, top_exponent;
} types[] = {
	[NONE] = { "void", 0 },
	[CHAR] = { "char", 1 },
	[UCHAR] = { "uchar", 1 },
	[SHORT] = { "short", 2 },
	[USHORT] = { "ushort", 2 },
	[INT] = { "int", 4 },
	[UINT] = { "uint", 4 },
	[LONG] = { "long", 8 },
	[ULONG] = { "ulong", 8 },
	[HALF] = { "half", 2, CL_HALF_MANT_DIG, CL_HALF_MAX_EXP },
	[FLOAT] = { "float", 4, FLT_MANT_DIG, FLT_MAX_EXP },
	[DOUBLE] = { "double", 8, DBL_MANT_DIG, DBL_MAX_EXP },
};

static struct random generator;

const char *type_name(enum type type)
{
	return types[type].name;
}

unsigned type_bits(enum type type)
{
	return types[type].bytes * CHAR_BIT;
}

bool is_signed(enum type type)
{
	return type == CHAR || type == SHORT || type == INT || type == LONG;
}

long double lowest(enum type type)
{
	return is_signed(type) ? -ldexpl(1, (int)type_bits(type) - 1) : 0;
}

long double highest(enum type type)
{
	return ldexpl(1, (int)type_bits(type) - is_signed(type)) - 1;
}

long double wrap(enum type type, uint64_t bits)
{
	unsigned unused = 64 - type_bits(type);
	return is_signed(type) ? (long double)((int64_t)(bits << unused) >> unused) : bits << unused >> unused;
}

bool is_real(enum type type)
{
	return types[type].digits;
}

int digits_of(enum type type)
{
	return types[type].digits;
}

int top_exponent(enum type type)
{
	return types[type].top_exponent;
}

long double epsilon_of(enum type type)
{
	return ldexpl(1, 1 - digits_of(type));
}

long double least_normal(enum type type)
{
	return ldexpl(1, 2 - top_exponent(type));
}

static cl_half half_bits(long double value)
{
	int direction = fegetround();
	return cl_half_from_double((double)value, direction == FE_TOWARDZERO ? CL_HALF_RTZ
	                                          : direction == FE_UPWARD   ? CL_HALF_RTP
	                                          : direction == FE_DOWNWARD ? CL_HALF_RTN
	                                                                     : CL_HALF_RTE);
}

long double round_to(enum type type, long double value)
{
	if (type == HALF)
		return cl_half_to_float(half_bits(value));
	return type == FLOAT ? (float)value : (double)value;
}

bool is_same(long double a, long double b)
{
	return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

long double load_value(enum type type, const void *array, size_t index)
{
	if (type == HALF)
		return cl_half_to_float(((const cl_half *)array)[index]);
	if (type >= FLOAT)
		return type == FLOAT ? ((const float *)array)[index] : ((const double *)array)[index];
	uint64_t bits = 0;
	memcpy(&bits, (const char *)array + index * types[type].bytes, types[type].bytes);
	return type ? wrap(type, bits) : 0;
}

void store_value(enum type type, void *array, size_t index, long double value)
{
	if (type == HALF) {
		((cl_half *)array)[index] = half_bits(value);
	} else if (type == FLOAT) {
		((float *)array)[index] = (float)value;
	} else if (type == DOUBLE) {
		((double *)array)[index] = (double)value;
	} else {
		uint64_t bits = (uint64_t)(__int128)value;
		memcpy((char *)array + index * types[type].bytes, &bits, types[type].bytes);
	}
}

size_t special_count(enum type type)
{
	return is_real(type) ? 2 * REAL_MAGNITUDES : 2 * INTEGER_MAGNITUDES;
}

static long double special_integer(enum type type, size_t index)
{
	uint64_t top = UINT64_C(1) << (type_bits(type) - 1), root = UINT64_C(1) << type_bits(type) / 2;
	const uint64_t magnitudes[INTEGER_MAGNITUDES] = { 0,    1,        2,    3,       127,     150,
		                                          1075, root - 1, root, top / 2, top - 1, top };
	uint64_t magnitude = magnitudes[index / 2 % INTEGER_MAGNITUDES];
	return wrap(type, index % 2 ? -magnitude : magnitude);
}

long double special_value(enum type type, size_t index)
{
	if (!is_real(type))
		return special_integer(type, index);
	long double step = epsilon_of(type), least = least_normal(type),
	            most = ldexpl(1 - step / 2, top_exponent(type));
	const long double magnitudes[REAL_MAGNITUDES] = {
		0,
		least * step,
		7 * least * step,
		least - least * step,
		least,
		0.25,
		0.5 - step / 4,
		0.5,
		1 - step / 2,
		1,
		1 + step,
		1.5,
		2,
		2.5,
		3,
		30,
		1 / step - 0.5,
		2 / step - 1,
		2 / step,
		most,
		INFINITY,
		NAN,
	};
	long double magnitude = magnitudes[index / 2 % REAL_MAGNITUDES];
	return index % 2 ? -magnitude : magnitude;
}

void seed_values(unsigned seed)
{
	generator.state = seed;
}

static int between(int first, int last)
{
	return first + (int)random_below(&generator, last - first + 1);
}

/* Has its highest bit set. Half of them end in zeros, perhaps but for a unit more or less. */
static uint64_t random_digits(int count)
{
	uint64_t digits = (random_next(&generator) | UINT64_C(1) << 63) >> (64 - count);
	if (between(0, 1))
		return digits;
	int zeros = between(0, 2) ? between(0, count - 1) : count - 1;
	return (digits >> zeros << zeros) + between(-1, 1);
}

long double random_value(enum type type)
{
	bool is_negative = !between(0, 2);
	if (!is_real(type)) {
		uint64_t digits = random_digits(between(1, between(0, 2) ? (int)type_bits(type) : CHAR_BIT));
		return wrap(type, is_negative ? -digits : digits);
	}
	int digits = digits_of(type), top = top_exponent(type);
	const int ranges[][2] = {
		{ -top - digits, top },
		{ -top - digits, 4 - top },
		{ top - 3, top },
		{ -26, 66 },
		{ -26, 17 },
		{ -3, 10 },
		{ 3, 8 },
		{ -1, 2 },
	};
	const int *range = ranges[between(0, ARRAY_SIZE(ranges) - 1)];
	long double magnitude = (long double)random_digits(digits);
	magnitude = ldexpl(magnitude, between(range[0], range[1]) - digits);
	return is_negative ? -magnitude : magnitude;
}
