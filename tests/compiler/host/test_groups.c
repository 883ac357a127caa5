/* Work-items, barriers and the host's built-in functions, optimised, unoptimised and for the debugger. */
#include <limits.h>
#include <stdlib.h>

#include "groups.cl.h"
#include "tests/compiler/host/program.h"

#define ITEMS 150
#define GROUP 64

/* The last group is smaller. */
static const struct range line = { .grid = { ITEMS }, .group = { GROUP } };
static struct program program;

static int first_of_group(int item)
{
	return item / GROUP * GROUP;
}

static int size_of_group(int item)
{
	return MIN(GROUP, ITEMS - first_of_group(item));
}

struct ids {
	uint64_t dimensions, local_linear;
	struct {
		uint64_t global, local, group, size, enqueued_size, grid, groups, offset;
	} in[4];
};

static struct ids expected_ids(const struct range *range, uint32_t item)
{
	struct ids ids = { .dimensions = 3, .in[3] = { .size = 1, .enqueued_size = 1, .grid = 1, .groups = 1 } };
	for (unsigned d = 0, stride = 1; d < 3; item /= range->grid[d++]) {
		uint32_t place = item % range->grid[d], group = range->group[d];
		ids.in[d].global = range->offset[d] + place;
		ids.in[d].local = place % group;
		ids.in[d].group = place / group;
		ids.in[d].size = MIN(group, range->grid[d] - place / group * group);
		ids.in[d].enqueued_size = group;
		ids.in[d].grid = range->grid[d];
		ids.in[d].groups = divide_up(range->grid[d], group);
		ids.in[d].offset = range->offset[d];
		ids.local_linear += ids.in[d].local * stride;
		stride *= ids.in[d].size;
	}
	return ids;
}

static void work_items_know_their_place(void **state)
{
	(void)state;
	static const uint64_t offsets[] = { 0, 1000, INT32_MAX - 20, UINT32_MAX - 20, UINT64_C(1) << 40 };
	for (unsigned i = 0; i < ARRAY_SIZE(offsets); i++) {
		struct range range = { .grid = { 75, 5, 3 },
			               .group = { 20, 2, 2 },
			               .offset = { offsets[i], 7, offsets[i] } };
		uint32_t count = range.grid[0] * range.grid[1] * range.grid[2];
		struct ids *out = calloc(count, sizeof(*out));
		RUN(&program, "ids", range, out);
		for (uint32_t item = 0; item < count; item++) {
			struct ids expected = expected_ids(&range, item);
			assert_memory_equal(&out[item], &expected, sizeof(expected));
		}
		free(out);
	}
}

static void values_live_across_barriers(void **state)
{
	(void)state;
	int out[ITEMS];
	struct {
		int *out;
		uint32_t ring;
		int turns;
	} arguments = { out, 256, 21 };
	program_run(&program, "rotations", line, &arguments, sizeof(arguments));
	for (int item = 0; item < ITEMS; item++) {
		int value = item, seen = 0, place = item % GROUP;
		for (int turn = 0; turn < arguments.turns; turn++) {
			value = first_of_group(item) + (place + turn + 1) % size_of_group(item);
			seen += value % 8 == place % 8 ? turn : 0;
		}
		assert_int_equal(out[item], value + 1000 * seen + 1000000 * (item & 1));
	}
}

static void work_items_may_return_before_a_barrier(void **state)
{
	(void)state;
	enum {
		COUNT = 19
	};
	int out[ITEMS] = { 0 };
	RUN(&program, "reverse_some", line, out, (void *)COUNT);
	for (int item = 0; item < ITEMS; item++)
		assert_int_equal(out[item], item % GROUP < COUNT ? first_of_group(item) + COUNT - 1 - item % GROUP : 0);
}

static int sum_from_to(int first, int last)
{
	return (first + last) * (last - first + 1) / 2;
}

static void those_that_return_leave_the_loop_of_the_rest_alone(void **state)
{
	(void)state;
	enum {
		TURNS = 70
	};
	int out[ITEMS] = { 0 };
	RUN(&program, "leave_one_by_one", line, out, (void *)TURNS);
	for (int item = 0; item < ITEMS; item++)
		assert_int_equal(out[item], sum_from_to(0, TURNS - item % GROUP - 1));
}

static void collectives_combine_the_group(void **state)
{
	(void)state;
	int out[ITEMS][7];
	RUN(&program, "collectives", line, out);
	for (int item = 0; item < ITEMS; item++) {
		int first = first_of_group(item), last = first + size_of_group(item) - 1;
		int expected[] = {
			sum_from_to(first, last),
			sum_from_to(first, item),
			item == first ? INT_MIN : item - 1,
			first,
			last,
			first == 0,
			first != 0,
		};
		assert_memory_equal(out[item], expected, sizeof(expected));
	}
}

static void generic_pointers_know_their_space(void **state)
{
	(void)state;
	enum {
		GLOBAL = 1,
		LOCAL = 2 + 8,
		PRIVATE = 4
	};
	int out[ITEMS][4], on_stack[ITEMS];
	RUN(&program, "spaces", line, out, (void *)true);
	RUN(&program, "stack_spaces", line, on_stack);
	for (int item = 0; item < ITEMS; item++) {
		assert_memory_equal(out[item], ((int[]){ GLOBAL, LOCAL, PRIVATE, GLOBAL * 7 }), sizeof(out[item]));
		assert_int_equal(on_stack[item], PRIVATE);
	}
}

static void each_work_item_has_its_own_structure(void **state)
{
	(void)state;
	int out[ITEMS];
	struct {
		int *out;
		char tag;
		int values[4];
	} arguments = { out, 5, { 10, 20, 30, 40 } };
	program_run(&program, "changes_structure", line, &arguments, sizeof(arguments));
	for (int item = 0; item < ITEMS; item++)
		assert_int_equal(out[item], 105);
}

static void division_never_traps(void **state)
{
	(void)state;
	int out[ITEMS], a[ITEMS], b[ITEMS];
	for (int item = 0; item < ITEMS; item++) {
		a[item] = item % 2 ? INT_MIN : item * 1000;
		b[item] = item % 7 - 3;
	}
	RUN(&program, "divides", line, out, a, b);
	for (int item = 0; item < ITEMS; item += 2) {
		int64_t x = a[item], y = b[item];
		if (y)
			assert_int_equal(out[item], x / y + x % y + (uint32_t)x / (uint32_t)y + ((x << 32) / y >> 32));
	}
}

static void work_items_get_past_a_lock(void **state)
{
	(void)state;
	int lock = 0, count = 0;
	RUN(&program, "locks", line, &lock, &count);
	assert_int_equal(count, sum_from_to(0, ITEMS - 1));
}

static void what_is_read_under_a_lock_is_each_work_items_own(void **state)
{
	(void)state;
	int lock = 0, next = 0, tickets[ITEMS] = { 0 };
	RUN(&program, "draws_tickets", line, &lock, &next, tickets);
	for (int ticket = 0; ticket < ITEMS; ticket++)
		assert_int_equal(tickets[ticket], 1);
}

static void kernels_change_signals(void **state)
{
	(void)state;
	int64_t kind_and_value[2] = { 0 };
	RUN(&program, "signals", ((struct range){ .grid = { 1 } }), kind_and_value);
	assert_int_equal(kind_and_value[1], 42);
	assert_int_equal(last_changed_signal, (uintptr_t)kind_and_value);
}

static const char *options;

static int build(void **state)
{
	(void)state;
	program = program_build(groups_cl, "host", options);
	return 0;
}

static int release(void **state)
{
	(void)state;
	program_free(&program);
	return 0;
}

int main(void)
{
	static const char *const variants[] = { "-cl-std=CL2.0", "-cl-std=CL3.0 -g",
		                                "-cl-std=CL2.0 -g -cl-opt-disable" };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(work_items_know_their_place),
		cmocka_unit_test(values_live_across_barriers),
		cmocka_unit_test(work_items_may_return_before_a_barrier),
		cmocka_unit_test(those_that_return_leave_the_loop_of_the_rest_alone),
		cmocka_unit_test(collectives_combine_the_group),
		cmocka_unit_test(generic_pointers_know_their_space),
		cmocka_unit_test(each_work_item_has_its_own_structure),
		cmocka_unit_test(division_never_traps),
		cmocka_unit_test(work_items_get_past_a_lock),
		cmocka_unit_test(what_is_read_under_a_lock_is_each_work_items_own),
		cmocka_unit_test(kernels_change_signals),
	};
	int failures = 0;
	for (unsigned i = 0; i < ARRAY_SIZE(variants); i++) {
		options = variants[i];
		failures += cmocka_run_group_tests_name(options, tests, build, release);
	}
	return failures;
}
