/* Records of any length, and turns, among host threads. */
#include <stdatomic.h>

#include "tests/channel/plain.h"
#include "util/random.h"

#define CAPACITY 256
#define LONG_SIZE (5 * CAPACITY + 3)
#define RECORDS_PER_SENDER 600

static unsigned char pattern[LONG_SIZE + UINT8_MAX];

static int make_pattern(void **state)
{
	(void)state;
	struct random random = { 1 };
	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = random_below(&random, UINT8_MAX);
	return 0;
}

static void expect_record(tandem_port *in, unsigned char *buffer, const void *bytes, size_t size)
{
	assert_true(tandem_receive_record(in, buffer, size, 0));
	assert_int_equal(in->size, size);
	assert_memory_equal(buffer, bytes, size);
}

static void half_the_capacity_is_one_piece_wherever_the_ring_stands(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		tandem_channel *channel = make_kind(kind, TANDEM_RECORDS, CAPACITY);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		struct random random = { kind };
		for (int round = 0; round < 2000; round++) {
			uint32_t size = random_below(&random, CAPACITY / 2 + 1);
			tandem_piece room = tandem_try_reserve_record(&out, size);
			assert_non_null(room.bytes);
			assert_int_equal((uintptr_t)room.bytes % 16, 0);
			assert_int_equal(room.size, size);
			room.size = size = round % 2 ? size : random_below(&random, size + 1);
			memcpy(room.bytes, pattern + round % UINT8_MAX, size);
			assert_null(tandem_try_next_piece(&in).bytes);
			assert_true(tandem_commit_piece(&out, room));

			tandem_piece piece = tandem_try_next_piece(&in);
			assert_ptr_equal(piece.bytes, room.bytes);
			assert_true(piece.size == size && piece.total == size && tandem_piece_is_last(piece));
			assert_memory_equal(piece.bytes, pattern + round % UINT8_MAX, size);
			tandem_commit_piece(&in, piece);
		}
		free(channel);
	}
}

static void a_short_buffer_loses_nothing(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		tandem_channel *channel = make_kind(kind, TANDEM_RECORDS, CAPACITY);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		unsigned char buffer[40];
		for (int i = 0; i < 3; i++)
			assert_true(tandem_send_record(&out, pattern + i, sizeof(buffer), 0));
		assert_true(tandem_send_record(&out, NULL, 0, 0));
		tandem_channel_close(channel);
		assert_false(tandem_receive_record(&in, buffer, sizeof(buffer) - 1, 0));
		assert_int_equal(in.status, TANDEM_TOO_LONG);
		assert_int_equal(in.size, sizeof(buffer));
		expect_record(&in, buffer, pattern, sizeof(buffer));
		assert_true(tandem_receive_record(&in, NULL, 0, 0));
		expect_record(&in, buffer, pattern + 2, sizeof(buffer));
		expect_record(&in, buffer, "", 0);
		assert_false(tandem_receive_record(&in, buffer, sizeof(buffer), 0));
		assert_int_equal(in.status, TANDEM_CLOSED);
		free(channel);
	}
}

static void a_long_record_streams_without_anyone_waiting(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		tandem_channel *channel = make_kind(kind, TANDEM_RECORDS, CAPACITY);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		unsigned char buffer[LONG_SIZE], other[LONG_SIZE];
		for (;;) {
			tandem_piece room = tandem_try_reserve_record(&out, LONG_SIZE);
			assert_non_null(room.bytes);
			memcpy(room.bytes, pattern + room.offset, room.size);
			assert_true(tandem_commit_piece(&out, room));
			if (tandem_piece_is_last(room))
				break;
			tandem_port rival_out = tandem_sender(channel), rival_in = tandem_receiver(channel);
			assert_false(senders_of(kind) > 1 && tandem_send_record(&rival_out, "x", 1, 0));
			assert_false(receivers_of(kind) > 1 && room.offset && tandem_try_next_piece(&rival_in).bytes);
			assert_false(tandem_receive_record(&in, buffer, sizeof(buffer), 0));
			assert_int_equal(in.status, TANDEM_TIMED_OUT);
		}
		assert_false(tandem_receive_record(&in, other, sizeof(other), 0));
		assert_int_equal(in.status, TANDEM_MISMATCH);
		expect_record(&in, buffer, pattern, LONG_SIZE);
		free(channel);
	}
}

static void a_record_that_times_out_never_arrives(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		tandem_channel *channel = make_kind(kind, TANDEM_RECORDS, CAPACITY);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		unsigned char buffer[LONG_SIZE];
		for (int round = 0; round < 2; round++) {
			assert_false(tandem_send_record(&out, pattern, LONG_SIZE, 0));
			assert_int_equal(out.status, TANDEM_TIMED_OUT);
			assert_false(tandem_receive_record(&in, buffer, sizeof(buffer), 0));
			out = tandem_sender(channel);
			if (round)
				break;
			assert_true(tandem_send_record(&out, "next", 4, 0));
			expect_record(&in, buffer, "next", 4);
		}
		tandem_channel_close(channel);
		assert_false(tandem_receive_record(&in, buffer, sizeof(buffer), 0));
		assert_int_equal(in.status, TANDEM_CLOSED);
		tandem_channel_statistics statistics = tandem_channel_read_statistics(channel);
		assert_true(statistics.sent == 1 && statistics.received == 1 && statistics.capacity == CAPACITY);
		free(channel);
	}
}

static void calls_for_another_kind_are_a_mismatch(void **state)
{
	(void)state;
	assert_int_equal(tandem_channel_size(&(tandem_channel_config){ TANDEM_RECORDS, 32, 1, 1 }), 0);
	tandem_channel *records = make(TANDEM_RECORDS, CAPACITY, 1, 1), *elements = make(16, 4, 1, 1);
	tandem_port out = tandem_sender(records);
	assert_int_equal(tandem_send(&out, pattern, 16, 1, 0) + tandem_try_reserve(&out, 1).count, 0);
	assert_int_equal(out.status, TANDEM_MISMATCH);
	assert_false(tandem_try_next_piece(&out).bytes || tandem_call(&out, "", 0, NULL, 0, 0));
	out = tandem_sender(elements);
	assert_false(tandem_send_record(&out, pattern, 16, 0));
	assert_int_equal(out.status, TANDEM_MISMATCH);
	free(records);
	free(elements);
}

struct traffic {
	tandem_channel *channel;
	atomic_uint next_sender, faults;
	uint32_t expected[MAX_MEMBERS]; /* touched only in a turn */
};

struct label {
	uint32_t sender, number;
};

static size_t write_record(unsigned char *bytes, struct label label)
{
	struct random random = { label.sender * RECORDS_PER_SENDER + label.number };
	size_t size = random_below(&random, random_below(&random, 4) ? CAPACITY / 4 : LONG_SIZE - sizeof(label));
	memcpy(bytes, &label, sizeof(label));
	memcpy(bytes + sizeof(label), pattern + label.number % UINT8_MAX, size);
	return sizeof(label) + size;
}

static void *send_all(void *argument)
{
	struct traffic *traffic = argument;
	tandem_port out = tandem_sender(traffic->channel);
	unsigned char bytes[LONG_SIZE];
	for (struct label label = { traffic->next_sender++, 0 }; label.number < RECORDS_PER_SENDER; label.number++)
		if (!tandem_send_record(&out, bytes, write_record(bytes, label), TEST_TIMEOUT_NS))
			break;
	tandem_channel_sender_done(traffic->channel);
	return NULL;
}

static void *receive_in_turn(void *argument)
{
	struct traffic *traffic = argument;
	tandem_port in = tandem_receiver(traffic->channel);
	unsigned char bytes[LONG_SIZE], expected[LONG_SIZE];
	while (tandem_receive_record(&in, bytes, sizeof(bytes), TEST_TIMEOUT_NS) &&
	       tandem_await_turn(&in, TEST_TIMEOUT_NS)) {
		struct label label;
		memcpy(&label, bytes, sizeof(label));
		bool is_right = label.sender < MAX_MEMBERS && label.number == traffic->expected[label.sender]++ &&
		                in.size == write_record(expected, label) && !memcmp(bytes, expected, in.size);
		tandem_end_turn(&in);
		if (!is_right)
			traffic->faults++;
	}
	traffic->faults += in.status != TANDEM_CLOSED;
	return NULL;
}

static void threads_get_each_record_whole_and_in_turn(void **state)
{
	(void)state;
	for (uint32_t kind = 0; kind < KINDS; kind++) {
		struct traffic traffic = { .channel = make_kind(kind, TANDEM_RECORDS, 4 * CAPACITY) };
		join_members(start_members(kind, send_all, receive_in_turn, &traffic));
		assert_int_equal(traffic.faults, 0);
		for (uint32_t sender = 0; sender < senders_of(kind); sender++)
			assert_int_equal(traffic.expected[sender], RECORDS_PER_SENDER);
		free(traffic.channel);
	}
}

static void one_receive_of_elements_has_one_turn(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 4, 1, 2);
	tandem_port out = tandem_sender(channel), first = tandem_receiver(channel), second = tandem_receiver(channel);
	int values[3] = { 0 };
	for (int lap = 0; lap < 4; lap++) {
		assert_int_equal(tandem_send(&out, values, sizeof(int), 3, 0), 3);
		assert_int_equal(tandem_receive(&first, values, sizeof(int), 2, 0), 2);
		assert_int_equal(tandem_receive(&second, values, sizeof(int), 2, 0), 1);
		assert_false(tandem_await_turn(&second, 0));
		assert_true(tandem_await_turn(&first, 0));
		tandem_end_turn(&first);
		assert_true(tandem_await_turn(&second, 0));
		tandem_end_turn(&second);
	}
	free(channel);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(half_the_capacity_is_one_piece_wherever_the_ring_stands),
		cmocka_unit_test(a_short_buffer_loses_nothing),
		cmocka_unit_test(a_long_record_streams_without_anyone_waiting),
		cmocka_unit_test(a_record_that_times_out_never_arrives),
		cmocka_unit_test(calls_for_another_kind_are_a_mismatch),
		cmocka_unit_test(threads_get_each_record_whole_and_in_turn),
		cmocka_unit_test(one_receive_of_elements_has_one_turn),
	};
	return cmocka_run_group_tests(tests, make_pattern, NULL);
}
