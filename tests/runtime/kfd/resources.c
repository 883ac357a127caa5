/* What the runtime takes of the machine: hardware queues, kinds of memory and scratch. */
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <sys/sysinfo.h>

#include "tests/runtime/kfd/fixture.h"

#define MIB (UINT64_C(1) << 20)
#define SAMPLES 8
#define MOST_PRIVATE_BYTES 131056

static uint64_t ram_bytes(void)
{
	struct sysinfo system;
	assert_int_equal(sysinfo(&system), 0);
	return system.totalram * system.mem_unit;
}

static bool chip_starts_with(const char *prefix)
{
	const char *chip = getenv("TEST_TARGET");
	return chip && strncmp(chip, prefix, strlen(prefix)) == 0;
}

static uint32_t agent_number(int attribute)
{
	uint32_t number = 0;
	assert_ok(hsa_agent_get_info(fixture.agent, attribute, &number));
	return number;
}

/* First, since the most that the process ever had is what counts. */
static void the_runtime_leaves_the_hardware_queues_to_the_program(void **state)
{
	(void)state;
	struct test_queue queues[8];
	uint32_t slots = chip_starts_with("gfx11") ? 8 : 24;
	assert_int_equal(agent_number(TANDEM_AGENT_INFO_HARDWARE_QUEUES), slots);
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queue_open(&queues[i], fixture.agent);
	assert_in_range(sim_counts().most_queues, ARRAY_SIZE(queues), slots);
	fixture_load(fixture.agent, kernels_cl);
	assert_eventually(sim_counts().queues == ARRAY_SIZE(queues));
}

static void run_sum(hsa_queue_t *queue, uint32_t private_bytes)
{
	int *sum = fixture_allocate(fixture.fine, sizeof(int));
	struct test_launch launch = { "sum_16", ARGUMENTS(ADDRESS(sum), 16 / SAMPLES),
		                      .completion = fixture_signal(1) };
	hsa_kernel_dispatch_packet_t packet = packet_dispatch(&launch);
	packet.private_segment_size = private_bytes;
	queue_submit(queue, &packet);
	assert_int_equal(fixture_wait(launch.completion), 0);
	assert_int_equal(*sum, 16 * (SAMPLES - 1) / 2);
}

static void no_memory_of_the_runtimes_is_pageable(void **state)
{
	(void)state;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	store_from_gpu(&queue, fixture_allocate(fixture.coarse, 4 * MIB), 1);
	run_sum(queue.handle, 256);
	assert_int_equal(sim_counts().pageable_bytes, 0);
}

/* The driver's share is half of the memory. What fills it here is never touched. */
static void more_than_the_drivers_share_can_be_had(void **state)
{
	(void)state;
	const size_t bytes = 16 * MIB;
	bool has_carve_out = getenv("CARVE_OUT");
	size_t pool_bytes;
	assert_ok(hsa_amd_memory_pool_get_info(fixture.coarse, HSA_AMD_MEMORY_POOL_INFO_SIZE, &pool_bytes));
	assert_int_equal(pool_bytes > 3 * ram_bytes(), has_carve_out);
	fixture_allocate(fixture.fine, ram_bytes() / 2 - sim_counts().driver_bytes - 128 * MIB);
	int *beyond;
	struct counts before, after;
	do {
		before = sim_counts();
		beyond = fixture_allocate(fixture.coarse, bytes);
		after = sim_counts();
	} while (after.driver_bytes >= before.driver_bytes + bytes);
	assert_int_equal(after.pageable_bytes, has_carve_out ? 0 : bytes);
	assert_int_equal(beyond[0], 0);

	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	store_from_gpu(&queue, beyond, 7);
	assert_int_equal(*beyond, 7);
}

static void scratch_that_was_announced_is_not_asked_for(void **state)
{
	(void)state;
	hsa_queue_t *queue;
	uint64_t requests = sim_counts().scratch_requests;
	assert_ok(hsa_queue_create(fixture.agent, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, 512, 0, &queue));
	run_sum(queue, 256);
	assert_int_equal(sim_counts().scratch_requests, requests);
}

/* This plays firmware with an old copy of the queue. Another queue's request has the runtime look at all of them. */
static void a_needless_request_for_scratch_is_borne(void **state)
{
	(void)state;
	struct test_queue queue, other;
	queue_open(&queue, fixture.agent);
	queue_open(&other, fixture.agent);
	run_sum(queue.handle, 256);
	amd_signal_t *request = (amd_signal_t *)((amd_queue_t *)queue.handle)->queue_inactive_signal.handle;
	__atomic_store_n(&request->value, 1, __ATOMIC_SEQ_CST);
	run_sum(other.handle, 256);
	assert_eventually(__atomic_load_n(&request->value, __ATOMIC_SEQ_CST) == 0 || queue.callback_count);
	run_sum(queue.handle, 256);
}

static void queues_share_one_budget_of_scratch(void **state)
{
	(void)state;
	struct test_queue queues[6];
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queue_open(&queues[i], fixture.agent);
	struct counts before = sim_counts();
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		run_sum(queues[i].handle, MOST_PRIVATE_BYTES);
	struct counts after = sim_counts();

	/* Each may have room for the largest work-group, whatever is left. */
	uint64_t least_bytes =
	        UINT64_C(1024) * MOST_PRIVATE_BYTES * agent_number(HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES);
	assert_in_range(after.driver_bytes + after.pageable_bytes - before.driver_bytes - before.pageable_bytes, 1,
	                ram_bytes() / 8 + ARRAY_SIZE(queues) * (least_bytes + MIB));
}

static void locked_memory_takes_no_fault(void **state)
{
	(void)state;
	static int numbers[3000];
	struct test_queue queue;
	int *device;
	queue_open(&queue, fixture.agent);
	assert_int_equal(agent_flag(TANDEM_AGENT_INFO_SYSTEM_SHARING), getenv("HSA_XNACK") != NULL);
	assert_ok(hsa_amd_memory_lock(numbers, sizeof(numbers), NULL, 0, (void **)&device));
	store_from_gpu(&queue, &device[2999], 5);
	assert_int_equal(numbers[2999], 5);
	assert_int_equal(sim_counts().retry_faults, 0);
	assert_ok(hsa_amd_memory_unlock(numbers));
}

/* Through SVM, as newer thunks would lock them, the two would share their flags and outlast the unlocking. */
static void each_lock_is_a_buffer_until_it_is_unlocked(void **state)
{
	(void)state;
	if (agent_flag(TANDEM_AGENT_INFO_SYSTEM_SHARING))
		skip();
	static _Alignas(4096) int page[1024];
	void *fine, *coarse;
	uint64_t before = sim_counts().pageable_bytes;
	assert_ok(hsa_amd_memory_lock_to_pool(&page[0], sizeof(int), NULL, 0, fixture.fine, 0, &fine));
	assert_ok(hsa_amd_memory_lock_to_pool(&page[512], sizeof(int), NULL, 0, fixture.coarse, 0, &coarse));
	assert_int_equal(sim_counts().pageable_bytes, before + 2 * sizeof(page));
	assert_ok(hsa_amd_memory_unlock(&page[512]));
	assert_ok(hsa_amd_memory_unlock(&page[0]));
	assert_int_equal(sim_counts().pageable_bytes, before);
}

static void a_gpu_that_is_full_of_waves_is_saved(void **state)
{
	(void)state;
	if (!chip_starts_with("gfx1151"))
		skip();
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	uint32_t groups = 4 * agent_number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT);
	struct spinner spinner = { .flags = fixture_allocate(fixture.fine, 2 * sizeof(int)) };
	spinner.done =
	        queue_launch(&queue, (struct test_launch){ "spin_with_registers", ARGUMENTS(ADDRESS(spinner.flags)),
	                                                   .grid = { groups * 256 }, .group = { 256 } });
	assert_eventually(spinner.flags[0] == (int)groups);
	assert_ok(hsa_amd_queue_set_priority(queue.handle, HSA_AMD_QUEUE_PRIORITY_LOW));
	finish_spinner(spinner);
}

/* Last, since a GPU does not recover from it. */
static void the_fault_of_a_plain_pointer_names_its_cure(void **state)
{
	(void)state;
	if (agent_flag(TANDEM_AGENT_INFO_SYSTEM_SHARING))
		skip();
	static int plain;
	struct test_queue queue;
	queue_open(&queue, fixture.agent);
	sim_expect_error(RULE_PAGE_FAULT);
	struct test_launch launch = { .kernel = "store", ARGUMENTS(ADDRESS(&plain), 1) };
	assert_true(fixture_wait(queue_launch(&queue, launch)) < 0);
	bool has_xnack = chip_starts_with("gfx9");
	assert_int_equal(strstr(tandem_queue_error(queue.handle), "HSA_XNACK=1") != NULL, has_xnack);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_runtime_leaves_the_hardware_queues_to_the_program),
		TEST(no_memory_of_the_runtimes_is_pageable),
		TEST(more_than_the_drivers_share_can_be_had),
		TEST(scratch_that_was_announced_is_not_asked_for),
		TEST(a_needless_request_for_scratch_is_borne),
		TEST(queues_share_one_budget_of_scratch),
		TEST(locked_memory_takes_no_fault),
		TEST(each_lock_is_a_buffer_until_it_is_unlocked),
		TEST(a_gpu_that_is_full_of_waves_is_saved),
		TEST(the_fault_of_a_plain_pointer_names_its_cure),
	};
	cmocka_set_test_filter(getenv("TEST_FILTER"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
