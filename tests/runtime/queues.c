/* Queues that work: dispatches, barriers, progress and the controls. */
#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/kernel_fixture.h"

static struct test_queue queue;

static int open_queue(void **state)
{
	(void)state;
	queue_open(&queue, fixture.agent);
	return 0;
}

static int close_queue(void **state)
{
	(void)state;
	assert_int_equal(queue.callback_count, 0);
	assert_ok(hsa_queue_destroy(queue.handle));
	return 0;
}

static void bad_queues_are_refused(void **state)
{
	(void)state;
	hsa_queue_t *other, stranger = { 0 };
	assert_status(hsa_queue_create(fixture.agent, 96, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &other),
	              HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_status(hsa_queue_create(fixture.agent, 1U << 31, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &other),
	              HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_status(hsa_queue_destroy(&stranger), HSA_STATUS_ERROR_INVALID_QUEUE);
	assert_status(hsa_signal_destroy(queue.handle->doorbell_signal), HSA_STATUS_ERROR_INVALID_SIGNAL);
}

static void every_work_item_runs_once(void **state)
{
	(void)state;
	static const uint32_t shapes[][2][3] = {
		{ { 1 }, { 1 } },         { { 1000 }, { 64 } },           { { 700 }, { 1 } },
		{ { 33, 17 }, { 8, 4 } }, { { 5, 11, 13 }, { 2, 3, 4 } }, { { 1, 9, 30 }, { 1, 1, 1 } },
	};
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		const uint32_t *grid = shapes[i][0], *group = shapes[i][1];
		uint32_t count = grid[0] * MAX(grid[1], 1) * MAX(grid[2], 1);
		uint32_t *cells = fixture_allocate(fixture.coarse, (count + 1) * sizeof(*cells));
		struct test_launch launch = {
			.kernel = "add_position",
			.arguments = ARGUMENTS(ADDRESS(cells)),
			.grid = { grid[0], grid[1], grid[2] },
			.group = { group[0], group[1], group[2] },
		};
		queue_launch(&queue, launch);
		assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
		for (uint32_t cell = 0; cell < count; cell++)
			assert_int_equal(cells[cell], 2 * (cell + 1));
		assert_int_equal(cells[count], 0);
	}
}

static void cpu_completes_an_empty_grid(void **state)
{
	(void)state;
	if (fixture.is_gpu)
		skip();
	_Atomic uint32_t *counter = new_flags();
	hsa_kernel_dispatch_packet_t packet = packet_dispatch(&(struct test_launch){
	        .kernel = "count", .arguments = ARGUMENTS(ADDRESS(counter)), .completion = fixture_signal(1) });
	packet.grid_size_x = 0;
	queue_submit(queue.handle, &packet);
	assert_int_equal(fixture_wait(packet.completion_signal), 0);
	assert_int_equal(*counter, 0);
}

static void groups_have_their_own_segments(void **state)
{
	(void)state;
	enum {
		GROUP = 64,
		CELLS = 40 * GROUP
	};
	uint32_t *cells = fixture_allocate(fixture.coarse, CELLS * sizeof(*cells));
	for (uint32_t i = 0; i < CELLS; i++)
		cells[i] = i;
	struct test_launch launch = { .kernel = "reverse_groups",
		                      .arguments = ARGUMENTS(ADDRESS(cells)),
		                      .grid = { CELLS },
		                      .group = { GROUP } };
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
	for (uint32_t i = 0; i < CELLS; i++)
		assert_int_equal(cells[i], (i ^ (GROUP - 1)) + 1000 * i);
}

static void barriers_wait_for_all_or_any(void **state)
{
	(void)state;
	const hsa_signal_t gates[] = { fixture_signal(1), fixture_signal(1), fixture_signal(1) };
	hsa_barrier_and_packet_t any = packet_barrier(HSA_PACKET_TYPE_BARRIER_OR, fixture_signal(1));
	hsa_barrier_and_packet_t all = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(1));
	for (size_t i = 0; i < ARRAY_SIZE(gates); i++)
		any.dep_signal[2 * i] = all.dep_signal[2 * i] = gates[i];
	queue_submit(queue.handle, &any);
	queue_submit(queue.handle, &all);
	sleep_ns(SETTLE_NS);
	assert_int_equal(hsa_signal_load_scacquire(any.completion_signal), 1);

	hsa_signal_store_screlease(gates[2], 0);
	assert_int_equal(fixture_wait(any.completion_signal), 0);
	hsa_signal_store_screlease(gates[0], 0);
	sleep_ns(SETTLE_NS);
	assert_int_equal(hsa_signal_load_scacquire(all.completion_signal), 1);
	hsa_signal_store_screlease(gates[1], 0);
	assert_int_equal(fixture_wait(all.completion_signal), 0);
}

static void cpu_queue_waits_for_a_kernel_of_another(void **state)
{
	(void)state;
	struct test_queue other;
	_Atomic uint32_t *flags = new_flags();
	queue_open(&other, fixture.cpu);
	hsa_barrier_and_packet_t barrier = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(1));
	barrier.dep_signal[4] = start_spinning(&queue, flags); /* the last slot, behind empty ones */
	queue_submit(other.handle, &barrier);
	sleep_ns(SETTLE_NS);
	assert_int_equal(hsa_signal_load_scacquire(barrier.completion_signal), 1);
	flags[1] = 1;
	assert_int_equal(fixture_wait(barrier.completion_signal), 0);
	assert_ok(hsa_queue_destroy(other.handle));
}

static void spinning_queues_starve_no_other(void **state)
{
	(void)state;
	enum {
		MOST = 12
	};
	if (!can_stop_kernels()) /* a new queue is then refused while a kernel spins */
		skip();
	cpu_set_t cores;
	assert_int_equal(sched_getaffinity(0, sizeof(cores), &cores), 0);
	int count = MIN(CPU_COUNT(&cores) + 2, MOST);
	struct test_queue spinners[MOST];
	hsa_signal_t done[MOST];
	_Atomic uint32_t *flags = new_flags();
	for (int i = 0; i < count; i++) {
		queue_open(&spinners[i], fixture.agent);
		done[i] = start_spinning(&spinners[i], flags);
	}
	assert_eventually(flags[0] == (uint32_t)count);
	assert_new_queue_works(fixture.agent);
	flags[1] = 1;
	for (int i = 0; i < count; i++) {
		assert_int_equal(fixture_wait(done[i]), 0);
		assert_ok(hsa_queue_destroy(spinners[i].handle));
	}
}

/* The first rounds teach the CPU agent that the kernel is quick, which the last one is not. */
static void promised_groups_run_at_once(void **state)
{
	(void)state;
	uint32_t groups;
	assert_ok(hsa_agent_get_info(fixture.agent, (hsa_agent_info_t)TANDEM_AGENT_INFO_CONCURRENT_GROUPS, &groups));
	const uint32_t expected[] = { groups, 0, 0, 0, groups };
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		_Atomic uint32_t *arrivals = new_flags();
		struct test_launch launch = { .kernel = "meet",
			                      .arguments = ARGUMENTS(ADDRESS(arrivals), expected[i]),
			                      .grid = { groups } };
		assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
		assert_int_equal(*arrivals, groups);
	}
}

static uint64_t timestamp(void)
{
	uint64_t now;
	assert_ok(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now));
	return now;
}

static void dispatch_times_lie_around_the_kernel(void **state)
{
	(void)state;
	const uint64_t slack_ns = fixture.is_gpu ? SETTLE_NS / 4 : 0; /* a GPU's clock is converted */
	_Atomic uint32_t *flags = new_flags();
	assert_ok(hsa_amd_profiling_set_profiler_enabled(queue.handle, true));
	uint64_t before = timestamp();
	hsa_signal_t done = start_spinning(&queue, flags);
	uint64_t started = timestamp();
	sleep_ns(SETTLE_NS);
	uint64_t released = timestamp();
	flags[1] = 1;
	assert_int_equal(fixture_wait(done), 0);

	hsa_amd_profiling_dispatch_time_t time;
	assert_ok(hsa_amd_profiling_get_dispatch_time(fixture.agent, done, &time));
	assert_in_range(time.start, before - slack_ns, started + slack_ns);
	assert_in_range(time.end, released - slack_ns, timestamp() + slack_ns);
}

static void queue_works_with_a_mask_and_a_priority(void **state)
{
	(void)state;
	uint32_t mask[2] = { 0 };
	uint32_t all[2], for_none[2];
	assert_ok(hsa_amd_queue_cu_get_mask(queue.handle, 64, all));
	assert_ok(hsa_amd_queue_cu_set_mask(queue.handle, 32, mask));
	assert_ok(hsa_amd_queue_cu_get_mask(queue.handle, 64, for_none));
	assert_memory_equal(for_none, all, sizeof(all));
	mask[0] = 3; /* from gfx10 on, compute units come in pairs */
	assert_ok(hsa_amd_queue_cu_set_mask(queue.handle, 32, mask));
	assert_ok(hsa_amd_queue_cu_get_mask(queue.handle, 64, mask));
	assert_true((mask[0] == 3 || mask[0] == 1) && mask[1] == 0);
	if (hsa_amd_queue_set_priority(queue.handle, HSA_AMD_QUEUE_PRIORITY_LOW)) /* Linux 6.12, before gfx9 */
		assert_non_null(strstr(tandem_last_error(), "refuses the doubled ring"));
	every_work_item_runs_once(state);
}

static bool some_thread_is_pinned_to(uint32_t core)
{
	glob_t threads;
	bool found = false;
	assert_int_equal(glob("/proc/self/task/*", 0, NULL, &threads), 0);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		cpu_set_t cores;
		pid_t thread = strtol(basename(threads.gl_pathv[i]), NULL, 10);
		found |= !sched_getaffinity(thread, sizeof(cores), &cores) && CPU_COUNT(&cores) == 1 &&
		         CPU_ISSET(core, &cores);
	}
	globfree(&threads);
	return found;
}

static void cpu_mask_chooses_the_core(void **state)
{
	(void)state;
	cpu_set_t allowed;
	assert_int_equal(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
	if (fixture.is_gpu || CPU_COUNT(&allowed) < 2)
		skip();
	uint32_t second = 0;
	for (uint32_t seen = 0; (seen += CPU_ISSET(second, &allowed)) < 2;)
		second++;
	assert_false(some_thread_is_pinned_to(second));
	assert_ok(hsa_amd_queue_cu_set_mask(queue.handle, 32, &(uint32_t){ 1 << 1 }));
	assert_true(some_thread_is_pinned_to(second));
	assert_ok(hsa_amd_queue_cu_set_mask(queue.handle, 0, NULL));
	assert_false(some_thread_is_pinned_to(second));
}

static bool serve(hsa_signal_value_t index, void *argument)
{
	hsa_queue_t *soft = argument;
	const hsa_agent_dispatch_packet_t *packet = (hsa_agent_dispatch_packet_t *)soft->base_address + index;
	*(uint64_t *)packet->return_address = packet->arg[0] * packet->arg[1];
	hsa_signal_t completion = packet->completion_signal;
	hsa_queue_store_read_index_screlease(soft, index + 1);
	hsa_signal_subtract_screlease(completion, 1);
	return false;
}

static void application_serves_a_soft_queue(void **state)
{
	(void)state;
	hsa_queue_t *soft;
	hsa_signal_t doorbell = fixture_signal(-1);
	assert_ok(hsa_soft_queue_create((hsa_region_t){ fixture.fine.handle }, 4, HSA_QUEUE_TYPE_SINGLE,
	                                HSA_QUEUE_FEATURE_AGENT_DISPATCH, doorbell, &soft));
	assert_int_equal(soft->size, 4);
	assert_int_equal(((hsa_agent_dispatch_packet_t *)soft->base_address)[3].header, HSA_PACKET_TYPE_INVALID);
	assert_ok(hsa_amd_signal_async_handler(doorbell, HSA_SIGNAL_CONDITION_GTE, 0, serve, soft));

	uint64_t product = 0;
	const hsa_agent_dispatch_packet_t request = {
		.header = HSA_PACKET_TYPE_AGENT_DISPATCH,
		.return_address = &product,
		.arg = { 6, 7 },
		.completion_signal = fixture_signal(1),
	};
	queue_submit(soft, &request);
	assert_int_equal(fixture_wait(request.completion_signal), 0);
	assert_int_equal(product, 42);
	assert_int_equal(hsa_queue_load_read_index_scacquire(soft), 1);
	assert_ok(hsa_queue_destroy(soft));
	assert_ok(hsa_signal_destroy(doorbell));
}

#define QUEUE_TEST(test) cmocka_unit_test_setup_teardown(test, open_queue, close_queue)

int main(void)
{
	const struct CMUnitTest tests[] = {
		QUEUE_TEST(bad_queues_are_refused),
		QUEUE_TEST(every_work_item_runs_once),
		QUEUE_TEST(cpu_completes_an_empty_grid),
		QUEUE_TEST(groups_have_their_own_segments),
		QUEUE_TEST(barriers_wait_for_all_or_any),
		QUEUE_TEST(cpu_queue_waits_for_a_kernel_of_another),
		QUEUE_TEST(promised_groups_run_at_once),
		QUEUE_TEST(dispatch_times_lie_around_the_kernel),
		QUEUE_TEST(cpu_mask_chooses_the_core),
		QUEUE_TEST(queue_works_with_a_mask_and_a_priority),
		cmocka_unit_test(spinning_queues_starve_no_other),
		cmocka_unit_test(application_serves_a_soft_queue),
	};
	return cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
