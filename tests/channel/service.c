/* Records, calls and descriptors between the host and kernels. */
#include "tests/channel/service.h"

#include <dirent.h>

#include "util/random.h"

#define WAVE 64
#define RING_BYTES 1024
#define RECORDS 60
#define ROUNDS 200

static size_t make_record(unsigned char *bytes, uint32_t number, unsigned char mask)
{
	struct random random = { number };
	size_t size = random_below(&random, number % 8 ? RING_BYTES / 8 : 3 * RING_BYTES);
	for (size_t i = 0; i < size; i++)
		bytes[i] = random_below(&random, UINT8_MAX) ^ mask;
	return size;
}

static void *send_records(void *channel)
{
	unsigned char bytes[3 * RING_BYTES];
	tandem_port out = tandem_sender(channel);
	for (uint32_t i = 0; i < RECORDS && out.status == TANDEM_OK; i++)
		tandem_send_record(&out, bytes, make_record(bytes, i, 0), TEST_TIMEOUT_NS);
	tandem_channel_sender_done(channel);
	return NULL;
}

static void groups_return_records_in_order(void **state)
{
	(void)state;
	for (uint32_t groups = 1; groups <= 3; groups += 2) {
		tandem_channel *there = create(TANDEM_RECORDS, RING_BYTES, 1, groups);
		tandem_channel *back = create(TANDEM_RECORDS, RING_BYTES, groups, 1);
		cl_event event = launch("invert", groups, WAVE, there, back);
		pthread_t sender;
		assert_int_equal(pthread_create(&sender, NULL, send_records, there), 0);
		unsigned char bytes[3 * RING_BYTES], expected[3 * RING_BYTES];
		tandem_port in = tandem_receiver(back);
		uint32_t count = 0;
		for (; tandem_receive_record(&in, bytes, sizeof(bytes), TEST_TIMEOUT_NS); count++) {
			assert_int_equal(in.size, make_record(expected, count, UINT8_MAX));
			assert_memory_equal(bytes, expected, in.size);
		}
		assert_int_equal(in.status, TANDEM_CLOSED);
		assert_int_equal(count, RECORDS);
		pthread_join(sender, NULL);
		expect_end(event, true);
		tandem_channel_destroy(there);
		tandem_channel_destroy(back);
	}
}

static void the_lanes_of_a_wave_send_long_records_at_once(void **state)
{
	(void)state;
	tandem_channel *channel = create(TANDEM_RECORDS, 128, WAVE, 1);
	cl_event event = launch("introduce", 1, WAVE, channel, NULL);
	tandem_port in = tandem_receiver(channel);
	uint64_t seen = 0;
	for (unsigned char bytes[3 * WAVE]; tandem_receive_record(&in, bytes, sizeof(bytes), TEST_TIMEOUT_NS);) {
		assert_int_equal(in.size, 3 * bytes[0] + 1);
		assert_memory_equal(bytes, bytes + 1, in.size - 1);
		seen ^= UINT64_C(1) << bytes[0];
	}
	assert_int_equal(seen, UINT64_MAX);
	expect_end(event, true);
	tandem_channel_destroy(channel);
}

static uint32_t square(void *bytes, uint32_t size, uint32_t room, void *count)
{
	++*(uint32_t *)count;
	*(uint32_t *)bytes *= *(uint32_t *)bytes;
	return MIN(size, room);
}

static cl_event start_asking(tandem_channel *calls, uint32_t *answers, size_t groups, size_t group_size, uint64_t polls)
{
	cl_kernel kernel = service_kernel("ask");
	cl_test_set_svm(kernel, 0, calls);
	cl_test_set_svm(kernel, 1, answers);
	cl_test_set(kernel, 2, cl_ulong, polls);
	return launch_kernel(kernel, groups, group_size, NULL);
}

static void more_lanes_than_slots_call_a_handler(void **state)
{
	(void)state;
	tandem_channel *calls = create(TANDEM_CALLS(sizeof(uint32_t)), WAVE / 8, 0, 0);
	uint32_t *answers = cl_test_svm(sizeof(uint32_t[2 * WAVE])), count = 0;
	tandem_server *server = tandem_server_start(calls, square, &count);
	expect_end(start_asking(calls, answers, 2, WAVE, TANDEM_FOREVER), true);
	assert_int_equal(tandem_server_stop(server), TANDEM_CLOSED);
	assert_int_equal(count, 2 * (WAVE + 1));
	for (uint32_t id = 0; id < 2 * WAVE; id++)
		assert_int_equal(answers[id], id * id + WAVE * WAVE);
	tandem_channel_destroy(calls);
}

static void a_call_that_timed_out_frees_its_slot(void **state)
{
	(void)state;
	tandem_channel *calls = create(TANDEM_CALLS(sizeof(uint32_t)), 2, 0, 0);
	uint32_t *answers = cl_test_svm(3 * sizeof(uint32_t)), count = 0;
	expect_end(start_asking(calls, answers, 1, 1, 100), true);
	assert_int_equal(answers[0], (uint32_t)-TANDEM_TIMED_OUT);
	assert_int_equal(tandem_serve(calls, square, &count, 0), TANDEM_TIMED_OUT);
	assert_int_equal(count, 0);

	int descriptor = tandem_channel_descriptor(calls, TANDEM_RECEIVERS);
	cl_event event = start_asking(calls, answers, 1, 3, TANDEM_FOREVER);
	while (count < 3 + 1) {
		assert_true(is_readable(descriptor, TEST_TIMEOUT_NS));
		assert_int_equal(tandem_serve(calls, square, &count, 0), TANDEM_TIMED_OUT);
	}
	expect_end(event, true);
	assert_int_equal(answers[0], 3 * 3);
	tandem_channel_destroy(calls);
}

static void *call_in_vain(void *calls)
{
	tandem_port port = tandem_sender(calls);
	char reply[2];
	tandem_call(&port, "ask", 3, reply, sizeof(reply), TEST_TIMEOUT_NS);
	return (void *)(uintptr_t)(port.status == TANDEM_TOO_LONG ? port.size : 0);
}

static void a_request_or_reply_can_be_too_long(void **state)
{
	(void)state;
	tandem_channel *calls = create(TANDEM_CALLS(4), 2, 0, 0);
	tandem_port caller = tandem_sender(calls), server = tandem_receiver(calls);
	static const char request[100];
	assert_false(tandem_call(&caller, request, sizeof(request), NULL, 0, 0));
	assert_int_equal(caller.status, TANDEM_TOO_LONG);
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, call_in_vain, calls), 0);
	tandem_request call = tandem_accept(&server, TEST_TIMEOUT_NS);
	assert_int_equal(call.size, 3);
	assert_memory_equal(call.bytes, "ask", 3);
	assert_true(tandem_reply(&server, call, 4));
	void *size;
	pthread_join(thread, &size);
	assert_int_equal((uintptr_t)size, 4);
	tandem_channel_destroy(calls);
}

static void a_descriptor_is_readable_until_a_call_times_out(void **state)
{
	(void)state;
	tandem_channel *channel = create(sizeof(int), 2, 1, 1);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
	int has_room = tandem_channel_descriptor(channel, TANDEM_SENDERS);
	int has_elements = tandem_channel_descriptor(channel, TANDEM_RECEIVERS);
	assert_int_equal(tandem_channel_descriptor(channel, TANDEM_RECEIVERS), has_elements);
	assert_true(is_readable(has_elements, 0));
	assert_int_equal(tandem_try_reserve(&in, 1).count, 0);
	assert_false(is_readable(has_elements, 0));
	for (int i = 1; i <= 3; i++)
		assert_int_equal(send_int(&out, i, 0), i <= 2 ? TANDEM_OK : TANDEM_TIMED_OUT);
	assert_false(is_readable(has_room, 0));
	for (int i = 1; i <= 2; i++) {
		assert_true(is_readable(has_elements, 0));
		assert_int_equal(receive_int(&in, 0), i);
		assert_true(is_readable(has_room, 0));
	}
	assert_int_equal(receive_int(&in, NS_PER_MS), -TANDEM_TIMED_OUT);
	assert_false(is_readable(has_elements, 0));
	tandem_channel_close(channel);
	assert_int_equal(receive_int(&in, 0), -TANDEM_CLOSED);
	assert_true(is_readable(has_elements, 0));
	tandem_channel_destroy(channel);

	channel = make(sizeof(int), 2, 1, 1);
	assert_int_equal(tandem_channel_descriptor(channel, TANDEM_SENDERS), -1);
	assert_int_equal(errno, ENOTSUP);
	free(channel);
}

/* Nothing but the descriptor's wake-up can end these waits. */
static void a_kernel_makes_a_descriptor_readable_every_time(void **state)
{
	(void)state;
	struct service service = service_start();
	int descriptor = tandem_channel_descriptor(service.replies, TANDEM_RECEIVERS);
	for (int round = 0, reply; round < ROUNDS; round++) {
		assert_int_equal(send_int(&service.out, round, 0), TANDEM_OK);
		while ((reply = receive_int(&service.in, 0)) == -TANDEM_TIMED_OUT)
			assert_true(is_readable(descriptor, TEST_TIMEOUT_NS));
		assert_int_equal(reply, round + 1);
	}
	service_end(&service, true);

	tandem_flag *flag = tandem_flag_create(cl.context), *go = tandem_flag_create(cl.context);
	descriptor = tandem_flag_descriptor(flag);
	cl_event event = launch("count_up", 1, 1, flag, go);
	for (uint32_t round = 0; round < ROUNDS; round++) {
		tandem_flag_add(go, 1);
		while (tandem_flag_wait_for_change(flag, round, 0) == TANDEM_TIMED_OUT)
			assert_true(is_readable(descriptor, TEST_TIMEOUT_NS));
		assert_int_equal(tandem_flag_get(flag), round + 1);
	}
	tandem_flag_destroy(flag); /* the kernel may still be in its last set */
	tandem_flag_cancel(go);
	expect_end(event, true);
	tandem_flag_destroy(go);
}

static void a_sender_wakes_a_sleeping_kernel(void **state)
{
	(void)state;
	struct service service = service_start();
	tandem_channel_set_spin(service.requests, 0);
	service_expect_reply(&service, 1);
	assert_eventually(tandem_channel_read_statistics(service.requests).waiting_receivers == 1);
	if (!cl.is_gpu) { /* a GPU polls */
		tandem_atomic_ *sleep = &service.requests->own_body.common.beds[TANDEM_RECEIVERS].sleep;
		assert_eventually(tandem_load_(sleep, TANDEM_RELAXED_) & TANDEM_ASLEEP_);
		uint32_t wakes = tandem_load_(sleep, TANDEM_RELAXED_) / TANDEM_ONE_WAKE_;
		service_expect_reply(&service, 2);
		assert_int_equal(tandem_load_(sleep, TANDEM_RELAXED_) / TANDEM_ONE_WAKE_, wakes + 1);
	}
	tandem_channel_close(service.requests);
	assert_int_equal(receive_int(&service.in, TEST_TIMEOUT_NS), -TANDEM_CLOSED);
	assert_int_equal(tandem_channel_read_statistics(service.requests).waiting_receivers, 0);
	service_end(&service, true);
}

static size_t count_entries(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;
	while (folder && readdir(folder))
		count++;
	assert_true(folder && !closedir(folder));
	return count;
}

/* Its waits are shorter than its spinning would be. */
static void *receive_until_closed(void *channel)
{
	tandem_port in = tandem_receiver(channel);
	while (receive_int(&in, NS_PER_S) != -TANDEM_CLOSED)
		continue;
	return NULL;
}

static void a_waiter_does_not_spin_on_its_wakers_core(void **state)
{
	(void)state;
	cpu_set_t all, one = { 0 };
	tandem_channel *channel = create(sizeof(int), 4, 1, 1);
	assert_int_equal(sched_getaffinity(0, sizeof(all), &all), 0);
	CPU_SET(sched_getcpu(), &one);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
	tandem_announce_(in.gate_, TANDEM_ASLEEP_); /* as a sleeper does, so that the send is a wake-up */
	assert_int_equal(send_int(&out, 1, 0), TANDEM_OK);
	tandem_channel_set_spin(channel, 4 * NS_PER_S);
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, receive_until_closed, channel), 0);
	assert_int_equal(sched_setaffinity(0, sizeof(all), &all), 0);
	assert_eventually(tandem_channel_read_statistics(channel).waiting_receivers == 1);
	tandem_channel_close(channel);
	pthread_join(thread, NULL);
	tandem_channel_destroy(channel);
}

static void channels_take_no_threads_and_leave_no_descriptors(void **state)
{
	(void)state;
	tandem_channel *channels[50];
	size_t threads = count_entries("/proc/self/task"), descriptors = count_entries("/proc/self/fd");
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
		assert_true(tandem_channel_descriptor(channels[i] = create(1, 1, 1, 1), TANDEM_RECEIVERS) >= 0);
	assert_in_range(count_entries("/proc/self/task"), 0, threads + 2);
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
		tandem_channel_destroy(channels[i]);
	assert_int_equal(count_entries("/proc/self/fd"), descriptors);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(groups_return_records_in_order),
		cmocka_unit_test(the_lanes_of_a_wave_send_long_records_at_once),
		cmocka_unit_test(more_lanes_than_slots_call_a_handler),
		cmocka_unit_test(a_call_that_timed_out_frees_its_slot),
		cmocka_unit_test(a_request_or_reply_can_be_too_long),
		cmocka_unit_test(a_descriptor_is_readable_until_a_call_times_out),
		cmocka_unit_test(a_kernel_makes_a_descriptor_readable_every_time),
		cmocka_unit_test(a_sender_wakes_a_sleeping_kernel),
		cmocka_unit_test(a_waiter_does_not_spin_on_its_wakers_core),
		cmocka_unit_test(channels_take_no_threads_and_leave_no_descriptors),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
