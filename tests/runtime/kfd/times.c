/* The times of dispatches, where the GPU's counters have other origins or, with SUSPENDS set, start again. */
#include "tests/runtime/kfd/fixture.h"

#define SPIN_NS (20 * NS_PER_MS)
/* The counter runs a little fast. */
#define DRIFT_NS (100 * NS_PER_US)
/* Where the origin is found by a packet's round trip, times are early by as much, and a busy machine makes it long. */
#define EARLY_NS (50 * NS_PER_MS)

static uint64_t now_ns(void)
{
	return clock_read_ns(CLOCK_BOOTTIME);
}

static hsa_amd_profiling_dispatch_time_t time_of(hsa_signal_t done)
{
	hsa_amd_profiling_dispatch_time_t time;
	assert_ok(hsa_amd_profiling_get_dispatch_time(fixture.agent, done, &time));
	assert_in_range(time.end, time.start, now_ns());
	return time;
}

/* No counter measures across its own restart, so such a kernel is run again. */
static void check_a_kernels_time(const struct test_queue *queue)
{
	uint64_t before, after, suspends, deadline = deadline_after_ns(TEST_TIMEOUT_NS);
	hsa_amd_profiling_dispatch_time_t time;
	do {
		assert_true(clock_now_ns() < deadline);
		suspends = sim_counts().suspends;
		before = now_ns();
		struct spinner spinner = start_spinner(queue);
		sleep_ns(SPIN_NS);
		finish_spinner(spinner);
		after = now_ns();
		time = time_of(spinner.done);
	} while (sim_counts().suspends != suspends);
	assert_in_range(time.end - time.start, SPIN_NS - DRIFT_NS, after - before + DRIFT_NS);
	assert_in_range(time.start, before - EARLY_NS, after);
}

static void await_suspend(void)
{
	uint64_t suspends = sim_counts().suspends;
	assert_eventually(sim_counts().suspends > suspends);
}

static void a_kernel_has_its_true_duration(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	assert_ok(hsa_amd_profiling_set_profiler_enabled(queue.handle, true));
	check_a_kernels_time(&queue);
}

static void a_used_queue_starts_and_stops_profiling(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	assert_ok(hsa_amd_queue_cu_set_mask(queue.handle, 32, &(uint32_t){ 0x3 }));
	for (int round = 0; round < 2; round++) {
		hsa_signal_t plain = submit_barrier(&queue);
		assert_int_equal(fixture_wait(plain), 0);
		assert_true(time_of(plain).end == 0 || !can_stop_kernels());
		assert_ok(hsa_amd_profiling_set_profiler_enabled(queue.handle, true));
		check_a_kernels_time(&queue);
		assert_ok(hsa_amd_profiling_set_profiler_enabled(queue.handle, false));
	}
}

static void times_outlast_suspends(void **state)
{
	(void)state;
	if (!getenv("SUSPENDS"))
		skip();
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	assert_ok(hsa_amd_profiling_set_profiler_enabled(queue.handle, true));
	for (int round = 0; round < 2; round++) {
		await_suspend();
		check_a_kernels_time(&queue);
	}

	struct spinner across = start_spinner(&queue);
	await_suspend();
	finish_spinner(across);
	time_of(across.done);

	/* Asked for when its counter is long gone. */
	await_suspend();
	uint64_t suspends = sim_counts().suspends;
	struct spinner old = start_spinner(&queue);
	sleep_ns(SPIN_NS);
	finish_spinner(old);
	bool was_whole = sim_counts().suspends == suspends;
	await_suspend();
	await_suspend();
	hsa_amd_profiling_dispatch_time_t time = time_of(old.done);
	assert_true(time.end - time.start >= SPIN_NS - DRIFT_NS || !was_whole);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_kernel_has_its_true_duration),
		TEST(a_used_queue_starts_and_stops_profiling),
		TEST(times_outlast_suspends),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
