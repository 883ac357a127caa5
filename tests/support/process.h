/* Running another program from a cmocka test. Whatever goes wrong fails the test. */
#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#define PROCESS_OUTPUT_BYTES 65536

struct process {
	pid_t pid;
	int input; /* a pipe to its standard input */
	int output_fd, error_fd;

	/* After process_finish(). The status is as a shell gives it: 128 + N for signal N. */
	int status;
	struct rusage usage;
	char output[PROCESS_OUTPUT_BYTES], errors[PROCESS_OUTPUT_BYTES];
};

enum process_terminal {
	PROCESS_NO_TERMINAL,
	PROCESS_OUTPUT_ON_TERMINAL,
	PROCESS_ERRORS_ON_TERMINAL,
};

/* `command` ends with NULL. Its first word is a path below TEST_PREFIX if it has a '/' but does not start with one. */
void process_start(struct process *process, const char *const *command, enum process_terminal terminal);

/* Closes its input, collects what it writes, and waits for its end. */
void process_finish(struct process *process);

/* Both at once. */
void process_run(struct process *process, const char *const *command);

#define COMMAND(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define assert_contains(text, part)                                                                                    \
	do {                                                                                                           \
		if (!strstr(text, part))                                                                               \
			fail_msg("'%s' is not in:\n%s", part, text);                                                   \
	} while (0)

#define assert_exit_status(process, expected)                                                                          \
	do {                                                                                                           \
		if ((process)->status != (expected))                                                                   \
			fail_msg("exit status %d, not %d, after:\n%s%s", (process)->status, expected,                  \
			         (process)->output, (process)->errors);                                                \
	} while (0)
