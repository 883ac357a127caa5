/* What stays stale, and what makes it fresh. */
#include "tests/sim/driver/scenario.h"

static void copy_with_fences(struct queue *queue, uint32_t *out, const uint32_t *in, uint16_t fences)
{
	hsa_kernel_dispatch_packet_t packet = DISPATCH("copy_plus_one", 1, ADDRESS(out), ADDRESS(in));
	packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH | fences;
	run_to_end(queue, packet);
}

static void gpu_writes_need_a_system_release(void)
{
	struct queue queue = queue_open();
	uint32_t *words = allocate(PAGE, COARSE);
	copy_with_fences(&queue, &words[1], &words[0], ACQUIRE(SYSTEM) | RELEASE(AGENT));
	words[2] = 40;
	copy_with_fences(&queue, &words[3], &words[2], ACQUIRE(SYSTEM) | RELEASE(AGENT));
	copy_with_fences(&queue, &words[4], &words[1], ACQUIRE(AGENT) | RELEASE(AGENT));
	words[5] = 50;
	assert_memory_equal(words, ((uint32_t[]){ 0, 0, 40, 0, 0, 50 }), 6 * sizeof(*words));
	queue_finish(&queue);
	assert_memory_equal(words, ((uint32_t[]){ 0, 1, 40, 41, 2, 50 }), 6 * sizeof(*words));
}

static void host_writes_need_a_system_acquire(void)
{
	struct queue queue = queue_open();
	uint32_t *in = allocate(PAGE, COARSE), *out = allocate(PAGE, FINE);
	copy_with_fences(&queue, out, in, ACQUIRE(SYSTEM));
	*in = 10;
	copy_with_fences(&queue, out, in, ACQUIRE(AGENT));
	assert_int_equal(*out, 1);
	copy_with_fences(&queue, out, in, ACQUIRE(SYSTEM));
	assert_int_equal(*out, 11);
}

/* As HIP passes arguments. */
static void untouched_lines_need_no_acquire(void)
{
	const uint32_t words_per_line = 16;
	struct queue queue = queue_open();
	uint32_t *in = allocate(PAGE, COARSE), *out = allocate(PAGE, FINE);
	for (uint32_t launch = 0; launch < 4; launch++, in += words_per_line) {
		*in = 10 * launch;
		copy_with_fences(&queue, out, in, ACQUIRE(AGENT));
		assert_int_equal(*out, 10 * launch + 1);
	}
}

static void more_pages_than_the_cache_holds(void)
{
	const uint32_t pages = 17000, words_per_page = PAGE / sizeof(uint32_t);
	struct queue queue = queue_open();
	uint32_t *words = allocate((size_t)pages * PAGE, COARSE);
	run_to_end(&queue, DISPATCH("number_pages", pages, ADDRESS(words)));
	for (uint32_t page = 0; page < pages; page++)
		assert_int_equal(words[page * words_per_page], page);
}

static void assert_never_sees_flag(const char *kernel, uint32_t flags)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, flags);
	hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, kernel, word);
	expect_report();
	*word = 1;
	await_report();
	assert_false(is_complete(&packet));
	assert_int_equal(queue_destroy(&queue), 0);
}

static void spin_on_coarse_memory(void)
{
	assert_never_sees_flag("wait_volatile", COARSE);
}

static void each_side_waits_for_the_other_in_coarse_memory(void)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, COARSE), *started = word + 1;
	hsa_kernel_dispatch_packet_t packet = DISPATCH("wait_atomic", 1, ADDRESS(word), ADDRESS(started));
	expect_report();
	queue_submit(&queue, &packet);
	await_report();
	assert_int_equal(*started, 0);
}

static void spin_through_the_vector_cache(void)
{
	assert_never_sees_flag("wait_cached", FINE);
}

static void spin_through_the_scalar_cache(void)
{
	assert_never_sees_flag("wait_scalar", FINE);
}

static void atomic_and_volatile_loads_see_fine_memory(void)
{
	static const char *const kernels[] = { "wait_atomic", "wait_volatile" };
	struct queue queue = queue_open();
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		_Atomic uint32_t *word = allocate(PAGE, FINE);
		hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, kernels[i], word);
		*word = 1;
		assert_eventually(is_complete(&packet));
	}
}

/* Returns the counter, to which the host has added a number that the kernel never reaches. */
static uint32_t count_together(uint32_t flags)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *counter = allocate(PAGE, flags), *stop = allocate(PAGE, FINE), *started = stop + 1;
	hsa_kernel_dispatch_packet_t packet =
	        DISPATCH("count_until_told", 1, ADDRESS(counter), ADDRESS(stop), ADDRESS(started));
	queue_submit(&queue, &packet);
	assert_eventually(*started);
	*counter += 1u << 31;
	*stop = 1;
	assert_eventually(is_complete(&packet));
	return *counter;
}

static void atomics_meet_in_fine_memory(void)
{
	assert_true(count_together(FINE) > 1u << 31);
}

static void atomics_miss_in_coarse_memory(void)
{
	assert_true(count_together(COARSE) < 1u << 31);
}

static void old_code_stays_until_invalidated(void)
{
	struct queue queue = queue_open();
	uint32_t *version = allocate(PAGE, FINE);
	run_to_end(&queue, DISPATCH("store_version", 1, ADDRESS(version)));
	kernels_load(2);
	run_to_end(&queue, DISPATCH("store_version", 1, ADDRESS(version)));
	assert_int_equal(*version, 1);
	invalidate_instruction_cache(&queue);
	run_to_end(&queue, DISPATCH("store_version", 1, ADDRESS(version)));
	assert_int_equal(*version, 2);
}

const struct scenario cache_scenarios[] = {
	SCENARIO(gpu_writes_need_a_system_release, "", NULL),
	SCENARIO(host_writes_need_a_system_acquire, "", "error [stale-data]", "acquire fence of system scope",
	         "packet 1, kernel copy_plus_one"),
	SCENARIO(untouched_lines_need_no_acquire, "", NULL),
	SCENARIO(more_pages_than_the_cache_holds, "", NULL),
	SCENARIO(spin_on_coarse_memory, "", "error [stale-data]", "kernel wait_volatile",
	         "put the flag in fine-grained", "address 0x"),
	SCENARIO(each_side_waits_for_the_other_in_coarse_memory, "", "warning [stale-data]", "kernel wait_atomic"),
	SCENARIO(spin_through_the_vector_cache, "", "error [stale-data]", "kernel wait_cached", "first-level cache"),
	SCENARIO(spin_through_the_vector_cache, "--gpu gfx1103", "error [stale-data]", "first-level cache"),
	SCENARIO(spin_through_the_scalar_cache, "", "error [stale-data]", "kernel wait_scalar", "s_load_dword"),
	SCENARIO(atomic_and_volatile_loads_see_fine_memory, "", NULL),
	SCENARIO(atomics_meet_in_fine_memory, "", NULL),
	SCENARIO(atomics_miss_in_coarse_memory, "", "error [stale-data]", "atomics between CPU and GPU"),
	SCENARIO(old_code_stays_until_invalidated, "", "error [stale-code]", "packet 1, kernel store_version"),
	{ 0 },
};
