#include <stdio.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/test.h"
#include "util/blob.h"
#include "util/random.h"

static void check_input_of(size_t bytes)
{
	static struct process process;
	struct random random = { bytes };
	char *text = malloc(bytes + 1), expected[32];
	size_t newlines = 0;
	for (size_t i = 0; i < bytes; i++) {
		text[i] = (char)random_below(&random, 32);
		newlines += text[i] == '\n';
	}
	process_start(&process, COMMAND("libexec/tandem/samples/count_lines", "--device", getenv("TEST_DEVICE")),
	              PROCESS_NO_TERMINAL);
	assert_int_equal(blob_write_fd(process.input, (struct blob){ text, bytes }), 0);
	process_finish(&process);
	assert_exit_status(&process, 0);
	snprintf(expected, sizeof(expected), "%zu\n", newlines);
	assert_string_equal(process.output, expected);
	free(text);
}

static void counts_every_newline(void **state)
{
	(void)state;
	check_input_of(0);
	check_input_of(100003);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(counts_every_newline) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
