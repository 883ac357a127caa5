/* Under cl_amd_c11_atomics, no operator loses an update. */
#include <stdio.h>
#include <string.h>

#include "c11_operators.cl.h"
#include "tests/support/opencl.h"

#define ITEMS 64
#define DOUBLINGS (ITEMS / 16)
#define CELLS 13
#define FLOAT_CELLS 9
#define TICKETS_EACH 3
#define START (1 << 20)

static void run(cl_program program, const char *name, void *cells, void *other, size_t items)
{
	cl_kernel kernel = cl_test_kernel(program, name);
	cl_test_set_svm(kernel, 0, cells);
	cl_test_set_svm(kernel, 1, other);
	cl_test_run(kernel, items, items);
}

static void expect_results(cl_program program, const char *kernel, size_t cell_count)
{
	static const cl_long before[CELLS] = { 0, 0, 0, START, START, 0, START, 1, START, 0, 0xfff0000, 1, START };
	static const cl_long after[CELLS] = {
		ITEMS,
		ITEMS,
		ITEMS,
		START - ITEMS,
		START - ITEMS,
		4 * ITEMS,
		START - 2 * ITEMS,
		1 << DOUBLINGS,
		START >> DOUBLINGS,
		ITEMS,
		0xf00ffff,
		1 << DOUBLINGS,
		START >> DOUBLINGS,
	};
	cl_long *values = memcpy(cl_test_svm(sizeof(before)), before, sizeof(before));
	cl_uint *tickets = cl_test_svm(ITEMS * sizeof(*tickets));
	void *cells = cl_test_svm(sizeof(before));
	run(program, "set", cells, values, CELLS);
	run(program, kernel, cells, tickets, ITEMS);
	run(program, "get", cells, values, CELLS);
	for (size_t i = 0; i < cell_count; i++)
		if (values[i] != after[i])
			fail_msg("%s left %ld in cell %zu, not %ld", kernel, values[i], i, after[i]);
	for (size_t i = 0; i < ITEMS; i++)
		assert_int_equal(tickets[i], TICKETS_EACH);
}

static void every_operator_is_one_step(void **state)
{
	(void)state;
	static const struct {
		const char *name, *options;
		bool is_integer;
	} types[] = {
		{ "int", "", true },
		{ "uint", "-g -cl-opt-disable", true },
		{ "long", "-cl-std=CL1.1", true },
		{ "ulong", "-g", true },
		{ "float", "", false },
		{ "double", "", false },
	};
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		char options[128];
		snprintf(options, sizeof(options), "-DTYPE=atomic_%s -DPLAIN=%s -DIS_INTEGER=%d %s", types[i].name,
		         types[i].name, types[i].is_integer, types[i].options);
		cl_program program = cl_test_program(c11_operators_cl, options);
		expect_results(program, "in_global", types[i].is_integer ? CELLS : FLOAT_CELLS);
		expect_results(program, "in_local", types[i].is_integer ? CELLS : FLOAT_CELLS);
	}
}

/* On the CPU device only work-groups contend, each on a core of its own. */
static void groups_lose_no_update(void **state)
{
	(void)state;
	static const char source[] = "#pragma OPENCL EXTENSION cl_amd_c11_atomics : enable\n"
	                             "kernel void k(global atomic_int *p) { p[0]++; p[1] += 1.0; }";
	size_t items = cl.is_gpu ? 256 : 1 << 22;
	int *counts = cl_test_svm(2 * sizeof(*counts));
	cl_kernel kernel = cl_test_kernel(cl_test_program(source, "-Werror"), "k");
	cl_test_set_svm(kernel, 0, counts);
	cl_test_run(kernel, items, ITEMS);
	assert_int_equal(counts[0], items);
	assert_int_equal(counts[1], items);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_operator_is_one_step),
		cmocka_unit_test(groups_lose_no_update),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
