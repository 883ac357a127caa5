/* What the tests that run kernels.cl have in common. */
#pragma once

#include "kernels.cl.h"
#include "tests/runtime/agent_helpers.h"
#include "tests/support/sim.h"

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, fixture_close)

static inline int set_up(void **state)
{
	fixture_open(state);
	fixture_load(fixture.agent, kernels_cl);
	return 0;
}

struct spinner {
	_Atomic int *flags;
	hsa_signal_t done;
};

/* Returns once the kernel runs. */
static inline struct spinner start_spinner(const struct test_queue *queue)
{
	struct spinner spinner = { .flags = fixture_allocate(fixture.fine, 2 * sizeof(int)) };
	spinner.done = queue_launch(queue, (struct test_launch){ .kernel = "spin", ARGUMENTS(ADDRESS(spinner.flags)) });
	assert_eventually(spinner.flags[0]);
	return spinner;
}

static inline void finish_spinner(struct spinner spinner)
{
	spinner.flags[1] = 1;
	assert_int_equal(fixture_wait(spinner.done), 0);
}

static inline void store_from_gpu(const struct test_queue *queue, void *place, int value)
{
	struct test_launch launch = { .kernel = "store", ARGUMENTS(ADDRESS(place), value) };
	assert_int_equal(fixture_wait(queue_launch(queue, launch)), 0);
}
