#include "samples/take_turns.h"

#include <sched.h>
#include <stdbool.h>
#include <stdio.h>

#include "samples/sample.h"
#include "util/clock.h"
#include "util/percentile.h"

#define STOP (-1)
#define DURATION_NS NS_PER_S
#define ANSWER_TIMEOUT_NS (30 * NS_PER_S)
#define SPINS_BEFORE_YIELD 16384

static bool await_turn(struct exchange *exchange, int turn, uint64_t deadline_ns)
{
	/* Acquire, paired with the kernel's release of the turn: its answer is visible after this. */
	for (unsigned spins = 1; atomic_load_explicit(&exchange->turn, memory_order_acquire) != turn; spins++) {
		if (spins % SPINS_BEFORE_YIELD)
			continue;
		if (clock_now_ns() > deadline_ns)
			return false;
		sched_yield(); /* on the CPU device, the kernel may be waiting for this very core */
	}
	return true;
}

static void stop_kernel(struct exchange *exchange)
{
	/* Relaxed: it publishes nothing. */
	atomic_store_explicit(&exchange->turn, STOP, memory_order_relaxed);
}

static double round_trip_ns(struct exchange *exchange, int round)
{
	uint64_t start = clock_now_ns();
	exchange->payload = round;
	/* Release, paired with the kernel's acquire load: it publishes the payload. */
	atomic_store_explicit(&exchange->turn, 2 * round + 1, memory_order_release);
	bool answered = await_turn(exchange, 2 * round + 2, start + ANSWER_TIMEOUT_NS);
	uint64_t end = clock_now_ns();

	uint32_t expected = 3 * round + 1;
	if (answered && exchange->payload == expected)
		return (double)(end - start);
	stop_kernel(exchange);
	if (!answered)
		sample_fail("round %d: the kernel did not answer", round);
	sample_fail("round %d: the kernel answered %u, not %u", round, exchange->payload, expected);
}

void take_turns(struct exchange *exchange, int rounds)
{
	static double trips[MAX_ROUNDS];
	round_trip_ns(exchange, 0); /* includes the launch */

	int count = 0;
	int limit = rounds ? rounds : MAX_ROUNDS;
	uint64_t end = rounds ? NO_DEADLINE : deadline_after_ns(DURATION_NS);
	do {
		trips[count] = round_trip_ns(exchange, count + 1);
	} while (++count < limit && clock_now_ns() < end);
	stop_kernel(exchange);

	sort_doubles(trips, count);
	printf("%d round trips: p50 %.0f ns, p90 %.0f ns, p99 %.0f ns, max %.0f ns\n", count,
	       percentile(trips, count, 50), percentile(trips, count, 90), percentile(trips, count, 99),
	       percentile(trips, count, 100));
}
