/* The CPU agent at its edges: addresses that no process has, a barrier that cannot pass, and a shortage of threads. */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "cpu_agent.cl.h"
#include "tests/runtime/kernel_fixture.h"
#include "tests/support/process.h"

#define NOT_CANONICAL UINT64_C(0xdead00000000b000)
#define GROUPS 4

static struct test_queue queue;

/* Of the threads that are started from now on, this many work, and then this many fail. */
static _Atomic int good_threads, bad_threads;

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
	if (bad_threads > 0 && good_threads-- <= 0) {
		bad_threads--;
		return EAGAIN;
	}
	return ((__typeof__(&pthread_create))dlsym(RTLD_NEXT, "pthread_create"))(thread, attributes, run, argument);
}

static void check_fault_address(const char *kernel, const uint64_t *arguments, uint64_t address)
{
	queue_open(&queue, fixture.cpu);
	struct test_launch launch = { .kernel = kernel, .arguments = arguments };
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), -HSA_STATUS_ERROR_MEMORY_FAULT);
	char expected[64];
	snprintf(expected, sizeof(expected), "at address %#" PRIx64, address);
	assert_contains(tandem_queue_error(queue.handle), expected);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void fault_names_an_address_that_is_not_canonical(void **state)
{
	(void)state;
	fixture_load(fixture.cpu, cpu_agent_cl);
	check_fault_address("store", ARGUMENTS(NOT_CANONICAL, 5), NOT_CANONICAL + 20);
	check_fault_address("load_beyond", ARGUMENTS(ADDRESS(new_flags()), NOT_CANONICAL), NOT_CANONICAL + 8000);
	check_fault_address("add", ARGUMENTS(NOT_CANONICAL), NOT_CANONICAL + 12);
	check_fault_address("scale", ARGUMENTS(NOT_CANONICAL), NOT_CANONICAL);
}

static void barrier_or_without_a_signal_never_passes(void **state)
{
	(void)state;
	queue_open(&queue, fixture.cpu);
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_OR, fixture_signal(1));
	queue_submit(queue.handle, &barrier);
	sleep_ns(SETTLE_NS);
	assert_int_equal(hsa_signal_load_scacquire(barrier.completion_signal), 1);
	assert_ok(hsa_queue_destroy(queue.handle));
	assert_true(hsa_signal_load_scacquire(barrier.completion_signal) < 0);
}

static void withdrawn_packets_never_run(void **state)
{
	(void)state;
	queue_open(&queue, fixture.cpu);
	assert_status(tandem_queue_withdraw(queue.handle, 0), HSA_STATUS_ERROR_INVALID_QUEUE);
	assert_ok(hsa_queue_destroy(queue.handle));
	assert_ok(hsa_queue_create(fixture.cpu, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, &queue.handle));
	_Atomic uint32_t *flags = new_flags(), *counter = new_flags();
	struct test_launch count = { .kernel = "count", .arguments = ARGUMENTS(ADDRESS(counter)) };
	start_spinning(&queue, flags);
	hsa_signal_t first = queue_launch(&queue, count), second = queue_launch(&queue, count);

	const uint64_t ends[][2] = { { 9, 3 }, { 2, 2 }, { 0, 1 } };
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		assert_ok(tandem_queue_withdraw(queue.handle, ends[i][0]));
		assert_int_equal(hsa_queue_load_write_index_relaxed(queue.handle), ends[i][1]);
	}
	hsa_signal_t third = queue_launch(&queue, count);
	flags[1] = 1;
	assert_int_equal(fixture_wait(third), 0);
	assert_ok(hsa_queue_destroy(queue.handle));
	assert_int_equal(*counter, 1);
	assert_true(hsa_signal_load_scacquire(first) == 1 && hsa_signal_load_scacquire(second) == 1);
}

static hsa_signal_t launch_groups_that_meet(void)
{
	return queue_launch(&queue, (struct test_launch){ .kernel = "meet",
	                                                  .arguments = ARGUMENTS(ADDRESS(new_flags()), GROUPS),
	                                                  .grid = { GROUPS } });
}

static void thread_that_fails_to_start_is_an_error_or_is_tried_again(void **state)
{
	for (int good = 0; good <= GROUPS; good++) {
		good_threads = good;
		bad_threads = 2;
		while (hsa_queue_create(fixture.cpu, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue.handle))
			assert_contains(tandem_last_error(), "cannot start");
		assert_int_equal(fixture_wait(launch_groups_that_meet()), 0);
		bad_threads = 0;
		fixture_close(state);
		open_with_kernels(state);
	}
}

static void groups_that_never_get_threads_fail(void **state)
{
	(void)state;
	queue_open(&queue, fixture.cpu);
	good_threads = 0;
	bad_threads = INT32_MAX;
	hsa_signal_t done = launch_groups_that_meet();
	assert_eventually(tandem_queue_error(queue.handle));
	bad_threads = 0;
	assert_int_equal(fixture_wait(done), -HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_contains(tandem_queue_error(queue.handle), "cannot start a thread");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_with_kernels, fixture_close)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(fault_names_an_address_that_is_not_canonical),
		TEST(barrier_or_without_a_signal_never_passes),
		TEST(withdrawn_packets_never_run),
		TEST(thread_that_fails_to_start_is_an_error_or_is_tried_again),
		TEST(groups_that_never_get_threads_fail),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
