/* What differs among chips and kernels, and needs no kernel to run: names, rings, doorbells, clocks, locked memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/hsa.h"

#define NAME_BYTES 64
#define LAPS 5

static uint32_t agent_number(int attribute)
{
	uint32_t number = 0;
	assert_ok(hsa_agent_get_info(fixture.agent, attribute, &number));
	return number;
}

static hsa_signal_t pass_barrier(hsa_queue_t *queue)
{
	hsa_signal_t done = fixture_signal(1);
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, done);
	queue_submit(queue, &barrier);
	assert_int_equal(fixture_wait(done), 0);
	return done;
}

static void the_chip_has_its_own_name(void **state)
{
	(void)state;
	char name[NAME_BYTES], isa_name[NAME_BYTES] = "", prefix[NAME_BYTES];
	hsa_isa_t isa;
	assert_ok(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_NAME, name));
	assert_string_equal(name, getenv("TEST_TARGET"));
	assert_ok(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_ISA, &isa));
	assert_ok(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, isa_name));
	assert_memory_equal(isa_name, prefix, snprintf(prefix, sizeof(prefix), "amdgcn-amd-amdhsa--%.8s", name));
	assert_int_equal(agent_number(HSA_AGENT_INFO_WAVEFRONT_SIZE), strlen(name) == strlen("gfx1100") ? 32 : 64);
	if (agent_number(TANDEM_AGENT_INFO_SYSTEM_SHARING) && agent_number(HSA_AGENT_INFO_PROFILE) == HSA_PROFILE_BASE)
		assert_non_null(strstr(isa_name, ":xnack+"));
	if (strcmp(name, "gfx700") == 0)
		assert_false(agent_number(TANDEM_AGENT_INFO_CAN_STOP_KERNELS));
}

static void more_than_the_carve_out_is_on_offer(void **state)
{
	(void)state;
	struct sysinfo system;
	size_t bytes;
	assert_int_equal(sysinfo(&system), 0);
	assert_ok(hsa_amd_memory_pool_get_info(fixture.coarse, HSA_AMD_MEMORY_POOL_INFO_SIZE, &bytes));
	assert_in_range(bytes, system.totalram * system.mem_unit / 3, system.totalram * system.mem_unit);
}

/* The packets are held back until the ring is full, which gfx7 and gfx8 would take for empty if it were not doubled. */
static void a_full_ring_drains_lap_after_lap(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	for (int lap = 0; lap < LAPS; lap++) {
		hsa_signal_t gate = fixture_signal(1), done = fixture_signal(queue.handle->size);
		hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, done);
		barrier.dep_signal[0] = gate;
		for (uint32_t i = 0; i < queue.handle->size; i++)
			queue_submit(queue.handle, &barrier);
		assert_int_equal(hsa_signal_load_scacquire(done), queue.handle->size);
		hsa_signal_store_screlease(gate, 0);
		assert_int_equal(fixture_wait(done), 0);
		hsa_signal_store_screlease(queue.handle->doorbell_signal, 0); /* late, as from a slow producer */
		pass_barrier(queue.handle);
	}
}

static void the_largest_ring_works(void **state)
{
	(void)state;
	hsa_queue_t *queue;
	assert_ok(hsa_queue_create(fixture.agent, agent_number(HSA_AGENT_INFO_QUEUE_MAX_SIZE), HSA_QUEUE_TYPE_SINGLE,
	                           NULL, NULL, 64, 0, &queue));
	pass_barrier(queue);
	assert_ok(hsa_queue_destroy(queue));
}

/* KFD gives the doorbell of the stopped queue to the next one. */
static void a_stopped_queue_cannot_ring_for_another(void **state)
{
	(void)state;
	struct test_queue stopped, next;
	queue_open(&stopped, fixture.agent);
	pass_barrier(stopped.handle);
	assert_ok(hsa_queue_inactivate(stopped.handle));
	queue_open(&next, fixture.agent);
	hsa_signal_store_screlease(stopped.handle->doorbell_signal, 40);
	pass_barrier(next.handle);
	assert_int_equal(next.callback_count, 0);
}

/* Each freeze drops the GPU's cached code, by a packet on a ring that this takes round more than once. */
static void code_loads_again_and_again(void **state)
{
	(void)state;
	for (uint32_t i = 0; i < 2 * agent_number(HSA_AGENT_INFO_QUEUE_MIN_SIZE) + 1; i++) {
		hsa_executable_t executable = fixture_load(fixture.agent, "kernel void empty(void) {}");
		assert_int_not_equal(packet_dispatch(&(struct test_launch){ .kernel = "empty" }).kernel_object, 0);
		assert_ok(hsa_executable_destroy(executable));
	}
}

static void masks_and_priorities_reach_kfd(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	bool in_pairs = agent_number(HSA_AGENT_INFO_WAVEFRONT_SIZE) == 32;
	assert_ok(hsa_amd_queue_cu_set_mask(queue.handle, 32, &(uint32_t){ 0x3 }));
	assert_status(hsa_amd_queue_cu_set_mask(queue.handle, 32, &(uint32_t){ 0x1 }),
	              in_pairs ? HSA_STATUS_ERROR_INVALID_ARGUMENT : HSA_STATUS_SUCCESS);
	if (hsa_amd_queue_set_priority(queue.handle, HSA_AMD_QUEUE_PRIORITY_HIGH) != HSA_STATUS_SUCCESS)
		assert_non_null(strstr(tandem_last_error(), "doubled ring"));
	pass_barrier(queue.handle);
}

static void gpu_times_lie_between_the_hosts(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	assert_ok(hsa_amd_profiling_set_profiler_enabled(queue.handle, true));
	uint64_t start_ns = clock_read_ns(CLOCK_BOOTTIME), previous_end = 0;
	for (int i = 0; i < 100; i++) {
		hsa_amd_profiling_dispatch_time_t time, again;
		hsa_signal_t done = pass_barrier(queue.handle);
		assert_ok(hsa_amd_profiling_get_dispatch_time(fixture.agent, done, &time));
		assert_ok(hsa_amd_profiling_get_dispatch_time(fixture.agent, done, &again));
		assert_in_range(time.start, MAX(previous_end, start_ns - NS_PER_MS), time.end);
		assert_in_range(time.end, time.start, clock_read_ns(CLOCK_BOOTTIME));
		assert_int_equal(again.end, time.end);
		previous_end = time.end;
	}
}

/* The virtual APU's threads outlive the runtime, so the fork below is that of a process with threads. */
const char *__tsan_default_options(void)
{
	return "die_after_fork=0";
}

static void a_child_forked_after_shutting_down_gets_the_gpu(void **state)
{
	fixture_close(state);
	pid_t child = fork();
	if (child == 0) {
		setenv("CMOCKA_TEST_ABORT", "1", true);
		struct test_queue queue;
		fixture_open(state);
		queue_open(&queue, fixture.agent);
		pass_barrier(queue.handle);
		_exit(EXIT_SUCCESS);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	fixture_open(state);
	assert_int_equal(status, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_chip_has_its_own_name),
		TEST(more_than_the_carve_out_is_on_offer),
		TEST(a_full_ring_drains_lap_after_lap),
		TEST(the_largest_ring_works),
		TEST(a_stopped_queue_cannot_ring_for_another),
		TEST(code_loads_again_and_again),
		TEST(masks_and_priorities_reach_kfd),
		TEST(gpu_times_lie_between_the_hosts),
		TEST(a_child_forked_after_shutting_down_gets_the_gpu),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
