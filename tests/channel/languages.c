/* Built as strict C11 and as C++, with no feature macros and no OpenCL library. */
#include <tandem/channel.h>
#include <tandem/client.h>

int main(void)
{
	tandem_channel_config config = { sizeof(double), 2, 1, 1 };
	static tandem_channel memory[2];
	tandem_channel *channel = tandem_channel_init(memory, &config);
	tandem_port out = tandem_sender(channel), in = tandem_receiver(channel);

	const uint64_t timeout_ns = 1000000;
	const double sent[3] = { 1, 2, 3 };
	double received[3];
	bool right = tandem_send(&out, sent, sizeof(*sent), 3, timeout_ns) == 2 && out.status == TANDEM_TIMED_OUT &&
	             tandem_receive(&in, received, sizeof(*received), 3, timeout_ns) == 2 && received[1] == 2;
	return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
