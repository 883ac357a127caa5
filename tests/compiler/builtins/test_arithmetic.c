#include <math.h>

#include "arithmetic.cl.h"
#include "tests/compiler/builtins/launch.h"

static void clamps_with_literal_operands(void **state)
{
	static const cl_uint inputs[] = { 3, 1000, UINT32_MAX - 5 };
	static const cl_uint expected[][4] = {
		{ 170, 0, 1002, 0 },
		{ 0, 223, 1999, 500 },
		{ 0, UINT32_MAX - 782, UINT32_MAX, UINT32_MAX - 505 },
	};
	cl_uint4 *values = cl_test_svm(sizeof(expected));
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
		values[i].x = inputs[i];
	cl_test_run(kernel_on(state, "saturate", values), ARRAY_SIZE(inputs), 0);
	assert_memory_equal(values, expected, sizeof(expected));
}

static void measures_distances_beyond_the_signed_range(void **state)
{
	static const cl_ulong expected[] = { 0x80000001, 0x80000001, 0x80000000, 0x8000000000000001 };
	cl_long *values = cl_test_svm(sizeof(expected));
	values[0] = INT32_MAX;
	values[1] = -2;
	cl_test_run(kernel_on(state, "distances", values), 1, 1);
	assert_memory_equal(values, expected, sizeof(expected));
}

static void updates_longs_atomically(void **state)
{
	static const cl_long expected[] = { -1, 0, 1L << 40, (1L << 40) + 1, -8, -8, 6 };
	cl_long *values = cl_test_svm(sizeof(expected));
	cl_test_run(kernel_on(state, "long_atomics", values), 1, 1);
	assert_memory_equal(values, expected, sizeof(expected));
}

static void leaves_the_gap_after_three_halves_alone(void **state)
{
	static const cl_half expected[] = { 0x3c00, 0x4000, 0xc000, 7, 0x3c01, 0, 0x3800, 7 };
	cl_half *halves = cl_test_svm(sizeof(expected));
	halves[3] = halves[7] = 7;
	cl_test_run(kernel_on(state, "store_three_halves", halves), 1, 1);
	assert_memory_equal(halves, expected, sizeof(expected));
}

static void has_the_overloads_that_libclc_19_lacks(void **state)
{
	static const double inputs[] = { -1, 0.5, 3 }, expected[] = { 0, 0.15625, 1 };
	double *values = memcpy(cl_test_svm(sizeof(cl_double3)), inputs, sizeof(inputs));
	cl_test_run(kernel_on(state, "rare_overloads", values), 1, 1);
	assert_memory_equal(values, expected, sizeof(expected));
}

static void takes_the_remainder_of_a_huge_quotient(void **state)
{
	static const double inputs[] = { 0xb.ce6f429e3d5f8p+1020, 0xd.5a49234p-1046 };
	double *values = memcpy(cl_test_svm(sizeof(inputs)), inputs, sizeof(inputs));
	cl_test_run(kernel_on(state, "divide_doubles", values), 1, 1);
	assert_true(values[0] == fmod(inputs[0], inputs[1]));
}

static float step_from(float value, int steps)
{
	return steps ? nextafterf(value, (float)steps * INFINITY) : value;
}

/* The quotients have every size up to 2^32, and are at or beside a whole number or a half. */
static void takes_the_remainders_of_floats_near_multiples(void **state)
{
	const int count = 3 * 32 * 16;
	cl_float4 *values = cl_test_svm(count * sizeof(*values));
	for (int i = 0; i < count; i++) {
		int kind = i / 3 / 32;
		values[i].y = kind < 2 ? 3 : 0x1.fffffep0F - (float)kind * 0.061F;
		double quotient = floor(ldexp(1.37, i / 3 % 32)) + kind % 2 * 0.5;
		values[i].x = step_from((float)(quotient * values[i].y), i % 3 - 1) * (kind % 3 ? 1.0F : -1.0F);
	}
	cl_test_run(kernel_on(state, "divide_floats", values), count, 0);
	for (int i = 0; i < count; i++) {
		float expected[] = { fmodf(values[i].x, values[i].y), remainderf(values[i].x, values[i].y) };
		assert_memory_equal(&values[i].z, expected, sizeof(expected));
	}
}

static cl_uint pick_of(size_t item, size_t element)
{
	return (cl_uint)((4 * item + element) * 0x9e3779b9 >> 7);
}

static void shuffles_by_the_low_bits_of_each_pick(void **state)
{
	const size_t count = 67;
	cl_uint4 *values = cl_test_svm(3 * count * sizeof(*values));
	for (size_t i = 0; i < count; i++)
		for (size_t e = 0; e < 4; e++) {
			values[3 * i].s[e] = pick_of(i, e);
			values[3 * i + 1].s[e] = 8 * i + e;
			values[3 * i + 2].s[e] = 8 * i + 4 + e;
		}
	cl_test_run(kernel_on(state, "pick", values), count, 0);
	for (size_t i = 0; i < count; i++)
		for (size_t e = 0; e < 4; e++) {
			assert_int_equal(values[3 * i].s[e], 8 * i + pick_of(i, e) % 8);
			assert_int_equal(values[3 * i + 1].s[e], pick_of(i, e) % 16);
			assert_int_equal(values[3 * i + 2].s[e], pick_of(i, e) % 4);
		}
}

static int set_up(void **state)
{
	return set_up_program(state, arithmetic_cl, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(clamps_with_literal_operands),
		cmocka_unit_test(measures_distances_beyond_the_signed_range),
		cmocka_unit_test(updates_longs_atomically),
		cmocka_unit_test(leaves_the_gap_after_three_halves_alone),
		cmocka_unit_test(has_the_overloads_that_libclc_19_lacks),
		cmocka_unit_test(takes_the_remainder_of_a_huge_quotient),
		cmocka_unit_test(takes_the_remainders_of_floats_near_multiples),
		cmocka_unit_test(shuffles_by_the_low_bits_of_each_pick),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
