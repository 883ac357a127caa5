/* Streams a file through a kernel that is launched once: blocks go in through one channel, and their CRCs come back
 * through another while it runs. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "samples/sample_channel.h"
#include "samples/stream_crc_common.h"
#include "util/clock.h"

#include "stream_crc.cl.h"
#include "stream_crc_common.h.h"

#define MAX_GROUPS 8
#define BLOCK_CAPACITY 16
/* Room for the result of every block that can be under way, so that the kernel never waits for us while we wait. */
#define RESULT_CAPACITY (2 * BLOCK_CAPACITY)
#define PROGRESS_INTERVAL_NS (250 * NS_PER_MS)
#define CLEAR_LINE "\r\033[K"

static const char help[] = "FILE\n\n"
                           "Prints the CRC-32 of FILE ('-' is standard input), its length and its name.";

struct stream {
	const char *name;
	int fd, read_error;
	uint64_t size; /* 0 if it is not known */
	uint64_t length;
	uint32_t sum;
	tandem_port blocks, results;
	struct sample_run run;
	uint64_t next_progress_ns;
};

static void open_file(struct stream *stream)
{
	struct stat status;
	stream->fd = strcmp(stream->name, "-") ? open(stream->name, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	if (stream->fd < 0 || fstat(stream->fd, &status))
		sample_fail("cannot open '%s': %s", stream->name, strerror(errno));
	if (S_ISDIR(status.st_mode))
		sample_fail("cannot read '%s': %s", stream->name, strerror(EISDIR));
	stream->size = S_ISREG(status.st_mode) ? status.st_size : 0;
}

static void show_progress(struct stream *stream)
{
	if (clock_now_ns() < stream->next_progress_ns)
		return;
	stream->next_progress_ns = deadline_after_ns(PROGRESS_INTERVAL_NS);
	fprintf(stderr, CLEAR_LINE "%.1f MB", (double)stream->length / 1e6);
	if (stream->size)
		fprintf(stderr, " of %.1f MB", (double)stream->size / 1e6);
}

static void add_results(struct stream *stream, tandem_span span)
{
	for (uint32_t i = 0; i < span.count; i++)
		stream->sum ^= ((const uint32_t *)span.elements)[i];
	tandem_commit(&stream->results, span);
}

/* Reads straight into a slot of the channel. Returns false at the end of the file, or at an error. */
static bool send_block(struct stream *stream)
{
	tandem_span span = sample_reserve(&stream->blocks, 1);
	struct block *block = span.elements;
	block->weight = power(X_TO_THE_MINUS_8, stream->length);
	size_t filled = 0;
	ssize_t count;
	while (filled < BLOCK_BYTES && (count = read(stream->fd, block->data + filled, BLOCK_BYTES - filled)) > 0) {
		filled += count;
		stream->length += count;
		show_progress(stream);
	}
	stream->read_error = count < 0 ? errno : 0;
	memset(block->data + filled, 0, BLOCK_BYTES - filled);
	tandem_commit(&stream->blocks, span);
	return count > 0;
}

static uint32_t compute_crc(struct stream *stream, tandem_channel *blocks, tandem_channel *results)
{
	bool on_terminal = isatty(STDERR_FILENO);
	stream->next_progress_ns = on_terminal ? deadline_after_ns(PROGRESS_INTERVAL_NS) : NO_DEADLINE;
	stream->blocks = tandem_sender(blocks);
	stream->results = tandem_receiver(results);
	stream->sum = UINT32_MAX; /* CRC-32 starts with all ones, and ends by inverting */

	while (send_block(stream)) {
		for (tandem_span span; (span = tandem_try_reserve(&stream->results, RESULT_CAPACITY)).count;)
			add_results(stream, span);
	}
	tandem_channel_close(blocks);
	for (tandem_span span; (span = sample_reserve(&stream->results, RESULT_CAPACITY)).count;)
		add_results(stream, span);

	if (on_terminal)
		fputs(CLEAR_LINE, stderr);
	return ~multiply(stream->sum, power(X_TO_THE_8, stream->length));
}

/* A CPU device leaves a core to the thread that reads the file. */
static uint32_t choose_group_count(cl_device_id device)
{
	cl_uint units;
	CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(units), &units, NULL));
	return MIN(MAX(units - 1, 1), MAX_GROUPS);
}

int main(int argc, char **argv)
{
	struct sample_arguments arguments = sample_parse(argc, argv, 1, 1, help);
	struct stream stream = { .name = arguments.operands[0] };
	open_file(&stream);

	char source[sizeof(stream_crc_common_h) + sizeof(stream_crc_cl)];
	snprintf(source, sizeof(source), "%s%s", stream_crc_common_h, stream_crc_cl);
	struct sample sample = sample_open(sample_find_device(arguments.device), NULL, source, "stream_crc");

	uint32_t groups = choose_group_count(sample.device);
	tandem_channel_config block_config = { sizeof(struct block), BLOCK_CAPACITY, .receivers = groups };
	tandem_channel_config result_config = { sizeof(uint32_t), RESULT_CAPACITY, .senders = groups };
	tandem_channel *blocks = sample_channel(&sample, &block_config);
	tandem_channel *results = sample_channel(&sample, &result_config);
	stream.run = (struct sample_run){ .channels = { blocks, results } };
	sample_launch(&stream.run, &sample, groups, 0);

	uint32_t crc = compute_crc(&stream, blocks, results);
	sample_finish(&stream.run);
	if (stream.read_error)
		sample_fail("cannot read '%s': %s", stream.name, strerror(stream.read_error));
	if (printf("%08" PRIx32 " %" PRIu64 " %s\n", crc, stream.length, stream.name) < 0 || fflush(stdout))
		sample_fail("cannot write the result: %s", strerror(errno));

	tandem_channel_destroy(results);
	tandem_channel_destroy(blocks);
	sample_close(&sample);
	return EXIT_SUCCESS;
}
