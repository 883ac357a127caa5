/* Kernels whose results a compiler once got wrong, and their neighbours, against the same in C. */
#include <stdio.h>

#include "results.cl.h"
#include "tests/support/opencl.h"
#include "util/random.h"

#define ITEMS 256
#define WORDS 2048

static cl_program program;
static int out[WORDS], in[WORDS];

static int set_up(void **state)
{
	cl_test_setup(state);
	char options[64];
	snprintf(options, sizeof(options), "-cl-std=CL3.0 -DITEMS=%d", ITEMS);
	program = cl_test_program(results_cl, options);
	struct random random = { 1 };
	for (int i = 0; i < WORDS; i++)
		in[i] = (int)random_below(&random, 1000);
	in[ITEMS] = ITEMS;
	return 0;
}

static void run_grid(const char *name, cl_uint dimensions, const size_t *grid, const size_t *group)
{
	int cells[WORDS];
	for (int i = 0; i < WORDS; i++)
		cells[i] = 1000 + i;
	memset(out, 0x55, sizeof(out));
	cl_kernel kernel = cl_test_kernel(program, name);
	cl_mem results = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(out), out);
	cl_test_set(kernel, 0, cl_mem, results);
	cl_test_set(kernel, 1, cl_mem, cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(cells), cells));
	cl_test_set(kernel, 2, cl_mem, cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(in), in));
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, dimensions, NULL, grid, group, 0, NULL, NULL));
	cl_test_read(results, out, sizeof(out));
}

static void run_group(const char *name, size_t items)
{
	run_grid(name, 1, &items, &items);
}

static void assert_old_values(int partner)
{
	for (int i = 0; i < ITEMS; i++)
		assert_int_equal(out[i], in[i] & 1 ? 1000 + (i ^ partner) : -1);
}

static void a_load_under_a_branch_stays_above_the_store(void **state)
{
	(void)state;
	run_group("take_adjacent", ITEMS);
	assert_old_values(0);
	run_group("take_scattered", ITEMS);
	assert_old_values(5);
}

static void so_it_does_in_a_loop_of_one_work_item(void **state)
{
	(void)state;
	run_group("take_in_loop", 1);
	assert_old_values(0);
}

static void one_work_items_load_survives_a_barrier(void **state)
{
	(void)state;
	static const char *const names[] = { "leader_in_local_memory", "leader_in_program_variable", "leader_in_buffer",
		                             "leader_with_call_and_reduction" };
	static const int sizes[] = { 1, 2, 8, 33, 64, 203 };
	for (size_t n = 0; n < ARRAY_SIZE(names); n++) {
		for (size_t s = 0; s < ARRAY_SIZE(sizes); s++) {
			run_group(names[n], sizes[s]);
			for (int i = 0; i < sizes[s]; i++)
				assert_int_equal(out[i], 7);
		}
	}
}

static void continue_skips_a_swizzle(void **state)
{
	(void)state;
	run_group("swizzle_after_continue", ITEMS);
	for (int i = 0; i < ITEMS; i++) {
		int at = i, is_swapped = false;
		for (int left = in [i + 7] & 3; left > 0; left--) {
			bool enters = in[i + 3] & 3, steps = enters && (in[at] & 2);
			at += steps ? 2 : 0;
			is_swapped ^= !enters || steps || !(in[i + 11] & 1);
		}
		assert_int_equal(out[2 * i], at * 10000 + 1000 + i + is_swapped);
		assert_int_equal(out[2 * i + 1], at * 10000 + 1000 + i + !is_swapped);
	}
}

static void an_array_of_float3_can_be_indexed(void **state)
{
	(void)state;
	run_group("padded_array", ITEMS);
	for (int i = 0; i < ITEMS; i++) {
		int own = in[i] + in[i + 1] + in[i + 2], sums[8] = { own, in[0] + in[1] + in[2], own + 3 };
		assert_int_equal(out[i], sums[in[i + 3] & 1 ? in[i + 4] & 7 : 2] + sums[i & 7]);
	}
}

static void smaller_last_groups_count_their_own_work_items(void **state)
{
	(void)state;
	static const struct {
		const char *name;
		size_t grid[3], group[3];
	} launches[] = {
		{ "places", { 6, 2, 1 }, { 4, 2, 1 } },
		{ "places", { 45, 13, 1 }, { 24, 9, 1 } },
		{ "places", { 13, 8, 7 }, { 7, 5, 4 } },
		{ "places_in_rows_of_a_wave", { 70, 3, 1 }, { 64, 2, 1 } },
	};
	for (size_t n = 0; n < ARRAY_SIZE(launches); n++) {
		const size_t *grid = launches[n].grid;
		run_grid(launches[n].name, 3, grid, launches[n].group);
		for (size_t i = 0; i < grid[0] * grid[1] * grid[2]; i++)
			if (out[i])
				fail_msg("in launch %zu, work-item %zu failed the checks 0x%x", n, i, out[i]);
	}
}

static void an_inner_loop_ends_before_the_barrier(void **state)
{
	(void)state;
	run_group("count_then_meet", ITEMS);
	for (int i = 0; i < ITEMS; i++) {
		int next = (i + 1) % ITEMS;
		assert_int_equal(out[i], 3 * (1000 + next) + (1 + 2 + 3) * (next % 8 + 1));
	}
}

static void a_called_function_reaches_local_memory(void **state)
{
	(void)state;
	run_group("generic_in_a_call", ITEMS);
	for (int i = 0; i < ITEMS; i++)
		assert_int_equal(out[i], 1000 + i + in[i] * (1 + in[i] % 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_inner_loop_ends_before_the_barrier),
		cmocka_unit_test(a_load_under_a_branch_stays_above_the_store),
		cmocka_unit_test(so_it_does_in_a_loop_of_one_work_item),
		cmocka_unit_test(one_work_items_load_survives_a_barrier),
		cmocka_unit_test(continue_skips_a_swizzle),
		cmocka_unit_test(an_array_of_float3_can_be_indexed),
		cmocka_unit_test(smaller_last_groups_count_their_own_work_items),
		cmocka_unit_test(a_called_function_reaches_local_memory),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
