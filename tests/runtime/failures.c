/* Queues that end: by a fault, a malformed packet, the application's wish, or the watchdog. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/kernel_fixture.h"
#include "tests/support/process.h"
#include "tests/support/sim.h"

/* HSA's own example waits for 0. */
static hsa_signal_value_t wait_for_zero(hsa_signal_t signal)
{
	uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	hsa_signal_value_t value =
	        hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, TEST_TIMEOUT_NS, HSA_WAIT_STATE_BLOCKED);
	assert_true(clock_now_ns() < deadline_ns);
	return value;
}

/* `cause` is a part of the queue's sentence. */
static void assert_fails_on(struct test_queue *queue, hsa_kernel_dispatch_packet_t packet, uint32_t status,
                            const char *cause)
{
	hsa_signal_t earlier = submit_barrier(queue);
	assert_int_equal(fixture_wait(earlier), 0);
	hsa_signal_store_relaxed(earlier, 1); /* put to another use */
	packet.completion_signal = fixture_signal(1);
	queue_submit(queue->handle, &packet);
	hsa_signal_t later = submit_barrier(queue);

	assert_int_equal(fixture_wait(packet.completion_signal), -(int64_t)status);
	assert_int_equal(queue->status, status);
	assert_contains(tandem_queue_error(queue->handle), cause);
	assert_true(wait_for_zero(later) < 0);
	for (uint32_t i = 0; i <= queue->handle->size; i++)
		assert_true(fixture_wait(submit_barrier(queue)) < 0);
	assert_ok(hsa_queue_destroy(queue->handle));
	assert_int_equal(queue->callback_count, 1);
	assert_int_equal(hsa_signal_load_scacquire(earlier), 1);
}

static void assert_packet_fails(hsa_kernel_dispatch_packet_t packet, uint32_t status, const char *cause)
{
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	sim_expect_error(RULE_PACKET);
	assert_fails_on(&queue, packet, status, cause);
}

static void assert_kernel_fails(struct test_launch launch, uint32_t status, const char *cause)
{
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	launch.queue = queue.handle;
	assert_fails_on(&queue, packet_dispatch(&launch), status, cause);
}

static hsa_kernel_dispatch_packet_t good_packet(void)
{
	return packet_dispatch(
	        &(struct test_launch){ .kernel = "count", .arguments = ARGUMENTS(ADDRESS(new_flags())) });
}

static void malformed_packets_fail_their_queues(void **state)
{
	(void)state;
	hsa_kernel_dispatch_packet_t packet = good_packet();
	packet.header |= 0x7f;
	assert_packet_fails(packet, HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "packet");
	packet = good_packet();
	packet.setup = 0;
	assert_packet_fails(packet, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS, "dimensions");
	packet = good_packet();
	packet.group_segment_size = UINT32_MAX;
	assert_packet_fails(packet, HSA_STATUS_ERROR_INVALID_ALLOCATION, "group");
	packet = good_packet();
	packet.workgroup_size_x = packet.grid_size_x = UINT16_MAX;
	assert_packet_fails(packet, HSA_STATUS_ERROR_INVALID_ARGUMENT, "work-group");
	packet = good_packet();
	packet.kernel_object = 0;
	assert_packet_fails(packet, HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "kernel");
	assert_new_queue_works(fixture.agent);
}

static void submit_malformed(const struct test_queue *queue, hsa_signal_t completion)
{
	hsa_kernel_dispatch_packet_t packet = good_packet();
	sim_expect_error(RULE_PACKET);
	packet.setup = 0;
	packet.completion_signal = completion;
	queue_submit(queue->handle, &packet);
}

/* As most programs ask it. The difference wraps around if the read index has passed `index`. */
static bool has_room(const hsa_queue_t *queue, uint64_t index)
{
	return index - hsa_queue_load_read_index_scacquire(queue) < queue->size;
}

static hsa_signal_t write_reserved_barrier(hsa_queue_t *queue, uint64_t index)
{
	hsa_barrier_and_packet_t *slot = (hsa_barrier_and_packet_t *)queue->base_address + index % queue->size;
	hsa_signal_t completion = fixture_signal(1);
	memset(slot->dep_signal, 0, sizeof(slot->dep_signal));
	slot->completion_signal = completion;
	/* Release, paired with the packet processor's acquire of the header. */
	atomic_store_explicit((_Atomic uint16_t *)&slot->header, HSA_PACKET_TYPE_BARRIER_AND, memory_order_release);
	hsa_signal_store_screlease(queue->doorbell_signal, (hsa_signal_value_t)index);
	return completion;
}

static void producer_at_a_full_ring_gets_room_when_it_fails(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_signal_t gate = fixture_signal(1), last = { 0 };
	submit_barrier_on(&queue, gate);
	submit_malformed(&queue, fixture_signal(1));
	while (hsa_queue_load_write_index_relaxed(queue.handle) < queue.handle->size)
		last = submit_barrier(&queue);
	uint64_t slow = hsa_queue_add_write_index_relaxed(queue.handle, 1);
	hsa_signal_store_screlease(gate, 0);
	assert_true(wait_for_zero(last) < 0);

	hsa_signal_t overtaking = submit_barrier(&queue);
	assert_true(wait_for_zero(overtaking) < 0);
	hsa_signal_store_relaxed(overtaking, 1); /* put to another use */
	assert_eventually(has_room(queue.handle, slow));
	assert_true(wait_for_zero(write_reserved_barrier(queue.handle, slow)) < 0);
	assert_int_equal(hsa_queue_load_read_index_scacquire(queue.handle), slow + 2);
	assert_int_equal(hsa_signal_load_scacquire(overtaking), 1);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void signal_that_counts_packets_stays_failed(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_barrier_and_packet_t next = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(2));
	hsa_signal_t counter = next.completion_signal;
	submit_malformed(&queue, counter);
	assert_int_equal(wait_for_zero(counter), -HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
	queue_submit(queue.handle, &next);
	assert_int_equal(wait_for_zero(counter), -HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
	hsa_signal_add_relaxed(counter, 1);
	queue_submit(queue.handle, &next);
	assert_int_equal(wait_for_zero(counter), -HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void copy_fails_with_its_dependency(void **state)
{
	(void)state;
	struct test_queue queue;
	uint32_t from = 5, to = 0;
	hsa_signal_t dependency = fixture_signal(1), done = fixture_signal(1);
	assert_ok(hsa_amd_memory_async_copy(&to, fixture.cpu, &from, fixture.cpu, sizeof(to), 1, &dependency, done));
	queue_open(&queue, fixture.agent);
	submit_malformed(&queue, dependency);
	assert_int_equal(wait_for_zero(done), -HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
	assert_int_equal(to, 0);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void cpu_refuses_a_kernel_that_was_unloaded(void **state)
{
	(void)state;
	if (fixture.is_gpu)
		skip();
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_executable_t usual = fixture.executable, passing = fixture_load(fixture.agent, kernels_cl);
	hsa_kernel_dispatch_packet_t packet = good_packet();
	queue_submit(queue.handle, &packet);
	assert_int_equal(fixture_wait(submit_barrier(&queue)), 0);
	assert_ok(hsa_executable_destroy(passing));
	fixture.executable = usual;
	assert_fails_on(&queue, packet, HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "not a kernel");
}

static void trap_fails_its_queue(void **state)
{
	(void)state;
	assert_kernel_fails((struct test_launch){ .kernel = "trap" }, HSA_STATUS_ERROR_EXCEPTION, "trap");
	assert_new_queue_works(fixture.agent);
}

static void cpu_names_overflows_and_illegal_instructions(void **state)
{
	(void)state;
	if (fixture.is_gpu)
		skip();
	struct test_launch launch = { .kernel = "overflow", .arguments = ARGUMENTS(ADDRESS(new_flags())) };
	assert_kernel_fails(launch, HSA_STATUS_ERROR_MEMORY_FAULT, "'overflow' overflowed its stack");
	launch.kernel = "illegal";
	assert_kernel_fails(launch, HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "'illegal' ran an illegal");
	assert_new_queue_works(fixture.agent);
}

static void destroy_source(hsa_status_t status, hsa_queue_t *source, void *result)
{
	(void)status;
	*(_Atomic hsa_status_t *)result = hsa_queue_destroy(source);
}

static void callback_may_destroy_its_queue(void **state)
{
	(void)state;
	static _Atomic hsa_status_t result = HSA_STATUS_ERROR;
	hsa_queue_t *queue;
	assert_ok(hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_SINGLE, destroy_source, (void *)&result, 0, 0,
	                           &queue));
	hsa_kernel_dispatch_packet_t packet = good_packet();
	sim_expect_error(RULE_PACKET);
	packet.setup = 0;
	packet.completion_signal = fixture_signal(1);
	/* A barrier holds the packet back, or the queue could be gone before the doorbell has rung. */
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, (hsa_signal_t){ 0 });
	barrier.dep_signal[0] = fixture_signal(1);
	queue_submit(queue, &barrier);
	queue_submit(queue, &packet);
	hsa_signal_store_screlease(barrier.dep_signal[0], 0);
	assert_true(fixture_wait(packet.completion_signal) < 0);
	assert_eventually(result == HSA_STATUS_SUCCESS);
}

static void endless_kernel_ends_with_its_queue(void **state)
{
	(void)state;
	if (!can_stop_kernels())
		skip();
	for (uint32_t groups = 1; groups <= 3; groups++) {
		struct test_queue queue;
		_Atomic uint32_t *flags = new_flags();
		queue_open(&queue, fixture.agent);
		hsa_signal_t done = queue_launch(&queue, (struct test_launch){ .kernel = "spin",
		                                                               .arguments = ARGUMENTS(ADDRESS(flags)),
		                                                               .grid = { groups } });
		assert_eventually(flags[0] == groups);
		if (groups % 2) {
			assert_ok(hsa_queue_inactivate(queue.handle));
			assert_true(hsa_signal_load_scacquire(done) < 0);
		}
		assert_ok(hsa_queue_destroy(queue.handle));
		assert_true(hsa_signal_load_scacquire(done) < 0);
		assert_int_equal(queue.callback_count, 0);
	}
	assert_new_queue_works(fixture.agent);
}

/* A GPU may hand back the slot of a kernel that still runs, and need not. */
static void endless_kernel_behind_a_full_ring_is_not_forgotten(void **state)
{
	(void)state;
	if (!can_stop_kernels())
		skip();
	const hsa_barrier_and_packet_t filler = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, (hsa_signal_t){ 0 });
	for (int round = 0; round < 8; round++) {
		struct test_queue queue;
		queue_open(&queue, fixture.agent);
		hsa_signal_t done = start_spinning(&queue, new_flags());
		while (has_room(queue.handle, hsa_queue_load_write_index_relaxed(queue.handle)))
			queue_submit(queue.handle, &filler);
		assert_ok(hsa_queue_destroy(queue.handle));
		assert_true(hsa_signal_load_scacquire(done) < 0);
	}
}

static void destroy_an_idle_queue(void)
{
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	hsa_barrier_and_packet_t shared = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(5));
	queue_submit(queue.handle, &shared);
	hsa_signal_t reused = submit_barrier(&queue);
	assert_int_equal(
	        hsa_signal_wait_scacquire(reused, HSA_SIGNAL_CONDITION_EQ, 0, TEST_TIMEOUT_NS, HSA_WAIT_STATE_ACTIVE),
	        0);
	hsa_signal_silent_store_relaxed(reused, 1);
	assert_ok(hsa_queue_destroy(queue.handle));
	assert_int_equal(hsa_signal_load_scacquire(shared.completion_signal), 4);
	assert_int_equal(hsa_signal_load_scacquire(reused), 1);
}

/* Many times, since a GPU's read index sometimes lags behind the signals. */
static void idle_queue_leaves_its_old_signals_alone(void **state)
{
	(void)state;
	for (int round = 0; round < 100; round++)
		destroy_an_idle_queue();
}

static int open_with_watchdog(void **state)
{
	setenv("TANDEM_WATCHDOG_MS", "300", true);
	return open_with_kernels(state);
}

static int close_with_watchdog(void **state)
{
	fixture_close(state);
	return unsetenv("TANDEM_WATCHDOG_MS");
}

static void watchdog_names_the_kernel(void **state)
{
	(void)state;
	struct test_queue queue, waiting;
	queue_open(&waiting, fixture.agent);
	hsa_signal_t gate = fixture_signal(1), passed = submit_barrier_on(&waiting, gate);

	_Atomic uint32_t *flags = new_flags();
	queue_open(&queue, fixture.agent);
	hsa_signal_t done = start_spinning(&queue, flags);
	if (can_stop_kernels()) {
		assert_true(fixture_wait(done) < 0);
		assert_contains(tandem_queue_error(queue.handle), "watchdog stopped kernel 'spin'");
	} else {
		sleep_ns(600 * NS_PER_MS);
		flags[1] = 1;
		assert_int_equal(fixture_wait(done), 0);
	}
	hsa_signal_store_screlease(gate, 0);
	assert_int_equal(fixture_wait(passed), 0);
}

static hsa_status_t note_fault(const hsa_amd_event_t *event, void *address)
{
	*(_Atomic uint64_t *)address = event->memory_fault.virtual_address;
	return HSA_STATUS_SUCCESS;
}

/* Last, since a GPU does not recover from it. */
static void wild_pointer_fails_its_queue(void **state)
{
	(void)state;
	static _Atomic uint64_t event_address;
	void *wild = (void *)UNMAPPED_ADDRESS;
	struct test_queue bystander;
	queue_open(&bystander, fixture.agent);
	assert_ok(hsa_amd_register_system_event_handler(note_fault, (void *)&event_address));
	struct test_launch launch = { .kernel = "store_or_spin",
		                      .arguments = ARGUMENTS(ADDRESS(wild), ADDRESS(new_flags())),
		                      .grid = { 3 } };
	char address[32];
	snprintf(address, sizeof(address), "%p", wild);
	sim_expect_error(RULE_PAGE_FAULT);
	assert_kernel_fails(launch, HSA_STATUS_ERROR_MEMORY_FAULT, address);

	assert_int_equal(fixture_wait(submit_barrier(&bystander)) < 0, fixture.is_gpu);
	assert_ok(hsa_queue_destroy(bystander.handle));
	if (fixture.is_gpu) {
		assert_eventually(event_address == ADDRESS(wild));
		fixture_load(fixture.cpu, kernels_cl);
	}
	assert_new_queue_works(fixture.cpu);
}

int main(void)
{
	const struct CMUnitTest watched[] = { cmocka_unit_test(watchdog_names_the_kernel) };
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(malformed_packets_fail_their_queues),
		cmocka_unit_test(producer_at_a_full_ring_gets_room_when_it_fails),
		cmocka_unit_test(signal_that_counts_packets_stays_failed),
		cmocka_unit_test(copy_fails_with_its_dependency),
		cmocka_unit_test(cpu_refuses_a_kernel_that_was_unloaded),
		cmocka_unit_test(trap_fails_its_queue),
		cmocka_unit_test(cpu_names_overflows_and_illegal_instructions),
		cmocka_unit_test(callback_may_destroy_its_queue),
		cmocka_unit_test(endless_kernel_ends_with_its_queue),
		cmocka_unit_test(endless_kernel_behind_a_full_ring_is_not_forgotten),
		cmocka_unit_test(idle_queue_leaves_its_old_signals_alone),
		cmocka_unit_test(wild_pointer_fails_its_queue),
	};
	cmocka_set_test_filter(getenv("TEST_FILTER"));
	int failed = cmocka_run_group_tests(watched, open_with_watchdog, close_with_watchdog);
	return failed + cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
