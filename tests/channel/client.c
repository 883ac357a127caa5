/* The other process of the test of shared channels. It links no GPU runtime. It imports its standard input, does what
 * its argument says, and exits with 0 if all went as it should. */
#include <signal.h>
#include <stdio.h>
#include <tandem/client.h>

#define TIMEOUT_MS 60000
#define TIMEOUT_NS (TIMEOUT_MS * UINT64_C(1000000))
#define COUNT 100

static bool send_numbers(tandem_channel *channel, int count)
{
	tandem_port out = tandem_sender(channel);
	for (int i = 0; i < count && out.status == TANDEM_OK; i++)
		tandem_send(&out, &i, sizeof(i), 1, TIMEOUT_NS);
	return out.status == TANDEM_OK;
}

/* From 1 on, until the channel ends as expected. */
static bool receive_numbers(tandem_channel *channel, bool polls, tandem_status ending)
{
	tandem_port in = tandem_receiver(channel);
	struct pollfd descriptor = { polls ? tandem_channel_descriptor(channel, TANDEM_RECEIVERS) : -1, POLLIN, 0 };
	int expected = 1, number;
	while (!polls || poll(&descriptor, 1, TIMEOUT_MS) == 1) {
		while (tandem_receive(&in, &number, sizeof(number), 1, polls ? 0 : TIMEOUT_NS))
			if (number != expected++)
				return false;
		if (!polls || in.status != TANDEM_TIMED_OUT)
			break;
	}
	return in.status == ending && expected == COUNT + 1;
}

static bool act(tandem_channel *channel, const char *action)
{
	if (!strcmp(action, "send"))
		return send_numbers(channel, COUNT);
	if (!strcmp(action, "receive") || !strcmp(action, "poll"))
		return receive_numbers(channel, !strcmp(action, "poll"), TANDEM_CLOSED);
	if (!strcmp(action, "outlive") || !strcmp(action, "outlive-polling"))
		return receive_numbers(channel, !strcmp(action, "outlive-polling"), TANDEM_PEER_LOST);
	if (!strcmp(action, "die-holding") && send_numbers(channel, 2)) {
		tandem_port out = tandem_sender(channel);
		tandem_reserve(&out, 1, TIMEOUT_NS);
		raise(SIGSTOP);
	}
	if (!strcmp(action, "scribble")) {
		tandem_channel_config config = tandem_config_of_(channel);
		tandem_body_ *body = (tandem_body_ *)tandem_channel_gate_(channel, TANDEM_SENDERS).common;
		memset(body->sides, 0x55, tandem_body_size_(&config) - offsetof(tandem_body_, sides));
		raise(SIGSTOP);
	}
	return false;
}

int main(int argc, char **argv)
{
	tandem_channel *channel = argc == 2 ? tandem_channel_import(STDIN_FILENO) : NULL;
	if (!channel) {
		perror("cannot import the channel");
		return EXIT_FAILURE;
	}
	bool is_right = act(channel, argv[1]);
	tandem_channel_destroy(channel);
	return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
