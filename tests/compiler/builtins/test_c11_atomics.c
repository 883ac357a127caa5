#include <sched.h>
#include <stdatomic.h>

#include "c11_atomics.cl.h"
#include "tests/compiler/builtins/launch.h"

#define ROUNDS 2000
#define FLAG (-1)
#define MESSAGE 1234

static cl_event start(cl_kernel kernel)
{
	const size_t one = 1;
	cl_event event;
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &one, &one, 0, NULL, &event));
	assert_cl(clFlush(cl.queue));
	return event;
}

static int wait_with(void **state, const char *kernel)
{
	atomic_int *p = cl_test_svm(4 * sizeof(*p));
	cl_event event = start(kernel_on(state, kernel, p));
	assert_eventually(p[1] == 1);
	sleep_ns(2 * NS_PER_MS);
	assert_int_equal(p[3], 0);
	p[2] = MESSAGE;
	p[0] = FLAG;
	assert_cl(cl_test_outcome(event));
	assert_int_equal(p[3], MESSAGE);
	return p[0];
}

static void plain_reads_see_the_host(void **state)
{
	assert_int_not_equal(wait_with(state, "count"), FLAG);
	assert_int_not_equal(wait_with(state, "count_with_fence"), FLAG);
	assert_in_range(wait_with(state, "count_to_ten"), 0, 9);
	assert_in_range(wait_with(state, "count_to_ten_with_fence"), 0, 9);
	/* Every power of three leaves 1 or 3 when divided by 8. */
	assert_int_equal(wait_with(state, "triple") & 5, 1);
	assert_int_equal(wait_with(state, "triple_with_fence") & 5, 1);
}

struct contest {
	atomic_int started, rounds;
	atomic_int added, swapped, locked_count;
	atomic_int lock;
	atomic_ulong subtracted;
};

static void calls_are_atomic_against_the_host(void **state)
{
	struct contest *contest = cl_test_svm(sizeof(*contest));
	contest->rounds = ROUNDS;
	cl_event event = start(kernel_on(state, "contend", contest));
	assert_eventually(contest->started);

	uint64_t deadline = deadline_after_ns(TEST_TIMEOUT_NS);
	int ours = 0;
	for (; contest->locked_count - ours < ROUNDS; ours++) {
		assert_true(clock_now_ns() < deadline);
		contest->added++;
		contest->swapped++;
		contest->subtracted--;
		assert_eventually(!atomic_exchange(&contest->lock, 1));
		contest->locked_count = contest->locked_count + 1;
		contest->lock = 0;
		sched_yield();
	}
	assert_cl(cl_test_outcome(event));
	assert_int_equal(contest->added, ROUNDS + ours);
	assert_int_equal(contest->swapped, ROUNDS + ours);
	assert_int_equal(contest->locked_count, ROUNDS + ours);
	assert_int_equal(-contest->subtracted, ROUNDS + ours);
}

static void calls_return_old_values(void **state)
{
	static const cl_long expected[] = { -5, 3, -7, 0xc, 0xf, 0x6, 0x3, UINT32_MAX, false, 3 };
	cl_long *out = cl_test_svm(sizeof(expected));
	cl_test_run(kernel_on(state, "return_old_values", out), 1, 1);
	assert_memory_equal(out, expected, sizeof(expected));
}

static int set_up(void **state)
{
	return set_up_program(state, c11_atomics_cl, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_reads_see_the_host),
		cmocka_unit_test(calls_are_atomic_against_the_host),
		cmocka_unit_test(calls_return_old_values),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
