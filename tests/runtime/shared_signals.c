/* hsa_amd_ipc_signal_* */
#include "tests/runtime/peer.h"

#define ROUNDS 50
#define FAILED (-(hsa_signal_value_t)HSA_STATUS_ERROR)

static hsa_signal_t create(hsa_signal_value_t value)
{
	hsa_signal_t signal;
	assert_ok(hsa_amd_signal_create(value, 0, NULL, HSA_AMD_SIGNAL_IPC, &signal));
	return signal;
}

/* Returns once the peer has the signal. */
static struct peer share(hsa_signal_t signal, peer_role *role)
{
	hsa_amd_ipc_signal_t handle;
	struct peer peer = peer_start(role);
	assert_ok(hsa_amd_ipc_signal_create(signal, &handle));
	send_bytes(peer.socket, &handle, sizeof(handle));
	receive_bytes(peer.socket, &(char){ 0 }, 1);
	return peer;
}

static hsa_signal_t attach_as_peer(void)
{
	hsa_amd_ipc_signal_t handle;
	hsa_signal_t signal;
	receive_bytes(STDIN_FILENO, &handle, sizeof(handle));
	assert_ok(hsa_amd_ipc_signal_attach(&handle, &signal));
	send_bytes(STDIN_FILENO, "", 1);
	return signal;
}

static hsa_signal_value_t await(hsa_signal_t signal, hsa_signal_value_t value)
{
	return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, value, TEST_TIMEOUT_NS,
	                                 HSA_WAIT_STATE_BLOCKED);
}

static void answer_as_peer(void)
{
	hsa_signal_t signal = attach_as_peer();
	for (int round = 0; round < ROUNDS; round++) {
		assert_int_equal(await(signal, 2 * round + 1), 2 * round + 1);
		hsa_signal_add_screlease(signal, 1);
	}
	assert_ok(hsa_signal_destroy(signal));
}

static bool note_value(hsa_signal_value_t value, void *seen)
{
	*(_Atomic hsa_signal_value_t *)seen = value;
	return false;
}

static void two_processes_take_turns(void **state)
{
	(void)state;
	static _Atomic hsa_signal_value_t seen;
	hsa_signal_t signal = create(0);
	assert_ok(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_EQ, 2L * ROUNDS, note_value, &seen));
	struct peer peer = share(signal, answer_as_peer);
	for (int round = 0; round < ROUNDS; round++) {
		hsa_signal_store_screlease(signal, 2 * round + 1);
		assert_int_equal(await(signal, 2 * round + 2), 2 * round + 2);
	}
	assert_eventually(seen == 2L * ROUNDS);
	peer_finish(peer, 0);
	assert_ok(hsa_signal_destroy(signal));
}

static void launch_as_peer(void)
{
	struct test_queue queue;
	hsa_signal_t signal = attach_as_peer();
	queue_open(&queue, fixture.agent);
	sleep_ns(SETTLE_NS);
	hsa_kernel_dispatch_packet_t packet = packet_dispatch(&(struct test_launch){
	        .kernel = "count", .arguments = ARGUMENTS(ADDRESS(new_flags())), .completion = signal });
	queue_submit(queue.handle, &packet);
	assert_int_equal(recv(STDIN_FILENO, &(char){ 0 }, 1, 0), 0); /* it does not wait for the signal itself */
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void a_peers_kernel_wakes_a_wait_and_a_barrier(void **state)
{
	(void)state;
	struct test_queue queue;
	hsa_signal_t signal = create(1);
	queue_open(&queue, fixture.agent);
	hsa_signal_t passed = submit_barrier_on(&queue, signal);
	struct peer peer = share(signal, launch_as_peer);
	assert_int_equal(await(signal, 0), 0);
	assert_int_equal(fixture_wait(passed), 0);
	peer_finish(peer, 0);
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void idle_as_peer(void)
{
	attach_as_peer();
	pause();
}

static void await_failure_as_peer(void)
{
	assert_int_equal(await(attach_as_peer(), 0), FAILED);
}

static void a_death_ends_the_waits_of_every_process(void **state)
{
	(void)state;
	hsa_signal_t signal = create(1);
	struct peer victim = share(signal, idle_as_peer), witness = share(signal, await_failure_as_peer);
	kill(victim.process, SIGKILL);
	assert_int_equal(await(signal, 0), FAILED); /* while it is a zombie */
	peer_finish(victim, SIGKILL);
	peer_finish(witness, 0);

	hsa_signal_store_screlease(signal, 1);
	assert_int_equal(
	        hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, 250 * NS_PER_MS, HSA_WAIT_STATE_BLOCKED),
	        1);
}

static void a_death_fails_a_queue_at_its_barrier(void **state)
{
	(void)state;
	struct test_queue queue;
	hsa_signal_t signal = create(1);
	struct peer victim = share(signal, idle_as_peer);
	queue_open(&queue, fixture.agent);
	hsa_signal_t passed = submit_barrier_on(&queue, signal);
	kill(victim.process, SIGKILL);
	peer_finish(victim, SIGKILL);
	assert_int_equal(fixture_wait(passed), FAILED);
	assert_non_null(strstr(tandem_queue_error(queue.handle), "shared signal"));
	assert_ok(hsa_queue_destroy(queue.handle));
}

static void finish_and_vanish_as_peer(void)
{
	hsa_signal_store_screlease(attach_as_peer(), 0);
	_exit(0);
}

static void exit_as_peer(void)
{
	attach_as_peer();
	exit(0);
}

static void a_peer_that_has_done_its_part_fails_nothing(void **state)
{
	(void)state;
	hsa_signal_t finished = create(1), left = create(1);
	peer_finish(share(finished, finish_and_vanish_as_peer), 0);
	peer_finish(share(left, exit_as_peer), 0);
	assert_int_equal(
	        hsa_signal_wait_scacquire(left, HSA_SIGNAL_CONDITION_EQ, 0, 250 * NS_PER_MS, HSA_WAIT_STATE_BLOCKED),
	        1);
	assert_int_equal(await(finished, 0), 0);
}

static void handles_end_one_by_one(void **state)
{
	(void)state;
	hsa_amd_ipc_signal_t handle, second_hand;
	assert_status(hsa_amd_ipc_signal_create(fixture_signal(1), &handle), HSA_STATUS_ERROR_INVALID_ARGUMENT);
	for (int round = 0; round < ROUNDS; round++) {
		hsa_signal_t signal = create(round), attached, again;
		assert_ok(hsa_amd_ipc_signal_create(signal, &handle));
		assert_ok(hsa_amd_ipc_signal_attach(&handle, &attached));
		assert_ok(hsa_signal_destroy(signal));
		assert_status(hsa_signal_destroy(signal), HSA_STATUS_ERROR_INVALID_SIGNAL);
		assert_status(hsa_amd_ipc_signal_attach(&handle, &again), HSA_STATUS_ERROR_INVALID_ARGUMENT);
		assert_ok(hsa_amd_ipc_signal_create(attached, &second_hand));
		assert_ok(hsa_amd_ipc_signal_attach(&second_hand, &again));
		assert_ok(hsa_signal_destroy(attached));
		assert_int_equal(hsa_signal_load_scacquire(again), round);
		assert_ok(hsa_signal_destroy(again));
	}
}

static void nonsense_in_the_page_harms_nobody(void **state)
{
	(void)state;
	hsa_signal_t signal = create(1);
	memset((void *)signal.handle, 0xff, PAGE_BYTES);
	hsa_signal_store_screlease(signal, 5);
	assert_int_equal(
	        hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, SETTLE_NS, HSA_WAIT_STATE_BLOCKED), 5);
	assert_ok(hsa_signal_destroy(signal));
}

int main(int argument_count, char **arguments)
{
	(void)arguments;
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_processes_take_turns),
		cmocka_unit_test(a_peers_kernel_wakes_a_wait_and_a_barrier),
		cmocka_unit_test(a_death_ends_the_waits_of_every_process),
		cmocka_unit_test(a_death_fails_a_queue_at_its_barrier),
		cmocka_unit_test(a_peer_that_has_done_its_part_fails_nothing),
		cmocka_unit_test(handles_end_one_by_one),
		cmocka_unit_test(nonsense_in_the_page_harms_nobody),
	};
	return argument_count > 1 ? peer_play() : cmocka_run_group_tests(tests, open_with_kernels, fixture_close);
}
