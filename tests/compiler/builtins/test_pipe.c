#include "pipe.cl.h"
#include "tests/compiler/builtins/launch.h"

#define CAPACITY 100
#define GROUP_SIZE 70
#define WORK_ITEMS (2 * GROUP_SIZE)
#define LAPS 4

static void run_with_pipe(cl_kernel kernel, cl_mem pipe, size_t work_items)
{
	cl_test_set(kernel, 1, cl_mem, pipe);
	cl_test_run(kernel, work_items, MIN(work_items, GROUP_SIZE));
}

static void number_from(int first, int *values)
{
	for (int i = 0; i < WORK_ITEMS; i++)
		values[i] = first + i;
}

static void passes_on_exactly_what_it_accepted(void **state)
{
	cl_mem pipe = clCreatePipe(cl.context, 0, sizeof(int), CAPACITY, NULL, NULL);
	int *statuses = cl_test_svm(WORK_ITEMS * sizeof(int)), *values = cl_test_svm(WORK_ITEMS * sizeof(int));
	number_from(0, statuses);
	run_with_pipe(kernel_on(state, "write_each", statuses), pipe, WORK_ITEMS);
	run_with_pipe(kernel_on(state, "read_each", values), pipe, WORK_ITEMS);

	int times_read[WORK_ITEMS] = { 0 }, total = 0;
	for (int i = 0; i < WORK_ITEMS; i++) {
		if (values[i] == -1)
			continue;
		assert_in_range(values[i], 0, WORK_ITEMS - 1);
		times_read[values[i]]++;
		total++;
	}
	assert_int_equal(total, CAPACITY);
	for (int i = 0; i < WORK_ITEMS; i++)
		assert_int_equal(times_read[i], statuses[i] == 0);
	clReleaseMemObject(pipe);
}

static void keeps_reservations_in_order_around_the_ring(void **state)
{
	cl_mem pipe = clCreatePipe(cl.context, 0, sizeof(int), CAPACITY, NULL, NULL);
	int *statuses = cl_test_svm(WORK_ITEMS * sizeof(int)), *values = cl_test_svm(WORK_ITEMS * sizeof(int));
	for (int lap = 0; lap < LAPS; lap++) {
		number_from(lap * WORK_ITEMS, statuses);
		run_with_pipe(kernel_on(state, "write_as_group", statuses), pipe, WORK_ITEMS);
		assert_int_equal(statuses[0] + statuses[GROUP_SIZE], -1); /* only one group fits */
		int first = lap * WORK_ITEMS + (statuses[0] ? GROUP_SIZE : 0);

		run_with_pipe(kernel_on(state, "read_all", values), pipe, 1);
		assert_int_equal(values[0], GROUP_SIZE);
		assert_int_equal(values[1], CAPACITY);
		for (int i = 0; i < GROUP_SIZE; i++)
			assert_int_equal(values[2 + i], first + i);
	}
	clReleaseMemObject(pipe);
}

static int set_up(void **state)
{
	return set_up_program(state, pipe_cl, "-cl-std=CL2.0");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(passes_on_exactly_what_it_accepted),
		cmocka_unit_test(keeps_reservations_in_order_around_the_ring),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
