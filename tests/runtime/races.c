/* Races between going to sleep and waking, and between producers at a full ring. A lost wake-up shows as a wait that
 * lasts for its whole timeout. The argument is the number of races of each kind. */
#include <pthread.h>
#include <stdlib.h>

#include "tests/support/hsa.h"
#include "util/random.h"

#define PRODUCERS 3
#define LONGEST_PAUSE_ROUNDS 2000

/* Around the time for which a packet processor spins. */
#define IDLE_PAUSE_NS (150 * NS_PER_US)
#define PACKETS_PER_IDLE_PAUSE 16

static int64_t race_count;

/* Without the spin of the other waits, so that every one races with its waker. */
static void sleep_until(hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t operand)
{
	uint64_t deadline_ns = deadline_after_ns(TEST_TIMEOUT_NS);
	uint32_t ready = hsa_amd_signal_wait_any(1, &signal, &condition, &operand, TEST_TIMEOUT_NS,
	                                         HSA_WAIT_STATE_BLOCKED, NULL);
	assert_int_equal(ready, 0);
	assert_true(clock_now_ns() < deadline_ns);
}

static void dawdle(struct random *random)
{
	for (volatile uint64_t rounds = random_below(random, LONGEST_PAUSE_ROUNDS); rounds;)
		rounds--;
}

struct player {
	hsa_signal_t ball;
	int64_t first_turn;
};

static void *play(void *argument)
{
	const struct player *player = argument;
	struct random random = { player->first_turn };
	for (int64_t turn = player->first_turn; turn < race_count; turn += 2) {
		sleep_until(player->ball, HSA_SIGNAL_CONDITION_EQ, turn);
		hsa_signal_add_screlease(player->ball, 1);
		dawdle(&random);
	}
	return NULL;
}

static void threads_take_turns(void **state)
{
	(void)state;
	hsa_signal_t ball = fixture_signal(0);
	struct player players[] = { { ball, 0 }, { ball, 1 } };
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, play, &players[1]), 0);
	play(&players[0]);
	pthread_join(thread, NULL);
	assert_int_equal(hsa_signal_load_scacquire(ball), race_count);
}

static void host_and_agent_take_turns(void **state)
{
	(void)state;
	struct test_queue queue;
	struct random random = { 2 };
	queue_open(&queue, fixture.agent);
	hsa_barrier_and_packet_t packet = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(race_count));
	for (int64_t left = race_count; left--;) {
		queue_submit(queue.handle, &packet);
		dawdle(&random);
		sleep_until(packet.completion_signal, HSA_SIGNAL_CONDITION_EQ, left);
		if (left % PACKETS_PER_IDLE_PAUSE == 0)
			sleep_ns(random_below(&random, IDLE_PAUSE_NS));
	}
	assert_ok(hsa_queue_destroy(queue.handle));
}

static struct test_queue crowded;

/* Sleeps once it alone has a ring's worth outstanding, by when the ring has long been full. */
static void *produce(void *argument)
{
	const hsa_barrier_and_packet_t *packet = argument;
	for (int64_t left = race_count / PRODUCERS; left--;) {
		queue_submit(crowded.handle, packet);
		sleep_until(packet->completion_signal, HSA_SIGNAL_CONDITION_LT, left + crowded.handle->size);
	}
	sleep_until(packet->completion_signal, HSA_SIGNAL_CONDITION_EQ, 0);
	return NULL;
}

static void producers_share_a_full_ring(void **state)
{
	(void)state;
	pthread_t threads[PRODUCERS];
	hsa_barrier_and_packet_t packets[PRODUCERS];
	queue_open(&crowded, fixture.agent);
	for (size_t i = 0; i < PRODUCERS; i++) {
		packets[i] = packet_barrier(HSA_PACKET_TYPE_BARRIER_AND, fixture_signal(race_count / PRODUCERS));
		assert_int_equal(pthread_create(&threads[i], NULL, produce, &packets[i]), 0);
	}
	for (size_t i = 0; i < PRODUCERS; i++)
		pthread_join(threads[i], NULL);
	assert_ok(hsa_queue_destroy(crowded.handle));
	for (size_t i = 0; i < PRODUCERS; i++)
		assert_int_equal(hsa_signal_load_scacquire(packets[i].completion_signal), 0);
}

int main(int argc, char **argv)
{
	race_count = argc > 1 ? strtol(argv[1], NULL, 10) : 1500;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(threads_take_turns),
		cmocka_unit_test(host_and_agent_take_turns),
		cmocka_unit_test(producers_share_a_full_ring),
	};
	return cmocka_run_group_tests(tests, fixture_open, fixture_close);
}
