/* Channels between a kernel and other processes, which are client.c. */
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <tandem/client.h>

#include "tests/channel/service.h"

#define COUNT 100 /* as in client.c */

static tandem_channel *share_as(tandem_channel_config config)
{
	tandem_channel *channel = tandem_channel_create_shared(cl.context, &config);
	assert_non_null(channel);
	return channel;
}

static tandem_channel *share(uint32_t capacity, uint32_t senders)
{
	return share_as((tandem_channel_config){ sizeof(int), capacity, senders, 1 });
}

static pid_t start_client(tandem_channel *channel, tandem_side side, const char *action)
{
	int descriptor = tandem_channel_export(channel, side);
	assert_true(descriptor >= 0);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, descriptor, STDIN_FILENO);
	pid_t pid;
	assert_int_equal(posix_spawn(&pid, CLIENT, &actions, NULL, (char *[]){ CLIENT, (char *)action, NULL }, NULL),
	                 0);
	posix_spawn_file_actions_destroy(&actions);
	close(descriptor);
	return pid;
}

static int await_client(pid_t pid, int options)
{
	int status;
	assert_eventually(waitpid(pid, &status, WNOHANG | options) == pid);
	return status;
}

static void kill_client(pid_t pid)
{
	kill(pid, SIGKILL);
	assert_true(WIFSIGNALED(await_client(pid, 0)));
}

static void a_kernel_serves_two_other_processes(void **state)
{
	(void)state;
	for (int polls = 0; polls < 2; polls++) {
		tandem_channel *requests = share(4, 1), *replies = share(4, 1);
		cl_event event = launch("increment", 1, 1, requests, replies);
		pid_t receiver = start_client(replies, TANDEM_RECEIVERS, polls ? "poll" : "receive");
		pid_t sender = start_client(requests, TANDEM_SENDERS, "send");
		assert_int_equal(await_client(sender, 0), 0);
		assert_int_equal(await_client(receiver, 0), 0);
		expect_end(event, true);
		tandem_channel_destroy(requests);
		tandem_channel_destroy(replies);
	}
}

static void a_client_makes_the_owners_descriptor_readable(void **state)
{
	(void)state;
	tandem_channel *channel = share(2, 1);
	int descriptor = tandem_channel_descriptor(channel, TANDEM_RECEIVERS), number;
	pid_t sender = start_client(channel, TANDEM_SENDERS, "send");
	tandem_port in = tandem_receiver(channel);
	for (int expected = 0; expected <= COUNT; expected++) {
		while ((number = receive_int(&in, 0)) == -TANDEM_TIMED_OUT)
			assert_true(is_readable(descriptor, TEST_TIMEOUT_NS));
		assert_int_equal(number, expected < COUNT ? expected : -TANDEM_CLOSED);
	}
	assert_int_equal(await_client(sender, 0), 0);
	tandem_channel_destroy(channel);
}

static void a_client_that_dies_with_a_span_loses_nobody_anything(void **state)
{
	(void)state;
	for (uint32_t senders = 1; senders <= 2; senders++) {
		tandem_channel *requests = share(8, senders), *replies = create(sizeof(int), 8, 1, 1);
		cl_event event = launch("increment", 1, 1, requests, replies);
		pid_t client = start_client(requests, TANDEM_SENDERS, "die-holding");
		assert_true(WIFSTOPPED(await_client(client, WUNTRACED)));
		tandem_port out = tandem_sender(requests), in = tandem_receiver(replies);
		if (senders > 1)
			assert_int_equal(send_int(&out, 2, 0), TANDEM_OK);
		kill_client(client);
		for (uint32_t i = 0; i <= senders; i++)
			assert_int_equal(receive_int(&in, TEST_TIMEOUT_NS), i + 1);
		assert_int_equal(receive_int(&in, TEST_TIMEOUT_NS), -TANDEM_CLOSED);
		assert_int_equal(tandem_channel_read_statistics(requests).status, TANDEM_PEER_LOST);
		expect_end(event, true);
		tandem_channel_destroy(requests);
		tandem_channel_destroy(replies);
	}
}

static void nonsense_in_the_indices_ends_the_kernel_in_good_order(void **state)
{
	(void)state;
	tandem_channel *requests = share(4, 1), *replies = create(sizeof(int), 4, 1, 1);
	cl_event event = launch("increment", 1, 1, requests, replies);
	assert_eventually(tandem_channel_read_statistics(requests).waiting_receivers == 1);
	pid_t client = start_client(requests, TANDEM_SENDERS, "scribble");
	expect_end(event, true);
	assert_int_equal(tandem_channel_read_statistics(requests).status, TANDEM_CORRUPT);
	kill_client(client);
	tandem_channel_destroy(requests);
	tandem_channel_destroy(replies);
}

static void a_client_outlives_its_owners_channel(void **state)
{
	(void)state;
	for (int polls = 0; polls < 2; polls++) {
		tandem_channel *channel = share(128, 1);
		pid_t client = start_client(channel, TANDEM_RECEIVERS, polls ? "outlive-polling" : "outlive");
		tandem_port out = tandem_sender(channel);
		for (int i = 1; i <= COUNT; i++)
			assert_int_equal(send_int(&out, i, 0), TANDEM_OK);
		tandem_channel_destroy(channel);
		assert_int_equal(await_client(client, 0), 0);
	}
}

static tandem_channel *import_here(tandem_channel *channel, tandem_side side)
{
	int descriptor = tandem_channel_export(channel, side);
	tandem_channel *imported = tandem_channel_import(descriptor);
	assert_non_null(imported);
	close(descriptor);
	return imported;
}

static void a_client_that_leaves_with_a_span_or_half_a_record_is_lost(void **state)
{
	(void)state;
	static const struct {
		uint32_t size;
		bool commits;
		tandem_status ending;
	} cases[] = { { 4, false, TANDEM_PEER_LOST }, { 999, true, TANDEM_PEER_LOST }, { 4, true, TANDEM_OK } };
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		tandem_channel *channel = share_as((tandem_channel_config){ TANDEM_RECORDS, 256, 3, 1 });
		tandem_channel *client = import_here(channel, TANDEM_SENDERS);
		tandem_port out = tandem_sender(client), in = tandem_receiver(channel);
		tandem_piece piece = tandem_try_reserve_record(&out, cases[i].size);
		if (cases[i].commits)
			assert_true(tandem_commit_piece(&out, piece));
		tandem_channel_destroy(client);
		tandem_receive_record(&in, NULL, 0, TEST_TIMEOUT_NS);
		assert_int_equal(in.status, cases[i].ending);
		assert_int_equal(tandem_channel_read_statistics(channel).status, cases[i].ending);
		tandem_channel_destroy(channel);
	}
}

static void *make_call(void *calls)
{
	tandem_port port = tandem_sender(calls);
	tandem_call(&port, NULL, 0, NULL, 0, TEST_TIMEOUT_NS);
	return (void *)(uintptr_t)port.status;
}

static void a_server_that_leaves_with_a_call_is_lost(void **state)
{
	(void)state;
	for (int replies = 0; replies < 2; replies++) {
		tandem_channel *calls = share_as((tandem_channel_config){ TANDEM_CALLS(4), 2, 0, 0 });
		tandem_channel *caller = import_here(calls, TANDEM_SENDERS),
		               *server = import_here(calls, TANDEM_RECEIVERS);
		pthread_t thread;
		assert_int_equal(pthread_create(&thread, NULL, make_call, caller), 0);
		tandem_port port = tandem_receiver(server);
		tandem_request request = tandem_accept(&port, TEST_TIMEOUT_NS);
		if (replies)
			assert_true(tandem_reply(&port, request, 0));
		tandem_channel_destroy(server);
		void *status;
		pthread_join(thread, &status);
		tandem_channel_destroy(caller);
		assert_int_equal((uintptr_t)status, replies ? TANDEM_OK : TANDEM_PEER_LOST);
		assert_int_equal(tandem_channel_read_statistics(calls).status, (uintptr_t)status);
		tandem_channel_destroy(calls);
	}
}

static void nonsense_before_a_goodbye_keeps_no_channel_open(void **state)
{
	(void)state;
	for (uint32_t round = 0; round < 4; round++) {
		uint32_t senders = 1 + (round > 0);
		bool leaves_hole = round > 1;
		tandem_channel *channel = share(4, senders), *client = import_here(channel, TANDEM_SENDERS);
		tandem_body_ *body = (tandem_body_ *)tandem_channel_gate_(client, TANDEM_SENDERS).common;
		body->common.members_left[TANDEM_SENDERS] = 99;
		body->sides[TANDEM_SENDERS].position.low += leaves_hole;
		if (round == 3)
			tandem_channel_sender_done(channel);
		tandem_channel_destroy(client);
		if (senders > 1 && round != 3)
			tandem_channel_sender_done(channel);
		tandem_port in = tandem_receiver(channel);
		assert_int_equal(receive_int(&in, TEST_TIMEOUT_NS), leaves_hole ? -TANDEM_PEER_LOST : -TANDEM_CLOSED);
		tandem_channel_destroy(channel);
	}
}

static void a_goodbye_reaches_an_owner_that_has_fallen_behind(void **state)
{
	(void)state;
	int line[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, line), 0);
	tandem_client_ client = { .socket = line[0] };
	while (write(line[0], "", 1) == 1)
		continue;
	tandem_client_take_leave_(&client.keeper);
	unsigned char last = 0;
	while (read(line[1], &last, 1) == 1)
		continue;
	assert_int_equal(last, TANDEM_GOODBYE_);
	close(line[0]);
	close(line[1]);
}

static void expect_no_import(int descriptor, int error)
{
	assert_null(tandem_channel_import(descriptor));
	assert_int_equal(errno, error);
}

static void only_a_fresh_export_can_be_imported(void **state)
{
	(void)state;
	tandem_channel *channel = create(sizeof(int), 4, 1, 1);
	assert_int_equal(tandem_channel_export(channel, TANDEM_SENDERS), -1);
	assert_int_equal(errno, ENOTSUP);
	tandem_channel_destroy(channel);

	int sockets[2];
	char text[5] = "";
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
	assert_int_equal(write(sockets[0], "text", 4), 4);
	expect_no_import(sockets[1], EINVAL);
	assert_int_equal(read(sockets[1], text, 4), 4);
	assert_string_equal(text, "text");
	assert_int_equal(write(sockets[0], &(tandem_ticket_){ .magic = TANDEM_TICKET_MAGIC_ }, 8), 8);
	expect_no_import(sockets[1], EPROTO);
	close(sockets[0]);
	close(sockets[1]);
	expect_no_import(-1, EBADF);

	channel = share(4, 2);
	int descriptor = tandem_channel_export(channel, TANDEM_SENDERS);
	tandem_channel *imported = tandem_channel_import(descriptor);
	assert_non_null(imported);
	expect_no_import(descriptor, EALREADY);
	close(descriptor);
	tandem_channel_destroy(imported);
	close(tandem_channel_export(channel, TANDEM_SENDERS)); /* as when the client cannot be started */
	tandem_port in = tandem_receiver(channel);
	assert_int_equal(receive_int(&in, TEST_TIMEOUT_NS), -TANDEM_PEER_LOST);
	tandem_channel_destroy(channel);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kernel_serves_two_other_processes),
		cmocka_unit_test(a_client_makes_the_owners_descriptor_readable),
		cmocka_unit_test(a_client_that_dies_with_a_span_loses_nobody_anything),
		cmocka_unit_test(nonsense_in_the_indices_ends_the_kernel_in_good_order),
		cmocka_unit_test(a_client_outlives_its_owners_channel),
		cmocka_unit_test(a_client_that_leaves_with_a_span_or_half_a_record_is_lost),
		cmocka_unit_test(a_server_that_leaves_with_a_call_is_lost),
		cmocka_unit_test(nonsense_before_a_goodbye_keeps_no_channel_open),
		cmocka_unit_test(a_goodbye_reaches_an_owner_that_has_fallen_behind),
		cmocka_unit_test(only_a_fresh_export_can_be_imported),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
