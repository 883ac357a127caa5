/* The HSA fixture with kernels.cl loaded, and what several of the runtime's tests do with it. */
#pragma once

#include "tests/runtime/agent_helpers.h"

#include "kernels.cl.h"

/* Long enough for a thread to have stopped spinning, or for something that must not happen to show. */
#define SETTLE_NS (20 * NS_PER_MS)

#define PAGE_BYTES ((size_t)4096)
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

/* Adds 1 to the first cell, 2 to the next, and so on. Returns the completion signal's value. */
static inline hsa_signal_value_t add_positions(uint32_t *cells, uint32_t count)
{
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	struct test_launch launch = { .kernel = "add_position",
		                      .arguments = ARGUMENTS(ADDRESS(cells)),
		                      .grid = { count },
		                      .group = { MIN(count, 64) } };
	hsa_signal_value_t value = fixture_wait(queue_launch(&queue, launch));
	assert_ok(hsa_queue_destroy(queue.handle));
	return value;
}

/* Plays against the kernel `rally`, which needs fine-grained memory. */
static inline void assert_flags_are_live(_Atomic uint32_t *flags)
{
	const uint32_t rounds = 3;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	flags[0] = 0;
	hsa_signal_t done = queue_launch(
	        &queue, (struct test_launch){ .kernel = "rally", .arguments = ARGUMENTS(ADDRESS(flags), rounds) });
	for (uint32_t round = 0; round < rounds; round++) {
		flags[1] = round + 100;
		flags[0]++;
		assert_eventually(flags[0] == 2 * round + 2);
		assert_int_equal(flags[1], 2 * (round + 100));
	}
	assert_int_equal(fixture_wait(done), 0);
	assert_ok(hsa_queue_destroy(queue.handle));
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
