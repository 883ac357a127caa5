/* A GPU that cannot save waves is reset if it is preempted while a kernel spins. Nothing here may bring that about. */
#include <pthread.h>

#include "tests/runtime/kfd/fixture.h"
#include "tests/support/process.h"

/* The virtual APU gives a kernel's slot back early in every other launch. */
#define ROUNDS 4

static hsa_status_t create_queue(hsa_queue_t **queue)
{
	return hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 0, 0, queue);
}

static void a_new_queue_is_refused_until_the_kernel_ends(void **state)
{
	(void)state;
	struct test_queue queue;
	hsa_queue_t *late;
	queue_open(&queue, fixture.agent);
	struct spinner spinner = start_spinner(&queue);
	assert_status(create_queue(&late), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_contains(tandem_last_error(), "cannot save");
	assert_status(hsa_amd_queue_cu_set_mask(queue.handle, 32, &(uint32_t){ 0x3 }),
	              HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	finish_spinner(spinner);
	assert_ok(create_queue(&late));
}

static void code_profiling_and_idle_queues_leave_the_kernel_alone(void **state)
{
	(void)state;
	struct test_queue queue, idle[ROUNDS];
	queue_open(&queue, fixture.agent);
	for (int round = 0; round < ROUNDS; round++)
		queue_open(&idle[round], fixture.agent);
	for (int round = 0; round < ROUNDS; round++) {
		store_from_gpu(&idle[round], fixture_allocate(fixture.fine, sizeof(int)), 1);
		struct spinner spinner = start_spinner(&queue);
		fixture_load(fixture.agent, kernels_cl);
		assert_ok(hsa_amd_profiling_set_profiler_enabled(idle[round].handle, true));
		hsa_signal_t timed = submit_barrier(&idle[round]);
		hsa_amd_profiling_dispatch_time_t time;
		assert_int_equal(fixture_wait(timed), 0);
		assert_ok(hsa_amd_profiling_get_dispatch_time(fixture.agent, timed, &time));
		assert_int_not_equal(time.end, 0);
		assert_ok(hsa_queue_destroy(idle[round].handle));
		finish_spinner(spinner);
	}
	assert_eventually(sim_counts().queues == 2);
}

/* Without the barrier bit a later packet may finish first, and without a signal nothing tells of the kernel's end. */
static void a_kernel_is_seen_where_the_read_index_has_passed_it(void **state)
{
	(void)state;
	struct test_queue queue, idle[2 * ROUNDS];
	queue_open(&queue, fixture.agent);
	for (size_t round = 0; round < ARRAY_SIZE(idle); round++) {
		queue_open(&idle[round], fixture.agent);
		_Atomic int *flags = fixture_allocate(fixture.fine, 2 * sizeof(int));
		struct test_launch launch = { .kernel = "spin", ARGUMENTS(ADDRESS(flags)) };
		hsa_barrier_and_packet_t overtaking = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(1));
		overtaking.header &= ~(1 << HSA_PACKET_HEADER_BARRIER);
		if (round % 2)
			launch.completion = fixture_signal(1);
		hsa_kernel_dispatch_packet_t packet = packet_dispatch(&launch);
		queue_submit(queue.handle, &packet);
		if (round % 2)
			queue_submit(queue.handle, &overtaking);
		assert_eventually(flags[0] &&
		                  (round % 2 == 0 || !hsa_signal_load_scacquire(overtaking.completion_signal)));
		assert_ok(hsa_queue_destroy(idle[round].handle));
		flags[1] = 1;
		assert_int_equal(fixture_wait(submit_barrier(&queue)), 0);
	}
}

static atomic_bool streaming;

static void *stream_kernels(void *queue)
{
	struct test_launch launch = { .kernel = "store",
		                      ARGUMENTS(ADDRESS(fixture_allocate(fixture.fine, sizeof(int))), 1) };
	hsa_kernel_dispatch_packet_t packet = packet_dispatch(&launch);
	packet.completion_signal = fixture_signal(0);
	while (streaming) {
		hsa_signal_add_relaxed(packet.completion_signal, 1);
		queue_submit(queue, &packet);
	}
	return (void *)fixture_wait(packet.completion_signal);
}

static void short_kernels_without_a_pause_do_not_keep_a_queue_out(void **state)
{
	(void)state;
	struct test_queue queue;
	hsa_queue_t *late;
	pthread_t thread;
	void *result;
	queue_open(&queue, fixture.agent);
	uint64_t dispatches = sim_counts().dispatches;
	streaming = true;
	assert_int_equal(pthread_create(&thread, NULL, stream_kernels, queue.handle), 0);
	assert_eventually(sim_counts().dispatches > dispatches + 10);
	hsa_status_t status = create_queue(&late);
	streaming = false;
	pthread_join(thread, &result);
	assert_ok(status);
	assert_null(result);
}

/* Turns on the hardware would be preemptions too. */
static void there_are_no_more_queues_than_the_hardware_runs(void **state)
{
	(void)state;
	uint32_t slots;
	hsa_queue_t *queue;
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_HARDWARE_QUEUES, &slots));
	for (uint32_t i = 1; i < slots; i++)
		assert_ok(create_queue(&queue));
	assert_status(create_queue(&queue), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_int_equal(sim_counts().most_queues, slots);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_new_queue_is_refused_until_the_kernel_ends),
		TEST(code_profiling_and_idle_queues_leave_the_kernel_alone),
		TEST(a_kernel_is_seen_where_the_read_index_has_passed_it),
		TEST(short_kernels_without_a_pause_do_not_keep_a_queue_out),
		TEST(there_are_no_more_queues_than_the_hardware_runs),
	};
	cmocka_set_test_filter(getenv("TEST_FILTER"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
