/* Packets, their order, their segments, and how waves are scheduled and stopped. */
#include <fenv.h>
#include <stdio.h>

#include "tests/sim/driver/scenario.h"

#define POISON 0xdeadbeef

static void assert_queue_error(hsa_kernel_dispatch_packet_t packet, int64_t code)
{
	struct queue queue = queue_open();
	queue_submit(&queue, &packet);
	assert_eventually(signal_value(queue.inactive) != 0);
	assert_int_equal(signal_value(queue.inactive), code);
	assert_false(is_complete(&packet));
}

#define assert_spoilt_packet_gives(change, code)                                                                       \
	do {                                                                                                           \
		hsa_kernel_dispatch_packet_t packet = DISPATCH("reverse_in_lds", 1, 0);                                \
		(change);                                                                                              \
		assert_queue_error(packet, code);                                                                      \
	} while (0)

static void malformed_packets(void)
{
	assert_spoilt_packet_gives(packet.setup = 0, 2);
	assert_spoilt_packet_gives(packet.group_segment_size = 65537, 4);
	assert_spoilt_packet_gives(packet.kernel_object = 0, 8);
	assert_spoilt_packet_gives(packet.header = HSA_PACKET_TYPE_AGENT_DISPATCH, 32);
	assert_spoilt_packet_gives(packet.workgroup_size_x = 1025, 64);
	assert_spoilt_packet_gives(packet.header = HSA_PACKET_TYPE_VENDOR_SPECIFIC, 256);
}

static void misaligned_parts(void)
{
	assert_spoilt_packet_gives(packet.kernel_object += 32, 8);
	assert_spoilt_packet_gives(packet.kernarg_address = (char *)packet.kernarg_address + 8, 8);
	assert_spoilt_packet_gives(((int64_t *)packet.kernel_object)[2] += 4, 8);
}

static void segments_come_from_the_packet(void)
{
	assert_spoilt_packet_gives(packet.group_segment_size = 0, 4);
	hsa_kernel_dispatch_packet_t packet = DISPATCH("small_scratch", 1, 0, 1);
	packet.private_segment_size = 0;
	assert_queue_error(packet, 1 << 29);
}

static void errors_take_the_newer_route(void)
{
	struct {
		uint64_t debugger;
		uint32_t mode, capabilities;
	} enable = { .mode = 1 };
	assert_int_equal(kfd(_IOWR(AMDKFD_IOCTL_BASE, 0x25, enable), &enable), 0);
	struct queue queue = queue_open();
	struct kfd_event_data event = { .event_id = create_event(KFD_IOC_EVENT_SIGNAL) };
	uint64_t *header = (uint64_t *)queue.request.ctx_save_restore_address, reason = 0;
	header[3] = ADDRESS(&reason);
	header[4] = event.event_id;
	hsa_barrier_and_packet_t packet = { .header = HSA_PACKET_TYPE_AGENT_DISPATCH };
	queue_submit(&queue, &packet);
	assert_true(wait_event(&event, FOR_LONG_MS));
	assert_int_equal(reason, 1 << (20 - 1));
	assert_int_equal(signal_value(queue.inactive), 0);
}

/* Of 20 pairs of kernels, how often the second ran first. */
static int count_overtaking(uint16_t barrier_bit)
{
	struct queue queue = queue_open();
	int overtaken = 0;
	for (int i = 0; i < 20; i++) {
		uint32_t *words = allocate(PAGE, FINE);
		hsa_kernel_dispatch_packet_t first = DISPATCH("take_ticket", 1, ADDRESS(words), ADDRESS(words + 1));
		hsa_kernel_dispatch_packet_t second = DISPATCH("take_ticket", 1, ADDRESS(words), ADDRESS(words + 2));
		second.header |= barrier_bit;
		queue_write(&queue, &first);
		queue_submit(&queue, &second);
		assert_eventually(is_complete(&first) && is_complete(&second));
		overtaken += words[2] < words[1];
	}
	return overtaken;
}

static void packets_overlap_without_the_barrier_bit(void)
{
	assert_int_equal(count_overtaking(BARRIER_BIT), 0);
	assert_int_not_equal(count_overtaking(0), 0);
}

static void read_index_proves_no_completion(void)
{
	struct queue queue = queue_open();
	int ran_ahead = 0;
	for (uint64_t index = 0; index < 16; index++) {
		_Atomic uint32_t *word = allocate(PAGE, FINE);
		hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, "wait_atomic", word);
		ran_ahead += queue_read_index(&queue) > index;
		*word = 1;
		assert_eventually(is_complete(&packet));
	}
	assert_in_range(ran_ahead, 1, 15);
}

static void kernargs_are_reused_too_early(void)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, "wait_atomic", word);
	((uint64_t *)packet.kernarg_address)[1] = 0;
	*word = 1;
	assert_eventually(is_complete(&packet));
}

static void stalls_until_it_has_scratch(void)
{
	struct queue queue = queue_open();
	uint32_t *sums = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = DISPATCH("small_scratch", 4 * GROUP_SIZE, ADDRESS(sums), 1);
	queue_submit(&queue, &packet);
	assert_eventually(signal_value(queue.inactive) == 1);
	assert_false(is_complete(&packet));
	give_scratch(&queue, packet.private_segment_size, 1);
	queue.fields->queue_properties |= AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE;
	set_signal(queue.inactive, 0);
	assert_eventually(is_complete(&packet) && signal_value(queue.inactive) == 512);
	assert_int_equal(sums[0], 63 * 64 / 2);
	assert_int_equal(sums[3 * GROUP_SIZE], 63 * 64 / 2 + 64 * 3 * GROUP_SIZE);
}

#define assert_spoilt_scratch_fails(change)                                                                            \
	do {                                                                                                           \
		struct queue queue = queue_prepare();                                                                  \
		amd_queue_t *fields = queue.fields;                                                                    \
		hsa_kernel_dispatch_packet_t packet = DISPATCH("small_scratch", 1, 0, 1);                              \
		give_scratch(&queue, packet.private_segment_size, 2);                                                  \
		(change);                                                                                              \
		assert_int_equal(queue_create(&queue), 0);                                                             \
		queue_submit(&queue, &packet);                                                                         \
		assert_eventually(signal_value(queue.inactive) == 1 << 29);                                            \
	} while (0)

static void scratch_is_described_wrongly(void)
{
	assert_spoilt_scratch_fails(fields->compute_tmpring_size -= 4 << 12);
	assert_spoilt_scratch_fails(fields->scratch_resource_descriptor[3] = 0x21814fac);
	assert_spoilt_scratch_fails(fields->scratch_backing_memory_location = 0);
	assert_spoilt_scratch_fails((fields->compute_tmpring_size = 0xfff | 0x100 << 12,
	                             fields->scratch_resource_descriptor[2] = UINT32_MAX));
}

static void unwritten_memory_is_poisoned(void)
{
	struct queue queue = queue_prepare();
	uint32_t *out = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = DISPATCH("read_unwritten", 1, ADDRESS(out), 3);
	give_scratch(&queue, packet.private_segment_size, 1);
	assert_int_equal(queue_create(&queue), 0);
	run_to_end(&queue, packet);
	assert_memory_equal(out, ((uint32_t[]){ POISON, POISON }), 2 * sizeof(*out));
}

static void private_array_is_overrun(void)
{
	struct queue queue = queue_prepare();
	hsa_kernel_dispatch_packet_t packet = DISPATCH("read_unwritten", 1, ADDRESS(allocate(PAGE, FINE)), 100);
	packet.group_segment_size = PAGE;
	give_scratch(&queue, packet.private_segment_size, 2);
	assert_int_equal(queue_create(&queue), 0);
	queue_submit(&queue, &packet);
	assert_eventually(signal_value(queue.inactive) != 0);
}

static void groups_run_once_each_in_no_order(void)
{
	enum {
		GROUPS = 2100,
	};
	struct queue queue = queue_open();
	uint32_t *next = allocate(PAGE, FINE), *order = allocate(GROUPS * sizeof(*order), FINE);
	run_to_end(&queue, DISPATCH("record_order", GROUPS * GROUP_SIZE, ADDRESS(next), ADDRESS(order)));
	bool ran[GROUPS] = { false };
	int in_place = 0;
	for (uint32_t i = 0; i < GROUPS; i++) {
		assert_true(order[i] < GROUPS && !ran[order[i]]);
		ran[order[i]] = true;
		in_place += order[i] == i;
	}
	assert_in_range(in_place, 0, GROUPS / 10);
	printf("order: %u %u %u %u\n", order[0], order[1], order[GROUPS / 2], order[GROUPS - 1]);
}

static void resident_waves_are_bounded(void)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, FINE), *started = word + 1;
	uint32_t room = client.cus * client.waves_per_cu;
	hsa_kernel_dispatch_packet_t packet = DISPATCH("wait_atomic", room + 5, ADDRESS(word), ADDRESS(started));
	packet.workgroup_size_x = 1;
	expect_report();
	queue_submit(&queue, &packet);
	await_report();
	assert_int_equal(*started, room);
	*word = 1;
	assert_eventually(is_complete(&packet));
}

static void lanes_deadlock_on_a_lock(void)
{
	struct queue queue = queue_open();
	uint32_t *words = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = DISPATCH("naive_lock", 2, ADDRESS(words), ADDRESS(words + 1));
	expect_report();
	queue_submit(&queue, &packet);
	await_report();
	assert_int_equal(words[1], 0);
}

static void trap_without_handler_is_skipped(void)
{
	struct queue queue = queue_open();
	uint32_t *reached = allocate(PAGE, FINE);
	run_to_end(&queue, DISPATCH("trap", 1, ADDRESS(reached)));
	assert_int_equal(*reached, 1);
}

static int set_percentage(const struct queue *queue, uint32_t percentage)
{
	struct kfd_ioctl_update_queue_args args = { ADDRESS(queue->ring), queue->request.queue_id, PAGE, percentage,
		                                    0 };
	return kfd(AMDKFD_IOC_UPDATE_QUEUE, &args);
}

static bool waves_were_saved(const struct queue *queue)
{
	const uint64_t *end =
	        (uint64_t *)(queue->request.ctx_save_restore_address + queue->request.ctx_save_restore_size);
	return end[-1] != 0 && end[0] == 0;
}

static void paused_kernel_is_saved_and_resumed(void)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, "wait_atomic", word);
	assert_int_equal(set_percentage(&queue, 0), 0);
	assert_true(waves_were_saved(&queue));
	*word = 1;
	let_time_pass();
	assert_false(is_complete(&packet));
	assert_int_equal(set_percentage(&queue, KFD_MAX_QUEUE_PERCENTAGE), 0);
	assert_eventually(is_complete(&packet));
}

static void kernel_survives_eviction(void)
{
	struct queue queue = queue_open();
	_Atomic uint32_t *word = allocate(PAGE, FINE);
	hsa_kernel_dispatch_packet_t packet = start_waiting(&queue, "wait_atomic", word);
	let_time_pass();
	assert_false(waves_were_saved(&queue));
	allocate(PAGE, FINE_USERPTR);
	assert_eventually(waves_were_saved(&queue));
	*word = 1;
	assert_eventually(is_complete(&packet));
}

static void save_area_is_overrun(void)
{
	struct queue queue = queue_prepare();
	queue.request.ctx_save_restore_size = PAGE;
	assert_int_equal(queue_create(&queue), 0);
	start_waiting(&queue, "wait_atomic", allocate(PAGE, FINE));
	assert_int_equal(queue_destroy(&queue), 0);
}

static void destroying_a_spinning_queue_resets(void)
{
	struct kfd_event_data event = { .event_id = create_event(KFD_IOC_EVENT_HW_EXCEPTION) };
	struct queue queue = queue_open();
	start_waiting(&queue, "wait_atomic", allocate(PAGE, FINE));
	/* Without context save, the waves run on in the thread that waits for them. */
	fesetround(FE_UPWARD);
	assert_int_equal(queue_destroy(&queue), ETIME);
	assert_int_equal(fegetround(), FE_UPWARD);
	assert_int_equal(queue_destroy(&queue), EINVAL);
	assert_true(wait_event(&event, 0));
	assert_int_equal(event.hw_exception_data.memory_lost, 1);
}

static void first_dispatch_resets(void)
{
	struct kfd_event_data event = { .event_id = create_event(KFD_IOC_EVENT_HW_EXCEPTION) };
	struct queue queue = queue_open();
	hsa_kernel_dispatch_packet_t packet = DISPATCH("store_version", 1, ADDRESS(allocate(PAGE, FINE)));
	queue_submit(&queue, &packet);
	assert_true(wait_event(&event, FOR_LONG_MS));
	assert_false(is_complete(&packet));
}

const struct scenario dispatch_scenarios[] = {
	SCENARIO(malformed_packets, "", "error [packet]"),
	SCENARIO(misaligned_parts, "", "error [layout]: the kernel descriptor", "the kernel's arguments",
	         "the kernel's entry"),
	SCENARIO(segments_come_from_the_packet, "", "error [segments]", "0 bytes of LDS", "0 bytes of scratch"),
	SCENARIO(errors_take_the_newer_route, "", "error [packet]"),
	SCENARIO(packets_overlap_without_the_barrier_bit, "", NULL),
	SCENARIO(read_index_proves_no_completion, "", NULL),
	SCENARIO(kernargs_are_reused_too_early, "", "error [in-flight]", "kernel wait_atomic"),
	SCENARIO(stalls_until_it_has_scratch, "", NULL),
	SCENARIO(scratch_is_described_wrongly, "", "error [segments]: scratch: WAVESIZE", "word 3",
	         "scratch_backing_memory_location", "the size mapped"),
	SCENARIO(unwritten_memory_is_poisoned, "", NULL),
	SCENARIO(private_array_is_overrun, "", "error [instruction]", "private memory", "kernel read_unwritten"),
	SCENARIO(groups_run_once_each_in_no_order, "", NULL),
	SCENARIO(resident_waves_are_bounded, "", "warning [progress]", "5 more cannot start"),
	SCENARIO(lanes_deadlock_on_a_lock, "", "warning [progress]", "lockstep", "kernel naive_lock"),
	SCENARIO(trap_without_handler_is_skipped, "", NULL),
	SCENARIO(paused_kernel_is_saved_and_resumed, "", NULL),
	SCENARIO(kernel_survives_eviction, "--inject eviction", "injected [eviction]"),
	SCENARIO(save_area_is_overrun, "--driver linux-6.1", "error [preemption]", "overruns"),
	SCENARIO(destroying_a_spinning_queue_resets, "--inject preemption-failure", "injected [preemption-failure]"),
	SCENARIO(destroying_a_spinning_queue_resets, "--without cwsr", "error [preemption]"),
	SCENARIO(first_dispatch_resets, "--inject reset", "injected [reset]"),
	{ 0 },
};
