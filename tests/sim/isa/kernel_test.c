/* Usage: test_isa_kernel TARGET
 * Compiled kernels that lean on launch state, memory spaces and the device libraries. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels.cl.h"
#include "tests/sim/isa/machine.h"
#include "tests/support/process.h"
#include "tests/support/test.h"
#include "util/random.h"

#define POISON 0xdeadbeef
#define ITEMS 96 /* a full wave and a partial one, or three of 32 lanes */

static struct machine *machine;

static void work_items_know_their_place(void **state)
{
	(void)state;
	uint32_t out[14][6][10];
	machine_launch(machine, "ids", (struct grid){ { 2, 2, 2 }, { 5, 3, 7 } }, ARGUMENTS(out));
	for (unsigned z = 0; z < 14; z++)
		for (unsigned y = 0; y < 6; y++)
			for (unsigned x = 0; x < 10; x++)
				assert_int_equal(out[z][y][x], x % 5 | y % 3 << 8 | z % 7 << 16 | z / 7 << 24);
}

static void barriers_order_the_waves(void **state)
{
	(void)state;
	uint32_t sums[2];
	machine_launch(machine, "tree_sum", linear_grid(2, 256), ARGUMENTS(sums));
	assert_int_equal(sums[0], 255 * 256 / 2);
	assert_int_equal(sums[1], 255 * 256 / 2 + 256 * 256);
}

static void atomics_work_in_both_spaces_and_widths(void **state)
{
	enum {
		CELLS = 9
	};
	(void)state;
	int64_t expected[CELLS] = { 0, -30, -1, 0, -ITEMS * (ITEMS - 1) / 2, ITEMS, 3 * ITEMS, 2 * (ITEMS - 1), 2 };
	for (int64_t value = -30; value < ITEMS - 30; value++) {
		expected[0] += value;
		expected[3] ^= value * value;
	}
	int32_t narrow[2 * CELLS] = { 0 };
	int64_t wide[2 * CELLS] = { 0 };
	machine_launch(machine, "atomics", linear_grid(1, ITEMS), ARGUMENTS(narrow, wide));
	for (size_t i = 0; i < ARRAY_SIZE(wide); i++) {
		assert_int_equal(narrow[i], expected[i % CELLS]);
		assert_int_equal(wide[i], expected[i % CELLS]);
	}
}

static void generic_pointers_reach_every_space(void **state)
{
	(void)state;
	uint8_t in_global[ITEMS][9];
	uint64_t out[ITEMS];
	machine_launch(machine, "generic_pointers", linear_grid(1, ITEMS), ARGUMENTS(in_global, out));
	for (unsigned item = 0; item < ITEMS; item++)
		assert_int_equal(out[item], (0x0102030405060708 + item) * 6);
}

static void matrices_are_multiplied(void **state)
{
	enum {
		SIDE = 16,
		TYPES = 4
	};
	(void)state;
	if (machine->target->family < 11)
		skip();
	_Alignas(64) int32_t a[SIDE][SIDE], columns[SIDE][SIDE], out[TYPES][SIDE][SIDE];
	struct random dice = { 1 };
	for (unsigned i = 0; i < SIDE * SIDE; i++) {
		a[i / SIDE][i % SIDE] = (int32_t)random_below(&dice, 15) - 7;
		columns[i / SIDE][i % SIDE] = (int32_t)random_below(&dice, 16);
	}
	machine_launch(machine, "matrix_products", linear_grid(1, machine->target->lanes), ARGUMENTS(a, columns, out));
	for (unsigned i = 0; i < SIDE * SIDE; i++) {
		int32_t expected = 2;
		for (unsigned k = 0; k < SIDE; k++)
			expected += a[i / SIDE][k] * columns[i % SIDE][k];
		for (unsigned type = 0; type < TYPES; type++)
			assert_int_equal(out[type][i / SIDE][i % SIDE], expected);
	}
}

static void calls_nest_and_diverge(void **state)
{
	static const uint32_t sums_of_squares[] = { 0, 1, 5, 14, 30, 55, 91, 140 };
	(void)state;
	uint32_t out[ITEMS];
	machine_launch(machine, "nested_calls", linear_grid(1, ITEMS), ARGUMENTS(out));
	for (unsigned item = 0; item < ITEMS; item++)
		assert_int_equal(out[item], sums_of_squares[item % 8]);
}

static void sub_groups_are_waves(void **state)
{
	(void)state;
	int32_t out[ITEMS][3], sum = 0;
	machine_launch(machine, "sub_groups", linear_grid(1, ITEMS), ARGUMENTS(out));
	for (int item = 0; item < ITEMS; item++) {
		int lanes = (int)machine->target->lanes;
		int first = item - item % lanes;
		int last = MIN(first + lanes, ITEMS) - 1;
		sum = (item == first ? 0 : sum) + item * item - 99;
		assert_int_equal(out[item][0], last * last - 99);
		assert_int_equal(out[item][1], sum);
		assert_int_equal(out[item][2], (first + 7) * (first + 7) - 99);
	}
}

static void a_spin_lock_within_a_wave_deadlocks(void **state)
{
	(void)state;
	int32_t lock = 0;
	machine_launch(machine, "spin_lock", linear_grid(3, 1), ARGUMENTS(&lock));
	assert_int_equal(lock, 0);
	assert_int_equal(machine_run(machine, linear_grid(1, 2), ARGUMENTS(&lock)), ISA_WAVE_READY);
	assert_int_equal(lock, 1);
}

static void an_acquire_passes_and_invalidates_the_cache(void **state)
{
	(void)state;
	int32_t flag = 7, out;
	machine->coherent_loads = machine->invalidated_caches = 0;
	machine_launch(machine, "acquire", linear_grid(1, 1), ARGUMENTS(&flag, &out));
	assert_int_equal(out, 7);
	assert_int_equal(machine->coherent_loads, 1);
	assert_int_equal(machine->invalidated_caches, ISA_CACHE_VECTOR);
}

static void assert_private_read_is_caught(uint32_t index, const char *problem)
{
	assert_int_equal(machine_run(machine, linear_grid(1, 1), ARGUMENTS(&index)), ISA_WAVE_VIOLATION);
	assert_contains(machine->problem, problem);
	machine_prepare(machine, "read_private");
}

static void scratch_is_poisoned_and_checked(void **state)
{
	(void)state;
	uint32_t word = 39;
	machine_launch(machine, "read_private", linear_grid(1, 1), ARGUMENTS(&word));
	assert_int_equal(word, POISON);

	assert_private_read_is_caught(100, "of private memory, but the packet's private_segment_size is");
	machine->dispatch.private_segment_bytes = 32;
	assert_private_read_is_caught(39, "private_segment_size is 32");
	machine->dispatch.private_segment_bytes = 0;
	assert_private_read_is_caught(0, "private_segment_size is 0");
}

enum {
	MATH_ITEMS = 4096,
	MATH_FUNCTIONS = 7
};

struct precision {
	int digits, min_exponent;
	long double largest;
};

static void check_math(long double x, long double y, const long double *got, const long double *exact,
                       struct precision precision)
{
	/* In the order of the kernel, with OpenCL's limits in units of the last place. */
	const struct {
		long double value, limit;
	} wanted[MATH_FUNCTIONS] = { { exact[0], 0 }, { exact[1], 0 },     { sinl(x), 4 }, { expl(x), 3 },
		                     { logl(x), 3 },  { atan2l(x, y), 6 }, { cbrtl(x), 2 } };
	for (unsigned i = 0; i < MATH_FUNCTIONS; i++) {
		long double value = wanted[i].value;
		if (fabsl(value) > precision.largest)
			value = copysignl(INFINITY, value);
		if (got[i] == value || (isnan(got[i]) && isnan(value)))
			continue;
		int exponent = MAX(ilogbl(value), precision.min_exponent - 1);
		if (!isfinite(value) ||
		    !(fabsl(got[i] - value) <= ldexpl(wanted[i].limit, exponent + 1 - precision.digits)))
			fail_msg("function %u of %La and %La is %La, not %La", i, x, y, got[i], value);
	}
}

/* Any bits at all, so that quotients overflow and become denormal, mixed with everyday values. */
// NOLINTBEGIN(bugprone-macro-parentheses): `T` forms a declaration
#define MATH_TEST(T, PREFIX, square_root)                                                                              \
	static void math_is_accurate_in_##T(void **state)                                                              \
	{                                                                                                              \
		static T in[2][MATH_ITEMS], out[MATH_ITEMS][MATH_FUNCTIONS];                                           \
		const T edges[] = { 0, 1, -3, INFINITY, NAN, PREFIX##_MAX, PREFIX##_MIN, 5 * PREFIX##_TRUE_MIN };      \
		struct random random = { 1 };                                                                          \
		(void)state;                                                                                           \
		for (unsigned i = 0; i < 2 * MATH_ITEMS; i++) {                                                        \
			uint64_t bits = random_next(&random);                                                          \
			T *value = &in[i % 2][i / 2];                                                                  \
			memcpy(value, &bits, sizeof(T));                                                               \
			if (!random_below(&random, 4))                                                                 \
				*value = bits & 1 ? (T)(int16_t)bits / 512 : edges[bits / 2 % ARRAY_SIZE(edges)];      \
		}                                                                                                      \
		machine_launch(machine, "math_" #T, linear_grid(MATH_ITEMS / 64, 64), ARGUMENTS(in[0], in[1], out));   \
		for (unsigned i = 0; i < MATH_ITEMS; i++) {                                                            \
			long double got[MATH_FUNCTIONS], exact[] = { in[0][i] / in[1][i], square_root(in[0][i]) };     \
			for (unsigned function = 0; function < MATH_FUNCTIONS; function++)                             \
				got[function] = out[i][function];                                                      \
			check_math(in[0][i], in[1][i], got, exact,                                                     \
			           (struct precision){ PREFIX##_MANT_DIG, PREFIX##_MIN_EXP, PREFIX##_MAX });           \
		}                                                                                                      \
	}
// NOLINTEND(bugprone-macro-parentheses)
MATH_TEST(float, FLT, sqrtf)
MATH_TEST(double, DBL, sqrt)

static int load_kernels(void **state)
{
	(void)state;
	char options[64];
	snprintf(options, sizeof(options), "-cl-fp32-correctly-rounded-divide-sqrt -DLANES=%u", machine->target->lanes);
	machine_load_opencl(machine, kernels_cl, options);
	return 0;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(work_items_know_their_place),
		cmocka_unit_test(barriers_order_the_waves),
		cmocka_unit_test(atomics_work_in_both_spaces_and_widths),
		cmocka_unit_test(generic_pointers_reach_every_space),
		cmocka_unit_test(matrices_are_multiplied),
		cmocka_unit_test(calls_nest_and_diverge),
		cmocka_unit_test(sub_groups_are_waves),
		cmocka_unit_test(a_spin_lock_within_a_wave_deadlocks),
		cmocka_unit_test(an_acquire_passes_and_invalidates_the_cache),
		cmocka_unit_test(scratch_is_poisoned_and_checked),
		cmocka_unit_test(math_is_accurate_in_float),
		cmocka_unit_test(math_is_accurate_in_double),
	};
	machine = machine_create(target_named(argc > 1 ? argv[1] : ""));
	int failures = cmocka_run_group_tests(tests, load_kernels, NULL);
	machine_destroy(machine);
	return failures;
}
