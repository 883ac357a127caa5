/* Pools, allocations, locked ranges and copies. */
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/kernel_fixture.h"
#include "util/random.h"

static void assert_filled(const uint8_t *bytes, size_t count, uint8_t value)
{
	assert_int_equal(bytes[0], value);
	assert_int_equal(memcmp(bytes, bytes + 1, count - 1), 0);
}

static void random_allocations_are_zeroed_and_apart(void **state)
{
	(void)state;
	enum {
		LIVE = 200,
		STEPS = 3000,
		SIZE_BITS = 18
	};
	struct {
		uint8_t *start;
		size_t bytes;
	} live[LIVE] = { 0 };
	const hsa_amd_memory_pool_t pools[] = { fixture.fine, fixture.kernarg, fixture.coarse };
	struct random random = { 1 };
	for (int step = 0; step < STEPS; step++) {
		uint8_t slot = random_below(&random, LIVE);
		if (live[slot].start) {
			assert_filled(live[slot].start, live[slot].bytes, slot);
			assert_ok(hsa_amd_memory_pool_free(live[slot].start));
		}
		size_t bytes = 1 + random_below(&random, 1U << random_below(&random, SIZE_BITS));
		uint8_t *start = fixture_allocate(pools[slot % ARRAY_SIZE(pools)], bytes);
		assert_int_equal(ADDRESS(start) % (bytes < 4096 ? 256 : 4096), 0);
		assert_filled(start, bytes, 0);
		assert_ptr_equal(pointer_info(start + bytes - 1).hostBaseAddress, start);
		assert_int_equal(pointer_info(start).sizeInBytes, bytes);
		live[slot].start = memset(start, slot, bytes);
		live[slot].bytes = bytes;
	}
}

static void bad_requests_get_their_statuses(void **state)
{
	(void)state;
	void *memory;
	assert_status(hsa_amd_memory_pool_allocate(fixture.fine, 0, 0, &memory), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_status(hsa_amd_memory_pool_allocate(fixture.fine, SIZE_MAX, 0, &memory),
	              HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_status(hsa_amd_memory_pool_allocate((hsa_amd_memory_pool_t){ 8 }, 1, 0, &memory),
	              HSA_STATUS_ERROR_INVALID_MEMORY_POOL);
	assert_status(hsa_memory_allocate((hsa_region_t){ 8 }, 1, &memory), HSA_STATUS_ERROR_INVALID_REGION);

	char *small = fixture_allocate(fixture.fine, 100);
	assert_status(hsa_amd_memory_fill(small, 0, 26), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_status(hsa_memory_free(small + 4), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_ok(hsa_memory_free(small));
	assert_status(hsa_memory_free(small), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_status(hsa_memory_free(&memory), HSA_STATUS_ERROR_INVALID_ALLOCATION);
	assert_status(hsa_amd_memory_unlock(&memory), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	assert_int_equal(pointer_info(small).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void pointer_info_describes_an_allocation(void **state)
{
	char *memory = fixture_allocate(fixture.coarse, 5000);
	assert_ok(hsa_amd_agents_allow_access(1, &fixture.agent, NULL, memory));
	assert_ok(hsa_amd_pointer_info_set_userdata(memory, state));

	hsa_amd_pointer_info_t info = { .size = sizeof(info) };
	hsa_agent_t *agents;
	uint32_t agent_count;
	assert_ok(hsa_amd_pointer_info(memory + 4999, &info, malloc, &agent_count, &agents));
	assert_int_equal(info.type, HSA_EXT_POINTER_TYPE_HSA);
	assert_ptr_equal(info.agentBaseAddress, memory);
	assert_ptr_equal(info.userData, state);
	assert_int_equal(info.agentOwner.handle, fixture.cpu.handle);
	assert_int_equal(info.global_flags, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
	assert_int_equal(agents[agent_count - 1].handle, fixture.cpu.handle);
	free(agents);
	assert_int_equal(pointer_info(memory + 5000).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void kernel_writes_locked_memory(void **state)
{
	(void)state;
	enum {
		CELLS = 2000
	};
	static uint32_t cells[CELLS];
	uint32_t *part, *whole, copy[2];
	assert_ok(hsa_amd_memory_lock_to_pool(cells, sizeof(*cells), NULL, 0, fixture.coarse, 0, (void **)&part));
	assert_ok(hsa_amd_memory_lock_to_pool(cells, sizeof(cells), &fixture.agent, 1, fixture.coarse, 0,
	                                      (void **)&whole));
	assert_ok(hsa_amd_memory_unlock(cells));
	assert_int_equal(pointer_info(&cells[CELLS - 1]).type, HSA_EXT_POINTER_TYPE_LOCKED);
	assert_ptr_equal(pointer_info(&whole[CELLS - 1]).hostBaseAddress, cells);

	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	struct test_launch launch = {
		.kernel = "add_position", .arguments = ARGUMENTS(ADDRESS(whole)), .grid = { CELLS }, .group = { 50 }
	};
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
	assert_ok(hsa_queue_destroy(queue.handle));
	for (uint32_t i = 0; i < CELLS; i++)
		assert_int_equal(cells[i], i + 1);
	assert_ok(hsa_memory_copy(copy, &whole[CELLS - 2], sizeof(copy)));
	assert_int_equal(copy[1], CELLS);

	assert_ok(hsa_amd_memory_unlock(cells));
	assert_int_equal(pointer_info(cells).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void count_through(_Atomic uint32_t *counter)
{
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	struct test_launch launch = { .kernel = "count", .arguments = ARGUMENTS(ADDRESS(counter)) };
	assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
	assert_ok(hsa_queue_destroy(queue.handle));
}

/* With XNACK, KFD serves no plain pointer into a page that is mapped at another address too, nor the other way round.
 */
static void plain_pointers_and_locks_share_a_page(void **state)
{
	(void)state;
	if (!agent_flag(TANDEM_AGENT_INFO_SYSTEM_SHARING))
		skip();
	static _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t counters[2];
	void *device;
	count_through(&counters[0]);
	assert_ok(hsa_amd_memory_lock((void *)&counters[1], sizeof(*counters), NULL, 0, &device));
	assert_ptr_equal(device, &counters[1]);
	count_through(device);
	count_through(&counters[0]);
	assert_ok(hsa_amd_memory_unlock((void *)&counters[1]));
	count_through(&counters[1]);
	assert_int_equal(counters[0], 2);
	assert_int_equal(counters[1], 2);
}

static void gpu_cannot_lock_what_is_not_mapped(void **state)
{
	(void)state;
	hsa_profile_t profile;
	assert_ok(hsa_agent_get_info(fixture.agent, HSA_AGENT_INFO_PROFILE, &profile));
	if (profile == HSA_PROFILE_FULL)
		skip(); /* it needs no lock, so nothing looks at the range */
	void *unmapped = (void *)UNMAPPED_ADDRESS, *device;
	assert_status(hsa_amd_memory_lock(unmapped, 1, NULL, 0, &device), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_int_equal(pointer_info(unmapped).type, HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void large_buffers_start_on_a_huge_page_without_a_gpu(void **state)
{
	(void)state;
	const size_t huge_page_bytes = 2 << 20, bytes = huge_page_bytes + 1;
	const char *no_gpu_reason;
	assert_ok(hsa_system_get_info((hsa_system_info_t)TANDEM_SYSTEM_INFO_NO_GPU_REASON, &no_gpu_reason));
	if (!no_gpu_reason)
		skip();
	uint8_t *buffer = fixture_allocate(fixture.coarse, bytes);
	assert_int_equal(ADDRESS(buffer) % huge_page_bytes, 0);
	assert_filled(buffer, bytes, 0);
}

static void waiting_copy_holds_up_no_other(void **state)
{
	(void)state;
	uint32_t *from = fixture_allocate(fixture.fine, 64), *late = fixture_allocate(fixture.coarse, 64);
	uint32_t *early = fixture_allocate(fixture.coarse, 64);
	const hsa_signal_t gates[] = { fixture_signal(1), fixture_signal(1) };
	hsa_signal_t late_done = fixture_signal(1), early_done = fixture_signal(1);
	assert_ok(hsa_amd_profiling_async_copy_enable(true));
	assert_ok(hsa_amd_memory_fill(from, 7, 16));
	assert_ok(hsa_amd_memory_async_copy(late, fixture.agent, from, fixture.cpu, 64, 2, gates, late_done));
	hsa_signal_store_screlease(gates[1], 0);
	assert_ok(hsa_amd_memory_async_copy(early, fixture.agent, from, fixture.cpu, 64, 0, NULL, early_done));
	assert_int_equal(fixture_wait(early_done), 0);
	assert_int_equal(early[15], 7);
	assert_int_equal(hsa_signal_load_scacquire(late_done), 1);

	uint64_t opened_at;
	assert_ok(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &opened_at));
	from[15] = 8;
	hsa_signal_store_screlease(gates[0], 0);
	assert_int_equal(fixture_wait(late_done), 0);
	assert_int_equal(late[15], 8);
	hsa_amd_profiling_async_copy_time_t time;
	assert_ok(hsa_amd_profiling_get_async_copy_time(late_done, &time));
	assert_in_range(time.start, opened_at, time.end);
}

static void copy_waits_for_a_signal_without_interrupts(void **state)
{
	(void)state;
	struct test_queue queue;
	hsa_signal_t gate, done = fixture_signal(1);
	uint32_t from = 5, to = 0;
	assert_ok(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &gate));
	assert_ok(hsa_amd_memory_async_copy(&to, fixture.cpu, &from, fixture.cpu, sizeof(to), 1, &gate, done));
	queue_open(&queue, fixture.agent);
	sleep_ns(SETTLE_NS);
	assert_int_equal(hsa_signal_load_scacquire(done), 1);
	hsa_barrier_and_packet_t packet = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, gate);
	queue_submit(queue.handle, &packet);
	assert_int_equal(fixture_wait(done), 0);
	assert_int_equal(to, 5);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void box_is_copied_between_pitches(void **state)
{
	(void)state;
	char from[] = "abcdefghijklmnopqrstuvwx", to[] = "............";
	const hsa_pitched_ptr_t source = { from, 4, 12 }, target = { to, 3, 6 };
	const hsa_dim3_t source_offset = { 2, 1, 0 }, target_offset = { 1, 0, 0 }, range = { 2, 2, 2 };
	hsa_signal_t done = fixture_signal(1);
	assert_ok(hsa_amd_memory_async_copy_rect(&target, &target_offset, &source, &source_offset, &range,
	                                         fixture.agent, hsaHostToDevice, 0, NULL, done));
	assert_int_equal(fixture_wait(done), 0);
	assert_string_equal(to, ".gh.kl.st.wx");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_allocations_are_zeroed_and_apart),
		cmocka_unit_test(bad_requests_get_their_statuses),
		cmocka_unit_test(pointer_info_describes_an_allocation),
		cmocka_unit_test(kernel_writes_locked_memory),
		cmocka_unit_test(plain_pointers_and_locks_share_a_page),
		cmocka_unit_test(gpu_cannot_lock_what_is_not_mapped),
		cmocka_unit_test(large_buffers_start_on_a_huge_page_without_a_gpu),
		cmocka_unit_test(waiting_copy_holds_up_no_other),
		cmocka_unit_test(copy_waits_for_a_signal_without_interrupts),
		cmocka_unit_test(box_is_copied_between_pitches),
	};
	return cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
