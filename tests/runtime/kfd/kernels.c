/* What the KFD agent does for running kernels: scratch, fresh code, locked memory and traps. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/runtime/kfd/fixture.h"

#define ITEMS 192
#define GROUP_ITEMS 64
#define SAMPLES 8

static hsa_signal_t launch_sum(const struct test_queue *queue, int count, int *sums)
{
	char name[16];
	snprintf(name, sizeof(name), "sum_%d", count);
	return queue_launch(queue, (struct test_launch){ name, ARGUMENTS(ADDRESS(sums), count / SAMPLES),
	                                                 .grid = { ITEMS }, .group = { GROUP_ITEMS } });
}

static void check_sums(int count, const int *sums)
{
	for (int id = 0; id < ITEMS; id++)
		assert_int_equal(sums[id], SAMPLES * id + count * (SAMPLES - 1) / 2);
}

static void scratch_grows_for_each_queue(void **state)
{
	(void)state;
	static const int counts[] = { 16, 256, 16, 4096, 256 };
	struct test_queue queues[2];
	struct {
		int *sums;
		hsa_signal_t done;
	} runs[ARRAY_SIZE(counts) * ARRAY_SIZE(queues)];
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queue_open(&queues[i], fixture.agent);
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		runs[i].sums = fixture_allocate(fixture.fine, ITEMS * sizeof(int));
		runs[i].done = launch_sum(&queues[i % 2], counts[i / 2], runs[i].sums);
	}
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		assert_int_equal(fixture_wait(runs[i].done), 0);
		check_sums(counts[i / 2], runs[i].sums);
	}
}

static hsa_signal_value_t sum_with_private_bytes(struct test_queue *queue, uint32_t bytes, int *sums)
{
	struct test_launch launch = { "sum_16", ARGUMENTS(ADDRESS(sums), 16 / SAMPLES), .grid = { ITEMS },
		                      .group = { GROUP_ITEMS }, .completion = fixture_signal(1) };
	hsa_kernel_dispatch_packet_t packet = packet_dispatch(&launch);
	packet.private_segment_size = bytes;
	queue_submit(queue->handle, &packet);
	return fixture_wait(launch.completion);
}

static void scratch_has_a_limit(void **state)
{
	(void)state;
	struct test_queue queue;
	int *sums = fixture_allocate(fixture.fine, ITEMS * sizeof(int));
	queue_open(&queue, fixture.agent);
	assert_int_equal(sum_with_private_bytes(&queue, 131056, sums), 0);
	check_sums(16, sums);
	assert_true(sum_with_private_bytes(&queue, 262144, sums) < 0);
	assert_int_equal(queue.status, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
	assert_non_null(strstr(tandem_queue_error(queue.handle), "262144 bytes"));
}

/* Each executable takes the addresses of the one before. */
static void new_code_replaces_cached_code(void **state)
{
	(void)state;
	static const char *const sources[] = {
		"kernel void k(global int *out) { *out = 100; }",
		"kernel void k(global int *out) { *out = 101; }",
	};
	struct test_queue queue;
	int *out = fixture_allocate(fixture.fine, sizeof(int));
	queue_open(&queue, fixture.agent);
	for (int round = 0; round < 4; round++) {
		hsa_executable_t executable = fixture_load(fixture.agent, sources[round % 2]);
		assert_int_equal(fixture_wait(queue_launch(
		                         &queue, (struct test_launch){ .kernel = "k", ARGUMENTS(ADDRESS(out)) })),
		                 0);
		assert_int_equal(*out, 100 + round % 2);
		assert_ok(hsa_executable_destroy(executable));
	}
}

static void locks_of_one_page_end_one_by_one(void **state)
{
	(void)state;
	static _Alignas(4096) int numbers[3000];
	static const struct {
		size_t first, count;
	} ranges[] = { { 1, 10 }, { 20, 10 }, { 0, ARRAY_SIZE(numbers) }, { 1000, 100 } };
	struct test_queue queue;
	int *device[ARRAY_SIZE(ranges)];
	queue_open(&queue, fixture.agent);
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		assert_ok(hsa_amd_memory_lock(&numbers[ranges[i].first], ranges[i].count * sizeof(int), NULL, 0,
		                              (void **)&device[i]));
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		size_t last = ranges[i].count - 1;
		store_from_gpu(&queue, device[i] + last, 70 + (int)i);
		assert_int_equal(numbers[ranges[i].first + last], 70 + i);
		assert_ok(hsa_amd_memory_unlock(&numbers[ranges[i].first]));
	}
}

static void expect_exception(const char *kernel, int status, const char *cause)
{
	struct test_queue queue, next;
	queue_open(&queue, fixture.agent);
	struct test_launch launch = { .kernel = kernel, .grid = { ITEMS }, .group = { GROUP_ITEMS } };
	assert_true(fixture_wait(queue_launch(&queue, launch)) < 0);
	assert_eventually(queue.callback_count == 1);
	assert_int_equal(queue.status, status);
	assert_non_null(strstr(tandem_queue_error(queue.handle), cause));
	assert_ok(hsa_queue_destroy(queue.handle));

	int *out = fixture_allocate(fixture.fine, sizeof(int));
	queue_open(&next, fixture.agent); /* with the same doorbell */
	store_from_gpu(&next, out, 5);
	assert_int_equal(*out, 5);
	assert_ok(hsa_queue_destroy(next.handle));
}

static void a_trap_fails_only_its_own_queue(void **state)
{
	(void)state;
	struct test_queue bystander;
	queue_open(&bystander, fixture.agent);
	expect_exception("abort_at_once", HSA_STATUS_ERROR_EXCEPTION, "trap");
	store_from_gpu(&bystander, fixture_allocate(fixture.fine, sizeof(int)), 1);
	assert_int_equal(bystander.callback_count, 0);
}

static void skip_without_a_handler(void)
{
	const char *target = getenv("TEST_TARGET");
	if (target && !strcmp(target, "gfx700"))
		skip();
}

static void an_illegal_instruction_is_named(void **state)
{
	(void)state;
	skip_without_a_handler();
	expect_exception("run_illegal_instruction", HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION, "illegal instruction");
}

static void an_address_outside_every_segment_is_named(void **state)
{
	(void)state;
	skip_without_a_handler();
	expect_exception("store_nowhere", HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION, "outside every segment");
}

static void a_debug_trap_does_nothing(void **state)
{
	(void)state;
	if (!can_stop_kernels())
		skip();
	struct test_queue queue;
	int *out = fixture_allocate(fixture.fine, sizeof(int));
	queue_open(&queue, fixture.agent);
	for (int flag = 0; flag < 2; flag++) {
		struct test_launch launch = { .kernel = "pass_debug_trap", ARGUMENTS(ADDRESS(out), flag) };
		assert_int_equal(fixture_wait(queue_launch(&queue, launch)), 0);
		assert_int_equal(*out, flag ? 11 : 22);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(scratch_grows_for_each_queue),
		TEST(scratch_has_a_limit),
		TEST(new_code_replaces_cached_code),
		TEST(locks_of_one_page_end_one_by_one),
		TEST(a_trap_fails_only_its_own_queue),
		TEST(an_illegal_instruction_is_named),
		TEST(an_address_outside_every_segment_is_named),
		TEST(a_debug_trap_does_nothing),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
