/* grep -aF as a service: each line is a record for a kernel that is launched once, and those that match come back. */
#include <stdio_ext.h>

#include "samples/sample_channel.h"

#include "log_filter.cl.h"

static const char help[] = "TEXT\n\nPrints the lines of standard input that contain TEXT, or any one line of it.";

struct letter {
	uint32_t byte, fallback;  /* how much of the pattern still matches if the line has another byte here */
	uint32_t length, carried; /* in a pattern's first letter: its length, and how much matched at a piece's end */
};

static void compile(const char *text, struct letter *pattern)
{
	pattern->length = strcspn(text, "\n");
	for (uint32_t i = 0, matched = 0; i < pattern->length; i++) {
		pattern[i].byte = (unsigned char)text[i];
		pattern[i].fallback = matched;
		while (matched && text[i] != text[matched])
			matched = pattern[matched].fallback;
		matched += i && text[i] == text[matched];
	}
}

static void *send_lines(void *lines)
{
	tandem_port out = tandem_sender(lines);
	char *line = NULL;
	size_t room;
	__fsetlocking(stdin, FSETLOCKING_BYCALLER); /* so that exit() does not wait for this thread */
	for (ssize_t size; out.status == TANDEM_OK && (size = getline(&line, &room, stdin)) > 0;) {
		if (line[size - 1] != '\n')
			line[size++] = '\n';
		tandem_send_record(&out, line, size, TANDEM_FOREVER);
	}
	const char *error = feof(stdin) ? NULL : strerror(errno);
	tandem_channel_sender_done(lines);
	free(line);
	return (void *)error;
}

/* Output is flushed whenever no further match is ready. */
static void print_matches(struct sample_run *run, tandem_port in)
{
	size_t room = BUFSIZ;
	char *line = sample_resize(NULL, room);
	while (in.status != TANDEM_CLOSED && !ferror(stdout)) {
		if (tandem_receive_record(&in, line, room, in.status == TANDEM_TIMED_OUT ? TANDEM_FOREVER : 0))
			fwrite_unlocked(line, 1, in.size, stdout);
		else if (in.status == TANDEM_TOO_LONG)
			line = sample_resize(line, room = in.size);
		else if (!fflush(stdout) && in.status != TANDEM_TIMED_OUT)
			sample_check_port(&in);
	}
	free(line);
	if (ferror(stdout))
		sample_give_up(run, "cannot write", errno);
}

int main(int argc, char **argv)
{
	sample_failure_status = 2; /* 1 means that no line matched */
	struct sample_arguments arguments = sample_parse_text(argc, argv, help);
	struct sample sample = sample_open(sample_find_device(arguments.device), NULL, log_filter_cl, "filter");
	uint32_t count = strlen(arguments.operands[0]) + 1;
	struct letter *letters = sample_shared_memory(&sample, count * sizeof(*letters));
	for (uint32_t first = 0; first < count; first += letters[first].length + 1)
		compile(arguments.operands[0] + first, letters + first);

	tandem_channel_config config = { .element_size = TANDEM_RECORDS, .capacity = 256 * 1024 };
	tandem_channel *lines = sample_channel(&sample, &config), *matches = sample_channel(&sample, &config);
	CHECK(clSetKernelArgSVMPointer(sample.kernel, 2, letters));
	CHECK(clSetKernelArg(sample.kernel, 3, sizeof(count), &count));
	struct sample_run run = { .channels = { lines, matches } };
	sample_launch(&run, &sample, 1, 0);
	pthread_t reader = sample_start_thread(send_lines, lines);
	print_matches(&run, tandem_receiver(matches));
	void *read_error;
	pthread_join(reader, &read_error);
	sample_finish(&run);
	if (read_error)
		sample_fail("cannot read: %s", (const char *)read_error);
	return tandem_channel_read_statistics(matches).received ? 0 : 1;
}
