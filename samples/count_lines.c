/* The kernel calls the host: it counts the lines of standard input, and has the host make the system calls. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "samples/sample_channel.h"

#include "count_lines.cl.h"

#define GROUPS 2
#define GROUP_SIZE 64
#define BLOCK_BYTES 16384

static const char help[] = "\n\nPrints how many newlines standard input has.";

struct input {
	bool has_ended; /* a terminal says so only once */
	int error;
};

/* The request is how many bytes the kernel wants, and the reply is those that read() gave. */
static uint32_t read_block(void *bytes, uint32_t size, uint32_t room, void *data)
{
	struct input *input = data;
	uint32_t wanted;
	if (input->has_ended || size != sizeof(wanted))
		return 0;
	memcpy(&wanted, bytes, sizeof(wanted));
	ssize_t count = read(STDIN_FILENO, bytes, MIN(wanted, room));
	*input = (struct input){ .has_ended = count <= 0, .error = count < 0 ? errno : 0 };
	return MAX(count, 0);
}

int main(int argc, char **argv)
{
	struct sample_arguments arguments = sample_parse(argc, argv, 0, 0, help);
	struct sample sample = sample_open(sample_find_device(arguments.device), NULL, count_lines_cl, "count_lines");

	uint32_t block_bytes = BLOCK_BYTES;
	tandem_channel_config config = { .element_size = TANDEM_CALLS(block_bytes), .capacity = GROUPS };
	tandem_channel *calls = sample_channel(&sample, &config);
	uint64_t *counts = sample_shared_memory(&sample, sizeof(*counts) * GROUPS * GROUP_SIZE);
	CHECK(clSetKernelArgSVMPointer(sample.kernel, 1, counts));
	CHECK(clSetKernelArg(sample.kernel, 2, block_bytes, NULL));
	CHECK(clSetKernelArg(sample.kernel, 3, sizeof(block_bytes), &block_bytes));
	struct sample_run run = { .channels = { calls } };
	sample_launch(&run, &sample, GROUPS, GROUP_SIZE);

	struct input input = { 0 };
	tandem_server *server = tandem_server_start(calls, read_block, &input);
	if (!server)
		sample_give_up(&run, "cannot start a thread", EAGAIN);
	sample_finish(&run);
	tandem_server_stop(server);
	if (input.error)
		sample_fail("cannot read: %s", strerror(input.error));

	uint64_t total = 0;
	for (int i = 0; i < GROUPS * GROUP_SIZE; i++)
		total += counts[i];
	if (printf("%" PRIu64 "\n", total) < 0 || fflush(stdout))
		sample_fail("cannot write the result: %s", strerror(errno));

	clSVMFree(sample.context, counts);
	tandem_channel_destroy(calls);
	sample_close(&sample);
	return EXIT_SUCCESS;
}
