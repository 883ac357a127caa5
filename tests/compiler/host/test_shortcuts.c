/* The vectoriser's shortcuts through memory, where they apply and where they must not, against unoptimised code. */
#include <sys/mman.h>

#include "shortcuts.cl.h"
#include "tests/compiler/host/program.h"
#include "util/random.h"

#define WORDS 8192
#define GROUP 48
#define OPTIONS "-cl-std=CL2.0 -DWORDS=8192 -DGROUP=48 -DITEMS=131"
#define ITEMS 131
#define PAGE_BYTES 4096
#define BYTES (WORDS * sizeof(uint32_t))
#define INDEX_RANGE (UINT64_C(1) << 32)

static const struct range usual_range = { .grid = { ITEMS }, .group = { GROUP } };
static struct range range;
static struct program plain, optimised[2];
/* Each lies between inaccessible pages. The last page that a 32-bit index reaches from `in` is accessible too. */
static uint32_t *out, *in;

static void *map_buffer(void)
{
	char *outer = mmap(NULL, INDEX_RANGE + 3 * (size_t)PAGE_BYTES, PROT_NONE,
	                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	assert_true(outer != MAP_FAILED);
	assert_int_equal(mprotect(outer + PAGE_BYTES, BYTES, PROT_READ | PROT_WRITE), 0);
	assert_int_equal(mprotect(outer + INDEX_RANGE, 2 * (size_t)PAGE_BYTES, PROT_READ), 0);
	return outer + PAGE_BYTES;
}

static int set_up(void **state)
{
	(void)state;
	plain = program_build(shortcuts_cl, "x86-64", OPTIONS " -cl-opt-disable");
	optimised[0] = program_build(shortcuts_cl, "x86-64", OPTIONS);
	optimised[1] = program_build(shortcuts_cl, "host", OPTIONS " -tandem-explain");
	range = usual_range;
	out = map_buffer();
	in = map_buffer();
	return 0;
}

static void run(const struct program *program, const char *kernel, const uint32_t *from, int64_t first, int64_t second)
{
	struct random random = { 1 };
	for (size_t i = 0; i < WORDS; i++) {
		out[i] = random_next(&random);
		in[i] = random_next(&random);
	}
	RUN(program, kernel, range, out, from, (void *)first, (void *)second);
}

static void check(const char *kernel, const uint32_t *from, int64_t first, int64_t second)
{
	static uint32_t expected[2][WORDS];
	run(&plain, kernel, from, first, second);
	memcpy(expected[0], out, BYTES);
	memcpy(expected[1], in, BYTES);
	for (size_t i = 0; i < ARRAY_SIZE(optimised); i++) {
		run(&optimised[i], kernel, from, first, second);
		if (memcmp(expected[0], out, BYTES) != 0 || memcmp(expected[1], in, BYTES) != 0)
			fail_msg("%s(%ld, %ld) differs in build %zu", kernel, (long)first, (long)second, i);
	}
}

static void every_kernel_gets_vector_code(void **state)
{
	(void)state;
	struct compile_request request = source_request(COMPILE_BUILD, shortcuts_cl, OPTIONS " -tandem-explain");
	request.target = "x86-64-v3";
	struct compile_result result = expect_status(&request, COMPILE_OK);
	if (strstr(result.log, "one work-item at a time"))
		fail_msg("%s", result.log);
	compile_result_free(&result);
}

static void a_sum_may_lie_in_the_row_that_it_adds_up(void **state)
{
	(void)state;
	static const char *const kernels[] = { "sum_of_row", "sum_of_row_backwards", "two_sums" };
	static const int lengths[] = { 0, 1, 7, 8, 9, 30 }, places[] = { 0, 1, 6, 7, 8, 9, 29, 30, 39 };
	for (size_t k = 0; k < ARRAY_SIZE(kernels); k++) {
		for (size_t i = 0; i < ARRAY_SIZE(lengths) * ARRAY_SIZE(places); i++) {
			check(kernels[k], in, lengths[i / ARRAY_SIZE(places)], places[i % ARRAY_SIZE(places)]);
			check(kernels[k], out, lengths[i / ARRAY_SIZE(places)], places[i % ARRAY_SIZE(places)]);
		}
	}
}

static void reading_ahead_stops_at_the_end_of_memory(void **state)
{
	(void)state;
	for (int pitch = 0; pitch < 12; pitch++) {
		check("ragged_uchars", in, pitch, 41);
		check("ragged_uints", in, pitch, 41);
		check("ragged_ulongs", in, pitch, 41);
	}
}

static void and_where_an_index_wraps_around(void **state)
{
	(void)state;
	check("row_that_wraps", in + 33, 3, 50);
}

static void members_keep_their_order_with_other_accesses(void **state)
{
	(void)state;
	for (int i = 0; i < 25; i++) {
		check("members", in, i / 5, i % 5);
		check("members", out, i / 5, i % 5);
	}
}

static void elements_come_apart_and_together(void **state)
{
	(void)state;
	for (int i = 0; i < 4; i++) {
		check("colours", in, 1 + i / 2 * 6, i % 2);
		check("components", in, 1 + i / 2, 1 + i % 2);
	}
	check("mirrored_triples", in, 0, 0);
}

static void inactive_lanes_neither_fault_nor_write(void **state)
{
	(void)state;
	for (int first = 0; first < 10; first += 3) {
		check("bytes_at_the_edges", in, first, 50 + first / 2);
		check("some_local_cells", in, first, 0);
	}
}

static void only_named_address_spaces_are_apart(void **state)
{
	(void)state;
	check("sum_beside_local_memory", in, 20, false);
	check("sum_beside_local_memory", in, 20, true);
}

static void an_increment_need_not_be_one(void **state)
{
	(void)state;
	for (int increment = -2; increment < 4; increment++)
		check("increment", in, increment, 700);
}

static void a_shared_divisor_divides_exactly(void **state)
{
	(void)state;
	static const int divisors[] = { 1, -1, 2, 3, -7, 49, 641, 65535, 65537, 6700417, INT32_MAX, INT32_MIN };
	for (size_t i = 0; i < ARRAY_SIZE(divisors); i++)
		check("quotients", in, divisors[i], 0);
}

static void guesses_about_edges_may_fail(void **state)
{
	(void)state;
	for (int i = 0; i < 6; i++)
		check("neighbours_at_edges", in, (int[]){ 1, 2, 40 }[i / 2], 3 + i % 2 * 20);
}

static void a_counted_loop_takes_each_place_once(void **state)
{
	(void)state;
	check("append", in, 100, 30);
}

static void a_volatile_id_keeps_its_value(void **state)
{
	(void)state;
	check("volatile_id", in, 9, 0);
}

static void volatile_local_memory_keeps_its_values(void **state)
{
	(void)state;
	check("volatile_cells", in, 1, 0);
	check("volatile_cells", in, 8, 0);
}

static void a_variable_may_advance_in_several_steps(void **state)
{
	(void)state;
	check("steps_between_barriers", in, 9, 4);
	check("steps_between_barriers", in, 1, 0);
}

static void only_active_lanes_update_a_shared_word(void **state)
{
	(void)state;
	for (int i = 0; i < 4; i++)
		check("shared_extremes", in, (int[]){ 1, 2, 9, 40 }[i], 0);
}

static void inactive_lanes_keep_their_private_arrays(void **state)
{
	(void)state;
	check("sorted_cells", in, 40, 39);
	check("sorted_cells", in, 9, 0);
}

static void a_filling_loop_fills_no_more(void **state)
{
	(void)state;
	for (int i = 0; i < 8; i++)
		check("filled_cells", in, (int[]){ 0, 1, 17, 40 }[i / 2], 1 + i % 2);
}

static void groups_of_any_width_may_run_as_one(void **state)
{
	(void)state;
	for (uint32_t width = 1; width <= 12; width++) {
		range = (struct range){ .grid = { ITEMS, 5 }, .group = { width, 3 } };
		check("gathered_columns", in, 300, 0);
	}
	range = usual_range;
}

static void a_group_may_be_a_column(void **state)
{
	(void)state;
	for (uint32_t height = 5; height <= 40; height += 7) {
		range = (struct range){ .grid = { 3, 40 }, .group = { 1, height } };
		check("columns", in, 0, 0);
	}
	range = usual_range;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_kernel_gets_vector_code),
		cmocka_unit_test(a_sum_may_lie_in_the_row_that_it_adds_up),
		cmocka_unit_test(reading_ahead_stops_at_the_end_of_memory),
		cmocka_unit_test(and_where_an_index_wraps_around),
		cmocka_unit_test(members_keep_their_order_with_other_accesses),
		cmocka_unit_test(elements_come_apart_and_together),
		cmocka_unit_test(inactive_lanes_neither_fault_nor_write),
		cmocka_unit_test(only_named_address_spaces_are_apart),
		cmocka_unit_test(an_increment_need_not_be_one),
		cmocka_unit_test(a_shared_divisor_divides_exactly),
		cmocka_unit_test(guesses_about_edges_may_fail),
		cmocka_unit_test(a_counted_loop_takes_each_place_once),
		cmocka_unit_test(a_volatile_id_keeps_its_value),
		cmocka_unit_test(volatile_local_memory_keeps_its_values),
		cmocka_unit_test(a_variable_may_advance_in_several_steps),
		cmocka_unit_test(only_active_lanes_update_a_shared_word),
		cmocka_unit_test(inactive_lanes_keep_their_private_arrays),
		cmocka_unit_test(a_filling_loop_fills_no_more),
		cmocka_unit_test(a_group_may_be_a_column),
		cmocka_unit_test(groups_of_any_width_may_run_as_one),
	};
	return cmocka_run_group_tests(tests, set_up, NULL);
}
