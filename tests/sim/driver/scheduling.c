/* Queues that share the hardware, and what the virtual APU counts. */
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

const struct scenario scheduling_scenarios[] = {
	SCENARIO(spinning_kernels_take_turns, "--gpu gfx1035", "warning [queue-slots]", "the 8 that gfx1035"),
	SCENARIO(waves_that_cannot_be_saved_keep_their_slots, "--gpu gfx1035 --without cwsr", "warning [queue-slots]"),
	SCENARIO(work_is_counted, "--log counts", " queues=1 most_queues=2 ", " interrupts=1 "),
	SCENARIO(an_expectation_covers_one_error, "", "error [memory-lifetime]", "allowed [memory-lifetime]"),
	{ 0 },
};
