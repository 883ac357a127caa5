/* A thread that moves away from its core must keep the cores that it was given, no fewer and no more. */
#include "runtime/agents/cpu/cores.h"

#include "tests/support/test.h"

static cpu_set_t own_cores(void)
{
	cpu_set_t cores;
	assert_int_equal(sched_getaffinity(0, sizeof(cores), &cores), 0);
	return cores;
}

static void a_thread_that_has_moved_has_all_its_cores(void **state)
{
	(void)state;
	if (cores_count() < 2)
		skip();
	assert_true(cores_move_away());
	cpu_set_t after = own_cores();
	assert_true(CPU_EQUAL(&after, cores_all()));
}

static void a_pinned_thread_stays(void **state)
{
	(void)state;
	cpu_set_t only;
	CPU_ZERO(&only);
	CPU_SET(cores_nth(0), &only);
	assert_int_equal(sched_setaffinity(0, sizeof(only), &only), 0);
	assert_false(cores_move_away());
	cpu_set_t after = own_cores();
	assert_true(CPU_EQUAL(&after, &only));
	assert_int_equal(sched_getcpu(), cores_nth(0));
}

int main(void)
{
	cores_open();
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_that_has_moved_has_all_its_cores),
		cmocka_unit_test(a_pinned_thread_stays),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
