/* The HSA fixture with kernels.cl loaded, and what several of the runtime's tests do with it. */
#pragma once

#include "tests/runtime/agent_helpers.h"

#include "kernels.cl.h"

/* Long enough for a thread to have stopped spinning, or for something that must not happen to show. */
#define SETTLE_NS (20 * NS_PER_MS)

#define UNMAPPED_ADDRESS 0x3000

static inline int open_with_kernels(void **state)
{
	fixture_open(state);
	fixture_load(fixture.agent, kernels_cl);
	return 0;
}

static inline _Atomic uint32_t *new_flags(void)
{
	return fixture_allocate(fixture.fine, 2 * sizeof(uint32_t));
}

/* Returns once the kernel is running. Setting flags[1] ends it. */
static inline hsa_signal_t start_spinning(const struct test_queue *queue, _Atomic uint32_t *flags)
{
	hsa_signal_t done =
	        queue_launch(queue, (struct test_launch){ .kernel = "spin", .arguments = ARGUMENTS(ADDRESS(flags)) });
	assert_eventually(flags[0] > 0);
	return done;
}

static inline void assert_new_queue_works(hsa_agent_t agent)
{
	struct test_queue queue;
	_Atomic uint32_t *counter = new_flags();
	queue_open(&queue, agent);
	struct test_launch launch = {
		.kernel = "count", .arguments = ARGUMENTS(ADDRESS(counter)), .grid = { 3 }, .agent = agent
	};
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
	assert_int_equal(*counter, 3);
	assert_null(tandem_queue_error(queue.handle));
	assert_ok(hsa_queue_destroy(queue.handle));
}
