/* Queues that share the hardware or are taken off it, and what the virtual APU counts. */
#include "tests/sim/driver/scenario.h"
#include "tests/support/sim.h"

#define SLOTS 8

/* Each kernel has started, and none has ended, when the first is let go. */
static void spinning_kernels_take_turns(void)
{
	assert_int_equal(node_property("num_cp_queues"), SLOTS);
	struct queue queues[SLOTS + 2];
	hsa_kernel_dispatch_packet_t packets[ARRAY_SIZE(queues)];
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
		queues[i] = queue_open();
		packets[i] = start_waiting(&queues[i], "wait_atomic", word);
	}
	*word = 1;
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		assert_eventually(is_complete(&packets[i]));
}

static void waves_that_cannot_be_saved_keep_their_slots(void)
{
	struct queue queues[SLOTS + 1];
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	for (size_t i = 0; i < ARRAY_SIZE(queues); i++)
		queues[i] = queue_open();
	for (size_t i = 0; i < SLOTS; i++)
		start_waiting(&queues[i], "wait_atomic", word);
	const amd_signal_t *done = create_signal(1);
	hsa_barrier_and_packet_t barrier = barrier_packet(done);
	queue_submit(&queues[SLOTS], &barrier);
	let_time_pass();
	assert_int_equal(signal_value(done), 1);
	*word = 1;
	assert_eventually(signal_value(done) == 0);
}

static void await_reset(void (*provoke)(void))
{
	struct kfd_event_data event = { .event_id = create_event(KFD_IOC_EVENT_HW_EXCEPTION) };
	struct queue queue = queue_open();
	start_waiting(&queue, "wait_atomic", allocate(PAGE, FINE));
	provoke();
	assert_true(wait_event(&event, FOR_LONG_MS));
	assert_int_equal(
	        kfd(AMDKFD_IOC_RESET_EVENT, &(struct kfd_ioctl_reset_event_args){ .event_id = event.event_id }),
	        EINVAL);
}

static void open_a_queue(void)
{
	queue_open();
}

static void lend_a_page(void)
{
	allocate(PAGE, FINE_USERPTR);
}

static void a_new_queue_resets_under_a_spinning_kernel(void)
{
	await_reset(open_a_queue);
}

static void an_eviction_resets_under_a_spinning_kernel(void)
{
	await_reset(lend_a_page);
}

static uint64_t stamp_a_packet(struct queue *queue)
{
	const amd_signal_t *done = create_signal(1);
	hsa_barrier_and_packet_t barrier = barrier_packet(done);
	queue_submit(queue, &barrier);
	assert_eventually(signal_value(done) == 0);
	return done->end_ts;
}

static uint64_t read_counter(void)
{
	struct kfd_ioctl_get_clock_counters_args clocks = { .gpu_id = client.gpu_id };
	assert_int_equal(kfd(AMDKFD_IOC_GET_CLOCK_COUNTERS, &clocks), 0);
	return clocks.gpu_clock_counter;
}

static void stamps_need_a_remap_and_have_their_own_origin(void)
{
	struct queue queue = queue_open();
	assert_int_equal(stamp_a_packet(&queue), 0);
	queue.fields->queue_properties |= AMD_QUEUE_PROPERTIES_ENABLE_PROFILING;
	assert_int_equal(stamp_a_packet(&queue), 0);
	struct kfd_ioctl_set_cu_mask_args mask = { queue.request.queue_id, 32, ADDRESS(&(uint32_t){ UINT32_MAX }) };
	assert_int_equal(kfd(AMDKFD_IOC_SET_CU_MASK, &mask), 0);
	uint64_t before = read_counter();
	assert_in_range(stamp_a_packet(&queue), 1, before - 1);
}

static void a_suspend_restarts_the_counter(void)
{
	uint64_t before = read_counter();
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, "wait_atomic", word);
	assert_eventually(read_counter() < before);
	*word = 1;
	assert_eventually(is_complete(&packet));
}

static void scratch_that_comes_after_the_queue_is_asked_for(void)
{
	struct queue queue = queue_open();
	hsa_kernel_dispatch_packet_t packet = DISPATCH("small_scratch", 1, ADDRESS(allocate(PAGE, FINE)), 1);
	give_scratch(&queue, packet.private_segment_size, 1);
	queue_submit(&queue, &packet);
	assert_eventually(signal_value(queue.inactive) == 1);
	set_signal(queue.inactive, 0);
	assert_eventually(is_complete(&packet));
}

static void work_is_counted(void)
{
	struct queue queue = queue_open(), other = queue_open();
	assert_int_equal(queue_destroy(&other), 0);
	amd_signal_t *done = create_signal(1);
	attach_event(done, create_event(KFD_IOC_EVENT_SIGNAL));
	hsa_barrier_and_packet_t quiet = barrier_packet(NULL), loud = barrier_packet(done);
	quiet.header = HSA_PACKET_TYPE_BARRIER_AND | ACQUIRE(SYSTEM) | RELEASE(AGENT);
	queue_submit(&queue, &quiet);
	queue_submit(&queue, &loud);
	assert_eventually(signal_value(done) == 0);

	struct counts counts = sim_counts();
	assert_int_equal(counts.queues, 1);
	assert_int_equal(counts.most_queues, 2);
	assert_int_equal(counts.packets, 2);
	assert_int_equal(counts.interrupts, 1);
	assert_int_equal(counts.system_acquires, 2);
	assert_int_equal(counts.system_releases, 1);
}

static void an_expectation_covers_one_error(void)
{
	sim_expect_error(RULE_MEMORY_LIFETIME);
	struct kfd_ioctl_free_memory_of_gpu_args mapped = { allocate_mapped(PAGE, FINE).handle };
	for (int i = 0; i < 2; i++)
		assert_int_equal(kfd(AMDKFD_IOC_FREE_MEMORY_OF_GPU, &mapped), EBUSY);
}

static int give_gws(const struct queue *queue)
{
	struct kfd_ioctl_alloc_queue_gws_args args = { .queue_id = queue->request.queue_id, .num_gws = 1 };
	return kfd(AMDKFD_IOC_ALLOC_QUEUE_GWS, &args);
}

static void groups_meet_through_global_wave_sync(void)
{
	const uint32_t groups = 12;
	struct queue queue = queue_open(), other = queue_open();
	assert_int_equal(node_property("num_gws"), 64);
	assert_int_equal(give_gws(&queue), 0);
	assert_int_equal(give_gws(&other), EBUSY);
	uint32_t *arrived = allocate(PAGE, FINE), *early = arrived + 1;
	run_to_end(&queue, DISPATCH("set_up_grid_barrier", 1, groups));
	run_to_end(&queue,
	           DISPATCH("meet_at_grid_barrier", groups * GROUP_SIZE, ADDRESS(arrived), ADDRESS(early), groups));
	assert_int_equal(*arrived, 3 * groups);
	assert_int_equal(*early, 0);
	assert_int_equal(queue_destroy(&queue), 0);
	assert_int_equal(give_gws(&other), 0);
}

static void global_wave_sync_is_absent(void)
{
	struct queue queue = queue_open();
	assert_int_equal(node_property("num_gws"), 0);
	assert_int_equal(give_gws(&queue), ENODEV);
}

const struct scenario scheduling_scenarios[] = {
	SCENARIO(groups_meet_through_global_wave_sync, "", NULL),
	SCENARIO(groups_meet_through_global_wave_sync, "--gpu gfx1035", NULL),
	SCENARIO(global_wave_sync_is_absent, "--gpu gfx801", NULL),
	SCENARIO(spinning_kernels_take_turns, "--gpu gfx1035", "warning [queue-slots]", "the 8 that gfx1035"),
	SCENARIO(waves_that_cannot_be_saved_keep_their_slots, "--gpu gfx1035 --without cwsr", "warning [queue-slots]"),
	SCENARIO(a_new_queue_resets_under_a_spinning_kernel, "--without cwsr", "error [preemption]: creating a queue",
	         "error [wake-up]"),
	SCENARIO(an_eviction_resets_under_a_spinning_kernel, "--without cwsr --inject eviction",
	         "error [preemption]: an eviction"),
	SCENARIO(stamps_need_a_remap_and_have_their_own_origin, "--gpu gfx1151", NULL),
	SCENARIO(a_suspend_restarts_the_counter, "--inject suspend", "injected [suspend]"),
	SCENARIO(scratch_that_comes_after_the_queue_is_asked_for, "", NULL),
	SCENARIO(work_is_counted, "--log counts", " queues=1 most_queues=2 ", " interrupts=1 "),
	SCENARIO(an_expectation_covers_one_error, "", "error [memory-lifetime]", "allowed [memory-lifetime]"),
	{ 0 },
};
