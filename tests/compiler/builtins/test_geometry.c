/* Lengths and directions where the squares overflow or underflow, and at infinities, zeros and NaN. */
#include <float.h>
#include <stdio.h>
#include <tgmath.h>

#include "geometry.cl.h"
#include "tests/compiler/builtins/launch.h"
#include "tests/compiler/builtins/values.h"

#define MAX_WIDTH 4
#define MAX_REPORTS 10
#define ULPS 8 /* the most that the specification allows any of them, for floats */

typedef long double real;

static unsigned wrong;

static void expect_close(enum type type, const char *name, const real *vector, real actual, real expected)
{
	real step = type == FLOAT ? FLT_EPSILON : DBL_EPSILON, least = type == FLOAT ? FLT_MIN : DBL_MIN;
	real most = type == FLOAT ? FLT_MAX : DBL_MAX;
	bool is_right = fabs(actual - expected) <= ULPS * step * fmax(fabs(expected), least);
	if (isnan(expected))
		is_right = isnan(actual);
	else if (expected == 0 || isinf(expected))
		is_right = actual == expected && !signbit(actual) == !signbit(expected);
	else if (isinf(actual))
		is_right = expected >= most * (1 - ULPS * step);
	if (!is_right && wrong++ < MAX_REPORTS)
		print_error("%s of the %ss %La, %La, %La is %La, not %La\n", name, type_name(type), vector[0],
		            vector[1], vector[2], actual, expected);
}

static real length_of(const real *vector)
{
	real sum = 0;
	for (int i = 0; i < MAX_WIDTH; i++)
		sum += vector[i] * vector[i];
	return sqrt(sum);
}

static void check_results(enum type type, int width, const real *vector, const void *values)
{
	real length = length_of(vector), finite[MAX_WIDTH];
	expect_close(type, "length", vector, load_value(type, values, 2 * MAX_WIDTH), length);
	expect_close(type, "distance", vector, load_value(type, values, 2 * MAX_WIDTH + 1), length);
	for (int i = 0; i < MAX_WIDTH; i++)
		finite[i] = isinf(length) ? copysign(isinf(vector[i]) ? 1 : 0, vector[i]) : vector[i];
	for (int i = 0; i < width; i++)
		expect_close(type, "normalize", vector, load_value(type, values, MAX_WIDTH + i),
		             length == 0 ? vector[i] : finite[i] / length_of(finite));
}

static void check_type(void **state, enum type type)
{
	void *values = cl_test_svm(3 * sizeof(cl_double4));
	size_t count = special_count(type);
	wrong = 0;
	for (int width = 1; width <= MAX_WIDTH; width++) {
		char name[sizeof("measure_double4")];
		snprintf(name, sizeof(name), "measure_%s%.0d", type_name(type), width > 1 ? width : 0);
		cl_kernel kernel = kernel_on(state, name, values);
		/* The second element goes through the magnitudes, and the others repeat these two. */
		for (size_t pair = 0; pair < (width > 1 ? count * count / 2 : count); pair++) {
			real vector[MAX_WIDTH] = { 0 };
			for (int i = 0; i < width; i++) {
				vector[i] = special_value(type, i % 2 ? pair / count * 2 : pair);
				store_value(type, values, i, vector[i]);
			}
			cl_test_run(kernel, 1, 1);
			check_results(type, width, vector, values);
		}
	}
	assert_int_equal(wrong, 0);
}

static void measures_floats(void **state)
{
	check_type(state, FLOAT);
}

static void measures_doubles(void **state)
{
	check_type(state, DOUBLE);
}

static int set_up(void **state)
{
	return set_up_program(state, geometry_cl, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(measures_floats), cmocka_unit_test(measures_doubles) };
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
