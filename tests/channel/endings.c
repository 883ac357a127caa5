/* How channels end among host threads: closes that race, failures, and nonsense in the shared memory. */
#include <stdatomic.h>
#include <sys/mman.h>

#include "tests/channel/plain.h"
#include "util/random.h"

#define LARGE_ELEMENT 16384 /* so that a sender is nearly always in the middle of one */
#define CLOSING_ROUNDS 40
#define NONSENSE_ROUNDS 3000

struct race {
	tandem_channel *channel;
	atomic_ulong sent, received, faults;
};

static void *send_until_closed(void *argument)
{
	struct race *race = argument;
	static const char element[LARGE_ELEMENT];
	tandem_port out = tandem_sender(race->channel);
	while (tandem_send(&out, element, sizeof(element), 1, TEST_TIMEOUT_NS))
		race->sent++;
	race->faults += out.status != TANDEM_CLOSED;
	return NULL;
}

static void *receive_until_closed(void *argument)
{
	struct race *race = argument;
	tandem_port in = tandem_receiver(race->channel);
	for (tandem_span span; (span = tandem_reserve(&in, 2, TEST_TIMEOUT_NS)).count; tandem_commit(&in, span))
		race->received += span.count;
	race->faults += in.status != TANDEM_CLOSED;
	return NULL;
}

static void a_send_that_races_with_a_close_arrives_or_is_refused(void **state)
{
	(void)state;
	for (uint32_t round = 0; round < KINDS * CLOSING_ROUNDS; round++) {
		struct race race = { .channel = make_kind(round % KINDS, LARGE_ELEMENT, 64) };
		struct members members = start_members(round % KINDS, send_until_closed, receive_until_closed, &race);
		assert_eventually(race.received > round % 7);
		tandem_channel_close(race.channel);
		join_members(members);
		assert_int_equal(race.faults, 0);
		assert_int_equal(race.received, race.sent);
		assert_int_equal(tandem_channel_read_statistics(race.channel).sent, race.sent);
		free(race.channel);
	}
}

static void a_sole_senders_commit_after_the_close_is_refused(void **state)
{
	(void)state;
	for (uint32_t receivers = 1; receivers <= 2; receivers++) {
		tandem_channel *channel = make(sizeof(int), 4, 1, receivers);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		send_int(&out, 1, 0);
		tandem_span span = tandem_reserve(&out, 1, 0);
		tandem_channel_close(channel);
		assert_false(tandem_commit(&out, span));
		assert_int_equal(out.status, TANDEM_CLOSED);
		assert_int_equal(receive_int(&in, 0), 1);
		assert_int_equal(receive_int(&in, 0), -TANDEM_CLOSED);
		free(channel);
	}
}

static void receivers_skip_what_a_failed_sender_held(void **state)
{
	(void)state;
	for (uint32_t round = 0; round < 4; round++) {
		tandem_channel *channel = make(sizeof(int), 8, 3, 1 + round % 2);
		tandem_port dead = tandem_sender(channel), out = tandem_sender(channel), in = tandem_receiver(channel);
		send_int(&out, 1, 0);
		tandem_mark_rest_(&dead, tandem_reserve(&dead, 3, 0), 0, 1); /* it dies halfway through its commit */
		send_int(&out, 2, 0);
		tandem_span late = tandem_reserve(&out, 1, 0);
		assert_int_equal(receive_int(&in, 0), 1);
		assert_int_equal(receive_int(&in, 0), -TANDEM_TIMED_OUT);
		if (round / 2)
			tandem_channel_close(channel);
		tandem_fail_(channel, TANDEM_FAILED_BIT_);
		assert_int_equal(receive_int(&in, 0), 2);
		assert_int_equal(receive_int(&in, 0), -TANDEM_FAILED);
		assert_false(tandem_commit(&out, late));
		assert_int_equal(send_int(&out, 3, 0), TANDEM_FAILED);
		free(channel);
	}
}

static void nobody_waits_for_the_turn_of_a_hole(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 8, 3, 2);
	tandem_port dead = tandem_sender(channel), slow = tandem_sender(channel), out = tandem_sender(channel);
	tandem_port first = tandem_receiver(channel), second = tandem_receiver(channel);
	send_int(&out, 1, 0);
	tandem_reserve(&dead, 2, 0);
	tandem_span late = tandem_reserve(&slow, 1, 0);
	send_int(&out, 2, 0);
	tandem_fail_(channel, TANDEM_PEER_LOST_BIT_);
	assert_int_equal(receive_int(&first, 0), 1);
	assert_int_equal(receive_int(&second, 0), 2);
	assert_false(tandem_commit(&slow, late));
	assert_false(tandem_await_turn(&second, 0));
	assert_true(tandem_await_turn(&first, 0));
	tandem_end_turn(&first);
	assert_true(tandem_await_turn(&second, 0));
	free(channel);
}

static void a_failure_after_the_close_changes_nothing(void **state)
{
	(void)state;
	tandem_channel *channel = make(sizeof(int), 8, 1, 1);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
	send_int(&out, 1, 0);
	tandem_channel_close(channel);
	tandem_fail_(channel, TANDEM_PEER_LOST_BIT_);
	assert_int_equal(receive_int(&in, 0), 1);
	assert_int_equal(receive_int(&in, 0), -TANDEM_CLOSED);
	free(channel);
}

/* Returns whether anything was received. */
static bool use_once(tandem_port *out, tandem_port *in, uint32_t element_size)
{
	char bytes[200] = { 0 };
	if (element_size == TANDEM_RECORDS) {
		tandem_send_record(out, bytes, sizeof(bytes) / 3, 0);
		return tandem_receive_record(in, bytes, sizeof(bytes), 0);
	}
	if (element_size == sizeof(int)) {
		tandem_send(out, bytes, sizeof(int), 3, 0);
		return tandem_receive(in, bytes, sizeof(int), 5, 0);
	}
	tandem_call(out, bytes, 8, bytes, 8, 0);
	return tandem_reply(in, tandem_accept(in, 0), 8);
}

/* The sanitizer sees any stray access. */
static void nonsense_in_the_body_neither_crashes_nor_hangs(void **state)
{
	(void)state;
	static const uint32_t element_sizes[] = { sizeof(int), TANDEM_RECORDS, TANDEM_CALLS(8) };
	struct random random = { 1 };
	uint32_t found_corrupt = 0;
	for (uint32_t round = 0; round < NONSENSE_ROUNDS; round++) {
		uint32_t size = element_sizes[round % 3], capacity = size == TANDEM_RECORDS ? 256 : 8;
		tandem_channel *channel = make_kind(round / 3 % KINDS, size, capacity);
		tandem_channel_config config = tandem_config_of_(channel);
		tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
		uint32_t *words = (uint32_t *)&channel->own_body;
		for (int step = 0; step < 12; step++) {
			for (int i = 0; i < 16; i++) {
				uint32_t *word =
				        &words[random_below(&random, tandem_body_size_(&config) / sizeof(*words))];
				bool is_bed = (size_t)((char *)word - (char *)channel->own_body.common.beds) <
				              2 * sizeof(tandem_bed_);
				if (!is_bed) /* such a channel has no keeper to wake anyone */
					*word += round % 2 ? random_below(&random, UINT32_MAX)
					                   : random_below(&random, 40) - 20;
			}
			use_once(&out, &in, size);
		}
		found_corrupt += in.status == TANDEM_CORRUPT;
		tandem_channel_cancel(channel);
		assert_false(use_once(&out, &in, size) && size != TANDEM_RECORDS);
		assert_int_equal(out.status, TANDEM_CANCELLED);
		free(channel);
	}
	assert_in_range(found_corrupt, NONSENSE_ROUNDS / 10, NONSENSE_ROUNDS);
}

static void *change_flags(void *argument)
{
	tandem_flag *_Atomic *next = argument;
	for (uint32_t round = 0; round < NONSENSE_ROUNDS; round++) {
		uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
		tandem_flag *flag;
		while (!(flag = atomic_exchange(next, NULL)) && clock_now_ns() < deadline_ns)
			sched_yield();
		if (round % 3 == 0)
			tandem_flag_set(flag, 1);
		else if (round % 3 == 1)
			tandem_flag_add(flag, 1);
		else
			tandem_flag_cancel(flag);
	}
	return NULL;
}

/* The sanitizers see a touch after the change. */
static void a_waiter_may_free_its_flag_at_once(void **state)
{
	(void)state;
	tandem_flag *_Atomic next = NULL;
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, change_flags, (void *)&next), 0);
	for (uint32_t round = 0; round < NONSENSE_ROUNDS; round++) {
		tandem_flag *flag = next = tandem_flag_init(aligned_alloc(TANDEM_CHANNEL_ALIGNMENT, sizeof(*flag)));
		assert_int_equal(tandem_flag_wait(flag, 1, TEST_TIMEOUT_NS),
		                 round % 3 == 2 ? TANDEM_CANCELLED : TANDEM_OK);
		free(flag);
	}
	pthread_join(thread, NULL);
}

static void totals_go_beyond_32_bits(void **state)
{
	(void)state;
	const uint32_t capacity = TANDEM_CHANNEL_MAX_CAPACITY, laps = 40;
	tandem_channel_config config = { 1, capacity, 1, 1 };
	size_t bytes = tandem_channel_size(&config);
	void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	tandem_channel *channel = tandem_channel_init(memory, &config);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);
	for (uint64_t lap = 1; lap <= laps; lap++) {
		tandem_commit(&out, tandem_reserve(&out, capacity, 0));
		tandem_commit(&in, tandem_reserve(&in, 3, 0));
		tandem_channel_statistics statistics = tandem_channel_read_statistics(channel);
		assert_int_equal(statistics.sent, lap * capacity);
		assert_int_equal(statistics.received, (lap - 1) * capacity + 3);
		assert_int_equal(statistics.depth, capacity - 3);
		assert_int_equal(statistics.status, TANDEM_OK);
		tandem_commit(&in, tandem_reserve(&in, capacity, 0));
	}
	munmap(memory, bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_send_that_races_with_a_close_arrives_or_is_refused),
		cmocka_unit_test(a_sole_senders_commit_after_the_close_is_refused),
		cmocka_unit_test(receivers_skip_what_a_failed_sender_held),
		cmocka_unit_test(nobody_waits_for_the_turn_of_a_hole),
		cmocka_unit_test(a_failure_after_the_close_changes_nothing),
		cmocka_unit_test(nonsense_in_the_body_neither_crashes_nor_hangs),
		cmocka_unit_test(a_waiter_may_free_its_flag_at_once),
		cmocka_unit_test(totals_go_beyond_32_bits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
