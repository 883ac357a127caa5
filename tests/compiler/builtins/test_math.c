/* The math functions against the C library's for long double, within the limits of the OpenCL C specification. */
#include <float.h>
#include <limits.h>
#include <stdio.h>
#include <tgmath.h>

#include "tests/compiler/builtins/elementwise.h"
#include "tests/support/opencl.h"

#define ROUNDED 0.501 /* half a unit, and the error of the reference */
#define HALF_ULPS 8192
#define HALF_ANGLE_LIMIT 65536
#define QUOTIENT_MODULUS 128 /* remquo() gives seven bits */

typedef long double real;

/* The specification leaves a result open if its reference is this. */
static const real ANY = -LDBL_MAX;

static real sin_pi(real x)
{
	real within = remainder(x, 2);
	if (fabs(within) > 0.5)
		within = copysign(1, within) - within;
	return within == 0 ? copysign(0, x) : sin(M_PIl * within);
}

static real cos_pi(real x)
{
	return sin_pi(0.5 - fabs(remainder(x, 2)));
}

static real pow_r(real x, real y)
{
	bool is_open = (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
	return is_open || x < 0 || isnan(x) || isnan(y) ? NAN : pow(fabs(x), y);
}

static real root_n(real x, real n)
{
	bool is_odd = fmod(n, 2) != 0;
	return n == 0 || (x < 0 && !is_odd) ? NAN : copysign(pow(fabs(x), 1 / n), is_odd ? x : 1);
}

static real fraction(real x, enum type type)
{
	if (x == 0 || !isfinite(x))
		return isnan(x) ? x : copysign(0, x);
	return fmin(x - floor(x), 1 - epsilon_of(type) / 2);
}

static real exponent_of(real x)
{
	return x == 0 || !isfinite(x) ? 0 : logb(x) + 1;
}

static real gamma_sign(real x)
{
	if (!isfinite(x))
		return x > 0 ? 1 : ANY;
	return x > 0 ? 1 : x == floor(x) ? 0 : fmod(floor(x), 2) ? -1 : 1;
}

static real quotient_bits(real x, real y)
{
	if (isnan(remainder(x, y)) || isinf(y))
		return 0;
	real rest = fmod(x, QUOTIENT_MODULUS * y);
	return fmod(rint((rest - remainder(rest, y)) / y), QUOTIENT_MODULUS) + 0.0;
}

static real next(real x, real y, enum type type)
{
	if (type == HALF && x != y && !isunordered(x, y)) {
		/* A little more than half of the way to the neighbour, which is nearer below a power of two. */
		real from = isinf(x) ? copysign(CL_HALF_MAX + 16, x) : x, size = fabs(nexttoward((double)from, y));
		real step = epsilon_of(HALF) * fmax(exp2(logb(size)), least_normal(HALF));
		return round_to(HALF, from + copysign(step * 0.75, y - from));
	}
	return type == FLOAT ? nextafterf((float)x, (float)y) : nextafter((double)x, (double)y);
}

static real of_small_angle(real x, real value)
{
	return fabs(x) > HALF_ANGLE_LIMIT && isfinite(x) ? ANY : value;
}

/* Either zero may be the larger. */
static real unless_zeros(real x, real y, real value)
{
	return x == 0 && y == 0 ? ANY : value;
}

/* X(name, operands and results, call, limit in ulp, first result, second result)
 * In the signature, T is each real type in turn, F only float, I is int, and B is what a comparison gives. */
#define LIKE_C(X, name, ulps) X(name, "T:T", #name "(x)", ulps, name(x), 0)
#define LIKE_C_2(X, name, ulps) X(name, "TT:T", #name "(x, y)", ulps, name(x, y), 0)
#define ROUGH(X, name, value) X(half_##name, "F:F", "half_" #name "(x)", HALF_ULPS, value, 0)
#define RELATION(X, name, value) X(name, "TT:B", #name "(x, y)", 0, value, 0)
#define CLASS(X, name, value) X(name, "T:B", #name "(x)", 0, value, 0)
// clang-format off
#define FUNCTIONS(X) \
	LIKE_C(X, acos, 4) LIKE_C(X, acosh, 4) LIKE_C(X, asin, 4) LIKE_C(X, asinh, 4) LIKE_C(X, atan, 5) \
	LIKE_C(X, atanh, 5) LIKE_C(X, cbrt, 2) LIKE_C(X, ceil, 0) LIKE_C(X, cos, 4) LIKE_C(X, cosh, 4) \
	LIKE_C(X, erf, 16) LIKE_C(X, erfc, 16) LIKE_C(X, exp, 3) LIKE_C(X, exp2, 3) LIKE_C(X, expm1, 3) \
	LIKE_C(X, fabs, 0) LIKE_C(X, floor, 0) LIKE_C(X, log, 3) LIKE_C(X, log10, 3) LIKE_C(X, log1p, 2) \
	LIKE_C(X, log2, 3) LIKE_C(X, logb, 0) LIKE_C(X, rint, 0) LIKE_C(X, round, 0) LIKE_C(X, sin, 4) \
	LIKE_C(X, sinh, 4) LIKE_C(X, sqrt, t == FLOAT ? 3 : ROUNDED) LIKE_C(X, tan, 5) LIKE_C(X, tanh, 5) \
	LIKE_C(X, tgamma, 16) LIKE_C(X, trunc, 0) \
	LIKE_C_2(X, atan2, 6) LIKE_C_2(X, copysign, 0) LIKE_C_2(X, fdim, ROUNDED) LIKE_C_2(X, fmod, 0) \
	LIKE_C_2(X, hypot, 4) LIKE_C_2(X, pow, 16) LIKE_C_2(X, remainder, 0) \
	X(acospi, "T:T", "acospi(x)", 5, acos(x) / M_PIl, 0) \
	X(asinpi, "T:T", "asinpi(x)", 5, asin(x) / M_PIl, 0) \
	X(atanpi, "T:T", "atanpi(x)", 5, atan(x) / M_PIl, 0) \
	X(atan2pi, "TT:T", "atan2pi(x, y)", 6, atan2(x, y) / M_PIl, 0) \
	X(cospi, "T:T", "cospi(x)", 4, cos_pi(x), 0) \
	X(sinpi, "T:T", "sinpi(x)", 4, sin_pi(x), 0) \
	X(tanpi, "T:T", "tanpi(x)", 6, sin_pi(x) / cos_pi(x), 0) \
	X(sincos, "T:TT", "sincos(x, &s)", 4, sin(x), cos(x)) \
	X(exp10, "T:T", "exp10(x)", 3, exp10l(x), 0) \
	X(rsqrt, "T:T", "rsqrt(x)", 2, 1 / sqrt(x), 0) \
	X(divide, "TT:T", "x / y", t == FLOAT ? 2.5 : ROUNDED, x / y, 0) \
	X(chain, "TTT:T", "x + y + z", ROUNDED, t == HALF ? round_to(t, x + y) + z : ANY, 0) \
	X(fma, "TTT:T", "fma(x, y, z)", ROUNDED, fma(x, y, z), 0) \
	X(fmax, "TT:T", "fmax(x, y)", 0, unless_zeros(x, y, fmax(x, y)), 0) \
	X(fmin, "TT:T", "fmin(x, y)", 0, unless_zeros(x, y, fmin(x, y)), 0) \
	X(maxmag, "TT:T", "maxmag(x, y)", 0, unless_zeros(x, y, fmaxmagl(x, y)), 0) \
	X(minmag, "TT:T", "minmag(x, y)", 0, unless_zeros(x, y, fminmagl(x, y)), 0) \
	X(fract, "T:TT", "fract(x, &s)", ROUNDED, fraction(x, t), floor(x)) \
	X(modf, "T:TT", "modf(x, &s)", 0, copysign(isinf(x) ? 0 : x - trunc(x), x), trunc(x)) \
	X(frexp, "T:TI", "frexp(x, &s)", 0, ldexp(x, -(int)exponent_of(x)), exponent_of(x)) \
	X(ilogb, "T:I", "ilogb(x)", 0, x == 0 ? INT_MIN : isfinite(x) ? logb(x) : INT_MAX, 0) \
	X(ldexp, "TI:T", "ldexp(x, y)", ROUNDED, ldexp(x, (int)y), 0) \
	X(lgamma, "T:T", "lgamma(x)", INFINITY, lgamma(x), 0) \
	X(lgamma_r, "T:TI", "lgamma_r(x, &s)", INFINITY, lgamma(x), gamma_sign(x)) \
	X(nextafter, "TT:T", "nextafter(x, y)", 0, next(x, y, t), 0) \
	X(pown, "TI:T", "pown(x, y)", 16, pow(x, y), 0) \
	X(square, "T:T", "pow(x, r = 2)", 16, x * x, 0) X(cube, "T:T", "pow(x, r = 3)", 16, x * x * x, 0) \
	X(fourth_power, "T:T", "pow(x, r = 4)", 16, x * x * x * x, 0) \
	X(powr, "TT:T", "powr(x, y)", 16, pow_r(x, y), 0) \
	X(rootn, "TI:T", "rootn(x, y)", 16, root_n(x, y), 0) \
	X(remquo, "TT:TI", "remquo(x, y, &s); s %= 128", 0, remainder(x, y), quotient_bits(x, y)) \
	X(sign, "T:T", "sign(x)", 0, isnan(x) ? 0 : x == 0 ? x : copysign(1, x), 0) \
	X(step, "TT:T", "step(x, y)", 0, y < x ? 0 : 1, 0) \
	X(degrees, "T:T", "degrees(x)", 2, x * 180 / M_PIl, 0) \
	X(radians, "T:T", "radians(x)", 2, x * M_PIl / 180, 0) \
	ROUGH(X, cos, of_small_angle(x, cos(x))) ROUGH(X, sin, of_small_angle(x, sin(x))) \
	ROUGH(X, tan, of_small_angle(x, tan(x))) ROUGH(X, exp, exp(x)) ROUGH(X, exp2, exp2(x)) ROUGH(X, exp10, exp10l(x)) \
	ROUGH(X, log, log(x)) ROUGH(X, log2, log2(x)) ROUGH(X, log10, log10(x)) ROUGH(X, recip, 1 / x) \
	ROUGH(X, rsqrt, 1 / sqrt(x)) ROUGH(X, sqrt, sqrt(x)) \
	X(half_divide, "FF:F", "half_divide(x, y)", HALF_ULPS, x / y, 0) \
	X(half_powr, "FF:F", "half_powr(x, y)", HALF_ULPS, pow_r(x, y), 0) \
	RELATION(X, isequal, x == y) RELATION(X, isnotequal, x != y) RELATION(X, isgreater, x > y) \
	RELATION(X, isgreaterequal, x >= y) RELATION(X, isless, x < y) RELATION(X, islessequal, x <= y) \
	RELATION(X, islessgreater, x < y || x > y) RELATION(X, isordered, !isunordered(x, y)) \
	RELATION(X, isunordered, isunordered(x, y)) CLASS(X, isfinite, isfinite(x)) CLASS(X, isinf, !!isinf(x)) \
	CLASS(X, isnan, isnan(x)) CLASS(X, signbit, !!signbit(x)) \
	CLASS(X, isnormal, isfinite(x) && fabs(x) >= least_normal(t))
// clang-format on

struct expectation {
	real r, s, ulps;
};

#define DEFINE_REFERENCE(name, signature, call, limit, first, second)                                                  \
	static struct expectation expect_##name(enum type t, real x, real y, real z)                                   \
	{                                                                                                              \
		(void)t, (void)y, (void)z;                                                                             \
		return (struct expectation){ first, second, limit };                                                   \
	}
FUNCTIONS(DEFINE_REFERENCE)

#define AS_ROW(name, signature, call, limit, first, second) { signature, call, expect_##name },
static const struct function {
	const char *signature, *call;
	struct expectation (*expect)(enum type t, real x, real y, real z);
} functions[] = { FUNCTIONS(AS_ROW) };

static bool is_close(enum type type, real actual, real expected, real ulps)
{
	if (expected == ANY || may_flush(type, expected))
		return true;
	if (!is_real(type))
		return actual == expected;
	if (isnan(expected) || isnan(actual))
		return isnan(expected) && isnan(actual);
	if (expected == 0 || isinf(expected))
		return actual == expected && !signbit(actual) == !signbit(expected);
	int digits = digits_of(type), top = top_exponent(type);
	/* An overflow counts as the power of two that follows the largest number. */
	real beyond = ldexp(1.0L, top);
	expected = fmin(fmax(expected, -beyond), beyond);
	actual = fmin(fmax(actual, -beyond), beyond);
	real ulp = ldexp(1.0L, MIN(MAX(ilogb(expected), 2 - top), top - 1) + 1 - digits);
	return fabs(actual - expected) <= ulps * ulp;
}

static bool is_zero_or_infinite(enum type type, real value)
{
	return type && (value == 0 || isinf(value));
}

static bool is_subnormal_float(real value)
{
	return value != 0 && fabs(value) < FLT_MIN;
}

static bool is_right(const struct call *call, const struct sample *sample)
{
	const struct function *function = call->detail;
	if (may_flush(call->x, sample->x) || may_flush(call->y, sample->y) || may_flush(call->z, sample->z))
		return true;
	struct expectation expected = function->expect(call->x, sample->x, sample->y, sample->z);
	if (expected.ulps == HALF_ULPS &&
	    (is_subnormal_float(sample->x) || is_subnormal_float(sample->y) || is_subnormal_float(expected.r)))
		return true;
	if (call->x == HALF && isfinite(expected.ulps))
		expected.ulps = fmin(expected.ulps, 1); /* stricter than the specification */
	/* At these operands the specification prescribes each result that the type can hold. */
	bool is_prescribed = is_zero_or_infinite(call->x, sample->x) || is_zero_or_infinite(call->y, sample->y) ||
	                     (sample->x == 1 && strstr(function->call, "pow"));
	if (is_prescribed && expected.r == round_to(call->x, expected.r))
		expected.ulps = 0;
	return is_close(call->r, sample->r, expected.r, expected.ulps) &&
	       is_close(call->s, sample->s, expected.s, expected.ulps);
}

static enum type type_of(char letter, enum type real_type)
{
	return letter == 'T' || letter == 'F' ? real_type : letter ? INT : NONE;
}

static struct call call_of(const struct function *function, enum type type)
{
	struct call call = { .is_right = is_right, .detail = function };
	const char *results = strchr(function->signature, ':') + 1;
	enum type *operands[] = { &call.x, &call.y, &call.z };
	for (int i = 0; function->signature[i] != ':'; i++)
		*operands[i] = type_of(function->signature[i], type);
	call.r = type_of(results[0], type);
	call.s = type_of(results[1], type);
	/* True is 1 in a scalar and -1 in a vector. */
	const char *format = results[0] == 'B' ? "r = W(convert_int, )(%s) * (vec_step(x) > 1 ? -1 : 1)" : "r = %s";
	snprintf(call.statement, sizeof(call.statement), format, function->call);
	return call;
}

static void check_type(enum type type)
{
	struct call calls[ARRAY_SIZE(functions)];
	size_t count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (type == FLOAT || functions[i].signature[0] != 'F')
			calls[count++] = call_of(&functions[i], type);
	check_calls(calls, count);
}

static void functions_of_halves_are_right(void **state)
{
	(void)state;
	check_type(HALF);
}

static void functions_of_floats_are_right(void **state)
{
	(void)state;
	check_type(FLOAT);
}

static void functions_of_doubles_are_right(void **state)
{
	(void)state;
	check_type(DOUBLE);
}

int main(int argc, char **argv)
{
	elementwise_configure(argc, argv);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(functions_of_halves_are_right),
		cmocka_unit_test(functions_of_floats_are_right),
		cmocka_unit_test(functions_of_doubles_are_right),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
