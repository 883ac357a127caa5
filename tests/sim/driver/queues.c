/* A queue's buffers, its doorbell and its amd_queue_t. */
#include "tests/sim/driver/scenario.h"

static void assert_refused(struct queue queue)
{
	assert_int_equal(queue_create(&queue), EINVAL);
}

static struct queue with_indices_in(size_t bytes, uint32_t flags)
{
	struct queue queue = queue_prepare();
	amd_queue_t *moved = allocate(bytes, flags);
	*moved = *queue.fields;
	queue.fields = moved;
	queue.request.write_pointer_address = ADDRESS(&moved->write_dispatch_id);
	queue.request.read_pointer_address = ADDRESS(&moved->read_dispatch_id);
	return queue;
}

static struct queue with_save_area_changed_by(int pages)
{
	struct queue queue = queue_prepare();
	queue.request.ctx_save_restore_size += pages * PAGE;
	queue.request.ctx_save_restore_address =
	        ADDRESS(allocate(queue.request.ctx_save_restore_size + 3 * PAGE, FINE));
	return queue;
}

static void buffers_of_the_wrong_size(void)
{
	assert_refused(with_indices_in(2 * PAGE, FINE));
	struct queue queue = queue_prepare();
	queue.request.ring_base_address = ADDRESS(allocate(2 * PAGE, FINE));
	assert_refused(queue);
	queue = queue_prepare();
	queue.request.eop_buffer_size /= 2;
	assert_refused(queue);
	queue = queue_prepare();
	queue.request.ctl_stack_size += PAGE;
	assert_refused(queue);
	assert_refused(with_save_area_changed_by(-1));
}

static void larger_save_area_is_accepted(void)
{
	struct queue queue = with_save_area_changed_by(1);
	assert_int_equal(queue_create(&queue), 0);
}

static void larger_save_area_is_refused(void)
{
	assert_refused(with_save_area_changed_by(1));
}

static void save_area_may_be_an_svm_range(void)
{
	struct queue queue = queue_prepare();
	size_t bytes = queue.request.ctx_save_restore_size + 3 * PAGE;
	void *area = cpu_pages(bytes);
	queue.request.ctx_save_restore_address = ADDRESS(area);
	assert_int_equal(set_svm_attribute(area, bytes, KFD_IOCTL_SVM_ATTR_ACCESS, client.gpu_id), 0);
	assert_refused(queue);
	assert_int_equal(
	        set_svm_attribute(area, bytes, KFD_IOCTL_SVM_ATTR_SET_FLAGS, KFD_IOCTL_SVM_FLAG_GPU_ALWAYS_MAPPED), 0);
	assert_int_equal(queue_create(&queue), 0);
}

static void gfx1151_needs_its_larger_save_area(void)
{
	assert_int_equal(node_property("cwsr_size"), 0x124c000);
}

static void old_driver_checks_no_buffers(void)
{
	struct queue queue = with_indices_in(2 * PAGE, FINE);
	assert_int_equal(queue_create(&queue), 0);
	queue_finish(&queue);
}

static void write_index_cannot_be_paged(void)
{
	struct queue queue = with_indices_in(PAGE, FINE_USERPTR);
	assert_int_equal(queue_create(&queue), EPERM);
}

static void ring_wraps(void)
{
	struct queue queue = queue_open();
	const int packets = 5 * RING_PACKETS;
	const amd_signal_t *done = create_signal(packets);
	hsa_barrier_and_packet_t barrier = barrier_packet(done);
	for (int i = 0; i < packets; i++)
		queue_submit(&queue, &barrier);
	assert_eventually(signal_value(done) == 0 && queue_read_index(&queue) == (uint64_t)packets);
	assert_int_equal((uint16_t)queue.ring[0], HSA_PACKET_TYPE_INVALID);
}

static void only_the_doorbell_starts_work(void)
{
	struct queue queue = queue_open();
	/* Past the moment at which the GPU first looks for a deadlock. */
	sleep_ns(3300 * NS_PER_MS);
	const amd_signal_t *done = create_signal(2);
	hsa_barrier_and_packet_t barrier = barrier_packet(done);
	expect_report();
	queue_write(&queue, &barrier);
	queue_write(&queue, &barrier);
	await_report();
	assert_int_equal(signal_value(done), 2);
	queue_ring(&queue, 0);
	assert_eventually(signal_value(done) == 0);
}

static void invalid_header_waits_for_the_next_ring(void)
{
	struct queue queue = queue_open();
	const amd_signal_t *done = create_signal(2);
	hsa_barrier_and_packet_t barrier = barrier_packet(done), unfinished = barrier;
	unfinished.header = HSA_PACKET_TYPE_INVALID;
	queue_write(&queue, &unfinished);
	queue_submit(&queue, &barrier);
	let_time_pass();
	assert_int_equal(signal_value(done), 2);
	__atomic_store_n(queue.ring, barrier.header, __ATOMIC_SEQ_CST);
	queue_ring(&queue, 0);
	assert_eventually(signal_value(done) == 0);
}

static void ring_first_packet_with(size_t bytes, uint64_t value)
{
	struct queue queue = queue_open();
	hsa_barrier_and_packet_t barrier = barrier_packet(NULL);
	queue_write(&queue, &barrier);
	expect_report();
	if (bytes == sizeof(uint64_t))
		__atomic_store_n((uint64_t *)queue.doorbell, value, __ATOMIC_SEQ_CST);
	else
		__atomic_store_n((uint32_t *)queue.doorbell, value, __ATOMIC_SEQ_CST);
	await_report();
}

static void ring_64_bits_with_1(void)
{
	ring_first_packet_with(sizeof(uint64_t), 1);
}

static void ring_32_bits_with_0(void)
{
	ring_first_packet_with(sizeof(uint32_t), 0);
}

static void ring_32_bits_with_1(void)
{
	ring_first_packet_with(sizeof(uint32_t), 1);
}

static void submit_and_await_report(struct queue queue, const void *signal)
{
	assert_int_equal(queue_create(&queue), 0);
	hsa_barrier_and_packet_t barrier = barrier_packet(signal);
	expect_report();
	queue_submit(&queue, &barrier);
	await_report();
}

static void structure_offset_is_missing(void)
{
	struct queue queue = queue_prepare();
	queue.fields->read_dispatch_id_field_base_byte_offset = 0;
	submit_and_await_report(queue, NULL);
}

static void aperture_is_wrong(void)
{
	struct queue queue = queue_prepare();
	queue.fields->private_segment_aperture_base_hi = queue.fields->group_segment_aperture_base_hi;
	submit_and_await_report(queue, NULL);
}

static void cu_count_for_largest_id(void)
{
	struct queue queue = queue_prepare();
	queue.fields->max_cu_id++;
	submit_and_await_report(queue, NULL);
}

static void wave_count_for_largest_id(void)
{
	struct queue queue = queue_prepare();
	queue.fields->max_wave_id++;
	submit_and_await_report(queue, NULL);
}

static void pointers_are_not_64_bits(void)
{
	struct queue queue = queue_prepare();
	queue.fields->queue_properties = 0;
	submit_and_await_report(queue, NULL);
}

static void signal_is_misaligned(void)
{
	submit_and_await_report(queue_prepare(), (char *)allocate(PAGE, FINE) + 32);
}

static void signal_is_coarse_grained(void)
{
	submit_and_await_report(queue_prepare(), allocate(PAGE, COARSE));
}

static void mailbox_is_of_another_event(void)
{
	amd_signal_t *signal = create_signal(1);
	attach_event(signal, create_event(KFD_IOC_EVENT_SIGNAL));
	signal->event_id = create_event(KFD_IOC_EVENT_SIGNAL);
	submit_and_await_report(queue_prepare(), signal);
}

const struct scenario queue_scenarios[] = {
	SCENARIO(buffers_of_the_wrong_size, "", "error [queue-buffers]: the write index", "the ring must",
	         "the EOP buffer has", "the context-save area has"),
	SCENARIO(larger_save_area_is_accepted, "", NULL),
	SCENARIO(larger_save_area_is_refused, "--driver mainline", "warning [queue-buffers]", "exactly 0x2a9000"),
	SCENARIO(save_area_may_be_an_svm_range, "", "error [queue-buffers]"),
	SCENARIO(gfx1151_needs_its_larger_save_area, "--gpu gfx1151", NULL),
	SCENARIO(old_driver_checks_no_buffers, "--driver linux-6.1", NULL),
	SCENARIO(write_index_cannot_be_paged, "--gpu gfx1103", "error [queue-buffers]", "userptr"),
	SCENARIO(ring_wraps, "", NULL),
	SCENARIO(ring_wraps, "--gpu gfx801", NULL),
	SCENARIO(ring_wraps, "--gpu gfx700", NULL),
	SCENARIO(ring_wraps, "--inject ioctl-interruption", NULL),
	SCENARIO(only_the_doorbell_starts_work, "", "warning [doorbell]", "queue 0, packet 0"),
	SCENARIO(invalid_header_waits_for_the_next_ring, "", NULL),
	SCENARIO(ring_64_bits_with_1, "", "error [doorbell]", "index of the last packet"),
	SCENARIO(ring_32_bits_with_0, "", "error [doorbell]", "written with 32 bits"),
	SCENARIO(ring_64_bits_with_1, "--gpu gfx801", "error [doorbell]", "written with 64 bits"),
	SCENARIO(ring_32_bits_with_0, "--gpu gfx801", "error [doorbell]", "that field's value"),
	SCENARIO(ring_32_bits_with_1, "--gpu gfx700", "error [doorbell]", "16 times"),
	SCENARIO(structure_offset_is_missing, "", "error [layout]", "read_dispatch_id_field_base_byte_offset"),
	SCENARIO(aperture_is_wrong, "", "error [layout]", "private_segment_aperture_base_hi"),
	SCENARIO(cu_count_for_largest_id, "", "error [layout]", "max_cu_id"),
	SCENARIO(wave_count_for_largest_id, "", "error [layout]", "max_wave_id"),
	SCENARIO(pointers_are_not_64_bits, "", "error [layout]", "IS_PTR64"),
	SCENARIO(signal_is_misaligned, "", "error [layout]", "completion signal"),
	SCENARIO(signal_is_coarse_grained, "", "error [stale-data]", "completion signal"),
	SCENARIO(signal_is_coarse_grained, "--gpu gfx801", "error [stale-data]", "completion signal"),
	SCENARIO(mailbox_is_of_another_event, "", "error [wake-up]"),
	{ 0 },
};
