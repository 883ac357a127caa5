/* A trap fails its launch at once, whatever the other work-items do, and whether or not the GPU saves waves. */
#include <stdatomic.h>
#include <stdio.h>

#include "tests/support/opencl.h"
#include "tests/support/process.h"
#include "traps.cl.h"

#define ITEMS 32 /* one wave on every chip */
#define TRAPPING_ITEM 7

struct shared {
	atomic_int stop;
	int in[ITEMS];
	atomic_int turns[ITEMS];
	int last_words;
};

static cl_program program;

static cl_event launch(cl_command_queue queue, const char *name, struct shared *shared, size_t items)
{
	cl_kernel kernel = cl_test_kernel(program, name);
	cl_test_set_svm(kernel, 0, shared);
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &(size_t){ ITEMS }, 0, NULL, &event));
	assert_cl(clFlush(queue));
	return event;
}

static void a_resident_kernel_fails_only_if_it_traps(void **state)
{
	struct shared *shared = cl_test_svm(sizeof(*shared));
	cl_command_queue queue = cl_test_queue(0);
	shared->stop = 1;
	assert_int_equal(cl_test_outcome(launch(queue, *state, shared, ITEMS)), CL_COMPLETE);
	for (int item = 0; item < ITEMS; item++)
		assert_int_equal(shared->turns[item], 1);

	*shared = (struct shared){ .in[TRAPPING_ITEM] = -3 };
	cl_event event = launch(queue, *state, shared, ITEMS);
	assert_eventually(cl_test_status(event) <= CL_COMPLETE || shared->turns[0] > 1);
	shared->stop = 1;
	assert_true(cl_test_outcome(event) < 0);
	assert_in_range(shared->turns[0], 0, 1);
	assert_int_equal(shared->last_words, -3);
}

static void a_trap_behind_a_loop_does_not_hurry_the_loop(void **state)
{
	(void)state;
	struct shared *shared = cl_test_svm(sizeof(*shared));
	cl_event event = launch(cl_test_queue(0), "only_after_serving", shared, ITEMS);
	for (int item = 0; item < ITEMS; item++)
		assert_eventually(shared->turns[item]);
	shared->stop = 1;
	assert_true(cl_test_outcome(event) < 0);
}

static void a_trap_never_passes_for_success(void **state)
{
	(void)state;
	struct shared *shared = cl_test_svm(sizeof(*shared));
	for (size_t groups = 1; groups <= 1024; groups *= 4) {
		cl_command_queue queue = cl_test_queue(0);
		cl_event trapping = launch(queue, "all_trap", shared, groups * ITEMS);
		cl_event next = launch(queue, "leave_a_mark", shared, ITEMS);
		assert_true(cl_test_outcome(trapping) < 0);
		/* If it was enqueued after the failure, it runs. */
		assert_true(cl_test_outcome(next) < 0 || shared->last_words);
		shared->last_words = 0;
	}
	assert_int_equal(cl_test_outcome(launch(cl_test_queue(0), "leave_a_mark", shared, ITEMS)), CL_COMPLETE);
}

static void a_wave_without_vector_registers_still_reports(void **state)
{
	(void)state;
	const char *target = getenv("TEST_TARGET");
	if (!target || strncmp(target, "gfx11", strlen("gfx11")) != 0)
		skip();
	unsigned failures = cl_test_failure_count();
	cl_event event = launch(cl_test_queue(0), "store_astray_and_release_registers", cl_test_svm(1), ITEMS);
	assert_true(cl_test_outcome(event) < 0);
	assert_eventually(cl_test_failure_count() > failures);
	assert_contains(cl_test_failure_text(), "outside every segment");
}

static int build(void **state)
{
	cl_test_setup(state);
	const char *options = getenv("TEST_OPTIONS");
	char all[256];
	snprintf(all, sizeof(all), "-cl-std=CL2.0 %s", options ? options : "");
	program = cl_test_program(traps_cl, all);
	return 0;
}

#define TRAPS(kernel) { "traps_" #kernel, a_resident_kernel_fails_only_if_it_traps, NULL, NULL, #kernel }

int main(void)
{
	const struct CMUnitTest tests[] = {
		TRAPS(plainly),
		TRAPS(and_returns),
		TRAPS(and_breaks),
		TRAPS(and_is_unreachable),
		TRAPS(for_either_reason),
		TRAPS(under_two_branches),
		TRAPS(in_a_switch),
		TRAPS(in_an_inner_loop),
		TRAPS(after_a_loop),
		TRAPS(in_a_function),
		TRAPS(in_a_real_call),
		TRAPS(in_a_function_that_returns),
		TRAPS(at_a_shared_label),
		TRAPS(before_the_loop),
		cmocka_unit_test(a_trap_behind_a_loop_does_not_hurry_the_loop),
		cmocka_unit_test(a_trap_never_passes_for_success),
		cmocka_unit_test(a_wave_without_vector_registers_still_reports),
	};
	return cmocka_run_group_tests(tests, build, cl_test_teardown);
}
