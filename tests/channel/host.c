/* Channels and flags among host threads, in ordinary memory. */
#include <stdatomic.h>

#include "tests/channel/plain.h"
#include "util/random.h"

#define SHORT_WAIT_NS (5 * NS_PER_MS)
#define MAX_BATCH 12
#define MESSAGES_PER_SENDER 3000

static void bad_configurations_are_refused(void **state)
{
	(void)state;
	static const tandem_channel_config bad[] = {
		{ .element_size = 0, .capacity = 4 },
		{ .element_size = 4, .capacity = 0 },
		{ .element_size = 4, .capacity = 6 },
		{ .element_size = 4, .capacity = 2 * TANDEM_CHANNEL_MAX_CAPACITY },
	};
	static _Alignas(TANDEM_CHANNEL_ALIGNMENT) char memory[1024];
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		assert_int_equal(tandem_channel_size(&bad[i]), 0);
		assert_null(tandem_channel_init(memory, &bad[i]));
	}
	tandem_channel_config good = { .element_size = 4, .capacity = 4 };
	assert_null(tandem_channel_init(NULL, &good));
	assert_null(tandem_channel_init(memory + 64, &good));
	assert_null(tandem_flag_init(memory + 64));
}

/* Stored kernel binaries depend on these. */
static void the_layout_is_fixed(void **state)
{
	(void)state;
	assert_int_equal(offsetof(tandem_channel, control.state), 4);
	assert_int_equal(offsetof(tandem_channel, body_offset), 88);
	assert_int_equal(offsetof(tandem_channel, own_body), 128);
	assert_int_equal(offsetof(tandem_body_, sides[1]), 512);
	assert_int_equal(offsetof(tandem_flag, value), 128);
	assert_int_equal(tandem_channel_size(&(tandem_channel_config){ 3, 8, 2, 1 }), 768 + 128 + 24);
}

static void another_version_is_refused(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 4, 1, 1);
	channel->control.version++;
	tandem_port out = tandem_sender(channel);
	assert_int_equal(send_int(&out, 1, 0), TANDEM_WRONG_VERSION);
	free(channel);

	tandem_flag memory, *flag = tandem_flag_init(&memory);
	flag->control.version++;
	assert_int_equal(tandem_flag_wait(flag, 1, TEST_TIMEOUT_NS), TANDEM_WRONG_VERSION);
}

static void it_holds_exactly_its_capacity(void **state)
{
	(void)state;
	for (int capacity = 1; capacity <= 4; capacity *= 2) {
		for (uint32_t kind = 0; kind < KINDS; kind++) {
			tandem_channel *channel = make_kind(kind, sizeof(int), capacity);
			for (int lap = 0; lap < 3; lap++) {
				tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
				for (int i = 0; i < capacity; i++)
					assert_int_equal(send_int(&out, 10 * lap + i, 0), TANDEM_OK);
				assert_int_equal(send_int(&out, 99, 0), TANDEM_TIMED_OUT);
				for (int i = 0; i < capacity; i++)
					assert_int_equal(receive_int(&in, 0), 10 * lap + i);
				assert_int_equal(receive_int(&in, 0), -TANDEM_TIMED_OUT);
			}
			free(channel);
		}
	}
}

static void batches_cross_the_end_of_the_ring(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		tandem_channel *channel = make_kind(kind, sizeof(int), 8);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		const int sent[10] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 };
		int received[10];
		assert_int_equal(tandem_send(&out, sent, sizeof(int), 5, 0), 5);
		assert_int_equal(tandem_receive(&in, received, sizeof(int), 2, 0), 2);
		assert_int_equal(tandem_receive(&in, received + 2, sizeof(int), 8, TEST_TIMEOUT_NS), 3);
		assert_int_equal(in.status, TANDEM_OK);
		assert_memory_equal(received, sent, 5 * sizeof(int));

		assert_int_equal(tandem_send(&out, sent, sizeof(int), 10, 0), 8);
		assert_int_equal(out.status, TANDEM_TIMED_OUT);
		assert_int_equal(tandem_receive(&in, received, sizeof(int), 10, 0), 8);
		assert_memory_equal(received, sent, 8 * sizeof(int));

		assert_int_equal(tandem_send(&out, sent, sizeof(int), 0, TEST_TIMEOUT_NS), 0);
		assert_int_equal(out.status, TANDEM_OK);
		free(channel);
	}
}

static void a_sole_member_may_commit_less(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 4, 1, 2);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
	tandem_span span = tandem_reserve(&out, 100, 0);
	assert_int_equal(span.count, 4);
	assert_int_equal((uintptr_t)span.elements % TANDEM_CHANNEL_ALIGNMENT, 0);
	*(int *)span.elements = 7;
	assert_int_equal(receive_int(&in, 0), -TANDEM_TIMED_OUT);
	span.count = 1;
	tandem_commit(&out, span);
	assert_int_equal(receive_int(&in, 0), 7);
	assert_int_equal(receive_int(&in, 0), -TANDEM_TIMED_OUT);
	assert_int_equal(tandem_reserve(&out, 100, 0).count, 3);
	free(channel);
}

static void commits_may_come_in_any_order_even_after_a_close(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 4, 2, 1);
	tandem_port slow = tandem_sender(channel), quick = tandem_sender(channel), in = tandem_receiver(channel);
	tandem_span span = tandem_reserve(&slow, 1, 0);
	assert_int_equal(send_int(&quick, 2, 0), TANDEM_OK);
	tandem_channel_close(channel);
	assert_int_equal(receive_int(&in, 0), -TANDEM_TIMED_OUT);
	*(int *)span.elements = 1;
	tandem_commit(&slow, span);
	assert_int_equal(receive_int(&in, 0), 1);
	assert_int_equal(receive_int(&in, 0), 2);
	assert_int_equal(receive_int(&in, 0), -TANDEM_CLOSED);
	free(channel);
}

static void closing_drains_and_cancelling_does_not(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		tandem_channel *channel = make_kind(kind, sizeof(int), 4);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		send_int(&out, 1, 0);
		send_int(&out, 2, 0);
		tandem_channel_close(channel);
		assert_int_equal(send_int(&out, 3, TEST_TIMEOUT_NS), TANDEM_CLOSED);
		assert_int_equal(receive_int(&in, TEST_TIMEOUT_NS), 1);
		tandem_channel_cancel(channel);
		assert_int_equal(receive_int(&in, TEST_TIMEOUT_NS), -TANDEM_CANCELLED);
		assert_int_equal(send_int(&out, 3, TEST_TIMEOUT_NS), TANDEM_CANCELLED);
		free(channel);
	}
}

static void misuse_is_a_mismatch(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 4, 1, 1);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
	assert_int_equal(send_int(&in, 1, 0), TANDEM_MISMATCH);
	assert_int_equal(receive_int(&out, 0), -TANDEM_MISMATCH);
	assert_int_equal(tandem_send(&out, "x", 1, 1, 0), 0);
	assert_int_equal(out.status, TANDEM_MISMATCH);
	free(channel);
}

static void waits_last_as_long_as_their_timeouts(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 1, 1, 1);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
	tandem_flag memory, *flag = tandem_flag_init(&memory);
	uint64_t start_ns = clock_now_ns();
	assert_int_equal(receive_int(&in, SHORT_WAIT_NS), -TANDEM_TIMED_OUT);
	send_int(&out, 1, 0);
	assert_int_equal(send_int(&out, 2, SHORT_WAIT_NS), TANDEM_TIMED_OUT);
	assert_int_equal(tandem_reserve(&out, 1, SHORT_WAIT_NS).count, 0);
	assert_int_equal(tandem_flag_wait(flag, 1, SHORT_WAIT_NS), TANDEM_TIMED_OUT);
	assert_in_range(clock_now_ns() - start_ns, 4 * SHORT_WAIT_NS, TEST_TIMEOUT_NS);
	free(channel);
}

static void flags_count_and_wrap(void **state)
{
	(void)state;
	tandem_flag memory, *flag = tandem_flag_init(&memory);
	tandem_flag_set(flag, UINT32_MAX - 1);
	assert_int_equal(tandem_flag_wait_at_least(flag, 1, 0), TANDEM_TIMED_OUT);
	assert_int_equal(tandem_flag_add(flag, 5), UINT32_MAX - 1);
	assert_int_equal(tandem_flag_get(flag), 3);
	assert_int_equal(tandem_flag_wait_at_least(flag, UINT32_MAX, 0), TANDEM_OK);
	assert_int_equal(tandem_flag_wait(flag, 2, 0), TANDEM_TIMED_OUT);
	tandem_flag_cancel(flag);
	assert_int_equal(tandem_flag_wait(flag, 3, TEST_TIMEOUT_NS), TANDEM_OK);
	assert_int_equal(tandem_flag_wait(flag, 4, TEST_TIMEOUT_NS), TANDEM_CANCELLED);
}

struct __attribute__((packed)) message {
	uint8_t sender;
	uint32_t number;
};

struct traffic {
	tandem_channel *channel;
	atomic_uint next_member, faults;
	atomic_uchar deliveries[MAX_MEMBERS][MESSAGES_PER_SENDER];
};

static void *send_all(void *argument)
{
	struct traffic *traffic = argument;
	uint8_t sender = traffic->next_member++;
	struct random random = { sender };
	tandem_port out = tandem_sender(traffic->channel);
	for (uint32_t sent = 0; sent < MESSAGES_PER_SENDER && out.status == TANDEM_OK;) {
		struct message batch[MAX_BATCH];
		uint32_t count = 1 + random_below(&random, MIN(MAX_BATCH, MESSAGES_PER_SENDER - sent));
		for (uint32_t i = 0; i < count; i++)
			batch[i] = (struct message){ sender, sent + i };
		sent += tandem_send(&out, batch, sizeof(*batch), count, TEST_TIMEOUT_NS);
	}
	tandem_channel_sender_done(traffic->channel);
	return NULL;
}

static void *receive_all(void *argument)
{
	struct traffic *traffic = argument;
	struct random random = { 1 };
	uint32_t lowest[MAX_MEMBERS] = { 0 };
	tandem_port in = tandem_receiver(traffic->channel);
	while (in.status == TANDEM_OK) {
		tandem_span span = tandem_reserve(&in, 1 + random_below(&random, MAX_BATCH), TEST_TIMEOUT_NS);
		for (uint32_t i = 0; i < span.count; i++) {
			struct message message = ((struct message *)span.elements)[i];
			traffic->faults += message.number < lowest[message.sender];
			lowest[message.sender] = message.number + 1;
			atomic_fetch_add_explicit(&traffic->deliveries[message.sender][message.number], 1,
			                          memory_order_relaxed);
		}
		tandem_commit(&in, span);
	}
	traffic->faults += in.status != TANDEM_CLOSED;
	return NULL;
}

static void threads_get_each_message_once_and_in_order(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		struct traffic traffic = { .channel = make_kind(kind, sizeof(struct message), 32) };
		join_members(start_members(kind, send_all, receive_all, &traffic));
		assert_int_equal(traffic.faults, 0);
		for (uint32_t sender = 0; sender < senders_of(kind); sender++) {
			for (uint32_t number = 0; number < MESSAGES_PER_SENDER; number++)
				assert_int_equal(traffic.deliveries[sender][number], 1);
		}
		free(traffic.channel);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bad_configurations_are_refused),
		cmocka_unit_test(the_layout_is_fixed),
		cmocka_unit_test(another_version_is_refused),
		cmocka_unit_test(it_holds_exactly_its_capacity),
		cmocka_unit_test(batches_cross_the_end_of_the_ring),
		cmocka_unit_test(a_sole_member_may_commit_less),
		cmocka_unit_test(commits_may_come_in_any_order_even_after_a_close),
		cmocka_unit_test(closing_drains_and_cancelling_does_not),
		cmocka_unit_test(misuse_is_a_mismatch),
		cmocka_unit_test(waits_last_as_long_as_their_timeouts),
		cmocka_unit_test(flags_count_and_wrap),
		cmocka_unit_test(threads_get_each_message_once_and_in_order),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
