/* Signals: their operations, and every way of waiting for them. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/kernel_fixture.h"

#define SLEEPER_COUNT 24
#define MANY_SIGNALS 100000

static void operations_compute_their_values(void **state)
{
	(void)state;
	hsa_signal_t signal = fixture_signal(INT64_MAX - 5);
	hsa_signal_add_relaxed(signal, 5);
	assert_int_equal(hsa_signal_exchange_scacquire(signal, 0xf0), INT64_MAX);
	hsa_signal_or_screlease(signal, 0x0f);
	hsa_signal_and_acq_rel(signal, 0x3c);
	hsa_signal_xor_scacq_screl(signal, 0x11);
	hsa_signal_subtract_release(signal, 1);
	assert_int_equal(hsa_signal_cas_relaxed(signal, 7, 8), 0x2c);
	assert_int_equal(hsa_signal_cas_scacq_screl(signal, 0x2c, -9), 0x2c);
	assert_int_equal(hsa_signal_load_relaxed(signal), -9);
	hsa_signal_silent_store_relaxed(signal, 4);
	assert_int_equal(hsa_signal_load_scacquire(signal), 4);

	assert_ok(hsa_signal_destroy(signal));
	assert_status(hsa_signal_destroy(signal), HSA_STATUS_ERROR_INVALID_SIGNAL);
	assert_status(hsa_signal_destroy((hsa_signal_t){ 64 }), HSA_STATUS_ERROR_INVALID_SIGNAL);
	assert_true(fixture_wait((hsa_signal_t){ 0 }) < 0);
	const hsa_agent_t twice[] = { fixture.cpu, fixture.cpu };
	assert_status(hsa_signal_create(0, 2, twice, &signal), HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

static void wait_lasts_for_its_timeout(void **state)
{
	(void)state;
	hsa_signal_t signal = fixture_signal(7);
	for (hsa_wait_state_t hint = HSA_WAIT_STATE_BLOCKED; hint <= HSA_WAIT_STATE_ACTIVE; hint++) {
		uint64_t deadline_ns = deadline_after_ns(3 * NS_PER_MS);
		assert_int_equal(hsa_signal_wait_relaxed(signal, HSA_SIGNAL_CONDITION_GTE, 8, 3 * NS_PER_MS, hint), 7);
		assert_true(clock_now_ns() >= deadline_ns);
	}
}

static void *wait_for_zero(void *signal)
{
	return (void *)fixture_wait(*(hsa_signal_t *)signal);
}

static void join_waiters(const pthread_t *threads, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		void *value;
		pthread_join(threads[i], &value);
		assert_null(value);
	}
}

static void one_packet_wakes_every_sleeper(void **state)
{
	(void)state;
	struct test_queue queue;
	pthread_t threads[SLEEPER_COUNT];
	queue_open(&queue, fixture.agent);
	for (uint64_t delay_ns = 0; delay_ns <= SETTLE_NS; delay_ns += SETTLE_NS / 2) {
		hsa_signal_t signal = fixture_signal(1);
		for (size_t i = 0; i < SLEEPER_COUNT; i++)
			assert_int_equal(pthread_create(&threads[i], NULL, wait_for_zero, &signal), 0);
		sleep_ns(delay_ns);
		hsa_barrier_and_packet_t packet = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, signal);
		queue_submit(queue.handle, &packet);
		join_waiters(threads, SLEEPER_COUNT);
	}
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void running_kernel_wakes_a_sleeper(void **state)
{
	(void)state;
	struct test_queue queue;
	pthread_t thread;
	hsa_signal_t signal = fixture_signal(1);
	_Atomic uint32_t *flag = new_flags();
	queue_open(&queue, fixture.agent);
	assert_int_equal(pthread_create(&thread, NULL, wait_for_zero, &signal), 0);
	sleep_ns(SETTLE_NS);
	hsa_signal_t done =
	        queue_launch(&queue, (struct test_launch){ .kernel = "signal_then_spin",
	                                                   .arguments = ARGUMENTS(signal.handle, ADDRESS(flag)) });
	join_waiters(&thread, 1);
	assert_int_equal(hsa_signal_load_scacquire(done), 1);
	*flag = 1;
	assert_int_equal(fixture_wait(done), 0);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void store_through_a_pointer_is_seen(void **state)
{
	(void)state;
	hsa_signal_t signal;
	volatile hsa_signal_value_t *value;
	pthread_t thread;
	assert_status(hsa_amd_signal_value_pointer(fixture_signal(1), &value), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_ok(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
	assert_ok(hsa_amd_signal_value_pointer(signal, &value));
	assert_int_equal(pthread_create(&thread, NULL, wait_for_zero, &signal), 0);
	sleep_ns(SETTLE_NS);
	atomic_store((_Atomic hsa_signal_value_t *)value, 0);
	join_waiters(&thread, 1);
}

static void store_nine_later(void *signal)
{
	sleep_ns(SETTLE_NS);
	hsa_signal_store_screlease(*(hsa_signal_t *)signal, 9);
}

static void wait_any_names_the_signal(void **state)
{
	(void)state;
	enum {
		COUNT = 40,
		CHOSEN = 33
	};
	hsa_signal_t signals[COUNT], ready;
	hsa_signal_condition_t conditions[COUNT];
	hsa_signal_value_t operands[COUNT], value;
	for (size_t i = 0; i < COUNT; i++) {
		signals[i] = fixture_signal(1);
		conditions[i] = HSA_SIGNAL_CONDITION_NE;
		operands[i] = 1;
	}
	assert_int_equal(
	        hsa_amd_signal_wait_any(COUNT, signals, conditions, operands, NS_PER_MS, HSA_WAIT_STATE_BLOCKED, NULL),
	        UINT32_MAX);
	assert_int_equal(hsa_amd_signal_wait_any(0, signals, conditions, operands, 0, HSA_WAIT_STATE_BLOCKED, NULL),
	                 UINT32_MAX);
	assert_non_null(strstr(tandem_last_error(), "needs a signal"));
	assert_ok(hsa_amd_async_function(store_nine_later, &signals[CHOSEN]));
	assert_int_equal(hsa_amd_signal_wait_any(COUNT, signals, conditions, operands, TEST_TIMEOUT_NS,
	                                         HSA_WAIT_STATE_BLOCKED, &value),
	                 CHOSEN);
	assert_int_equal(value, 9);

	hsa_signal_group_t group;
	assert_ok(hsa_signal_group_create(COUNT, signals, 1, &fixture.cpu, &group));
	assert_ok(hsa_signal_group_wait_any_scacquire(group, conditions, operands, HSA_WAIT_STATE_BLOCKED, &ready,
	                                              &value));
	assert_int_equal(ready.handle, signals[CHOSEN].handle);
	assert_ok(hsa_signal_group_destroy(group));
	assert_status(hsa_signal_group_destroy(group), HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP);
}

struct countdown {
	hsa_signal_t signal;
	_Atomic int calls;
};

static bool take_one(hsa_signal_value_t value, void *argument)
{
	struct countdown *countdown = argument;
	hsa_signal_subtract_screlease(countdown->signal, 1);
	countdown->calls++;
	return value > 0;
}

static void handler_repeats_while_it_asks_to(void **state)
{
	(void)state;
	static struct countdown countdown;
	countdown.signal = fixture_signal(0);
	assert_ok(hsa_amd_signal_async_handler(countdown.signal, HSA_SIGNAL_CONDITION_NE, 0, take_one, &countdown));
	hsa_signal_store_screlease(countdown.signal, 3);
	assert_eventually(countdown.calls == 3);
	hsa_signal_store_screlease(countdown.signal, -1);
	assert_eventually(countdown.calls == 4);
	sleep_ns(SETTLE_NS);
	assert_int_equal(hsa_signal_load_scacquire(countdown.signal), -2);
}

static bool count_call(hsa_signal_value_t value, void *calls)
{
	*(_Atomic uint32_t *)calls += value == 0;
	return false;
}

static void hold_up_handlers(void *gate)
{
	wait_for_zero(gate);
}

static void a_hundred_thousand_signals_have_handlers(void **state)
{
	(void)state;
	static hsa_signal_t signals[MANY_SIGNALS];
	static _Atomic uint32_t calls;
	for (size_t i = 0; i < MANY_SIGNALS; i++) {
		signals[i] = fixture_signal(1);
		assert_ok(hsa_amd_signal_async_handler(signals[i], HSA_SIGNAL_CONDITION_EQ, 0, count_call, &calls));
	}
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_barrier_and_packet_t packet = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, signals[MANY_SIGNALS - 1]);
	queue_submit(queue.handle, &packet);
	assert_eventually(calls == 1);
	assert_ok(hsa_queue_destroy(queue.handle));

	/* A handler that is due runs even if its signal is destroyed first. */
	static hsa_signal_t gate;
	gate = fixture_signal(1);
	assert_ok(hsa_amd_async_function(hold_up_handlers, &gate));
	for (size_t i = 0; i < MANY_SIGNALS; i++) {
		hsa_signal_store_screlease(signals[i], 0);
		assert_ok(hsa_signal_destroy(signals[i]));
	}
	hsa_signal_store_screlease(gate, 0);
	assert_eventually(calls == MANY_SIGNALS);
}

static void blocked_threads_use_no_cpu(void **state)
{
	(void)state;
	const uint64_t period_ns = 300 * NS_PER_MS;
	struct test_queue queue;
	pthread_t threads[3];
	hsa_signal_t signal = fixture_signal(1);
	queue_open(&queue, fixture.agent);
	assert_new_queue_works(fixture.agent);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, wait_for_zero, &signal), 0);
	sleep_ns(5 * SETTLE_NS);

	uint64_t before_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	sleep_ns(period_ns);
	uint64_t used_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - before_ns;
	print_message("used %.3f%% of a core\n", 100.0 * (double)used_ns / (double)period_ns);
	hsa_signal_store_screlease(signal, 0);
	join_waiters(threads, ARRAY_SIZE(threads));
	assert_ok(hsa_queue_destroy(queue.handle));
	assert_in_range(used_ns, 0, period_ns / 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(operations_compute_their_values),
		cmocka_unit_test(wait_lasts_for_its_timeout),
		cmocka_unit_test(one_packet_wakes_every_sleeper),
		cmocka_unit_test(running_kernel_wakes_a_sleeper),
		cmocka_unit_test(store_through_a_pointer_is_seen),
		cmocka_unit_test(wait_any_names_the_signal),
		cmocka_unit_test(handler_repeats_while_it_asks_to),
		cmocka_unit_test(blocked_threads_use_no_cpu),
		cmocka_unit_test(a_hundred_thousand_signals_have_handlers),
	};
	return cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
