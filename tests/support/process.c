#include "tests/support/process.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/test.h"

#define PROCESS_TIMEOUT_NS (3 * TEST_TIMEOUT_NS)
#define POLL_INTERVAL_MS 1000
#define SHELL_SIGNAL_BASE 128

static void open_pipe_or_terminal(int ends[2], bool terminal)
{
	if (!terminal) {
		assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
		return;
	}
	struct winsize size = { .ws_row = 50, .ws_col = 120 };
	assert_int_equal(openpty(&ends[0], &ends[1], NULL, NULL, &size), 0);
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

void process_start(struct process *process, const char *const *command, enum process_terminal terminal)
{
	char path[PATH_MAX];
	if (command[0][0] != '/' && strchr(command[0], '/'))
		snprintf(path, sizeof(path), "%s/%s", getenv("TEST_PREFIX"), command[0]);
	else
		snprintf(path, sizeof(path), "%s", command[0]);

	int input[2], output[2], errors[2];
	open_pipe_or_terminal(input, false);
	open_pipe_or_terminal(output, terminal == PROCESS_OUTPUT_ON_TERMINAL);
	open_pipe_or_terminal(errors, terminal == PROCESS_ERRORS_ON_TERMINAL);
	*process = (struct process){ .input = input[1], .output_fd = output[0], .error_fd = errors[0] };

	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, errors[1], STDERR_FILENO);
	int error = posix_spawnp(&process->pid, path, &actions, NULL, (char *const *)command, environ);
	posix_spawn_file_actions_destroy(&actions);
	close(input[0]);
	close(output[1]);
	close(errors[1]);
	if (error)
		fail_msg("cannot run %s: %s", path, strerror(error));
}

/* Keeps the latest text if there is too much. */
static void append_from(struct pollfd *source, char text[PROCESS_OUTPUT_BYTES])
{
	if (!source->revents)
		return;
	size_t used = strlen(text);
	if (used == PROCESS_OUTPUT_BYTES - 1) {
		memmove(text, text + used / 2, used - used / 2 + 1);
		used = strlen(text);
	}
	ssize_t count = read(source->fd, text + used, PROCESS_OUTPUT_BYTES - 1 - used);
	if (count > 0) {
		text[used + count] = '\0';
	} else {
		close(source->fd);
		source->fd = -1;
	}
}

void process_finish(struct process *process)
{
	close(process->input);
	struct pollfd sources[] = { { process->output_fd, POLLIN, 0 }, { process->error_fd, POLLIN, 0 } };
	uint64_t deadline = deadline_after_ns(PROCESS_TIMEOUT_NS);
	while (sources[0].fd >= 0 || sources[1].fd >= 0) {
		if (clock_now_ns() > deadline) {
			kill(process->pid, SIGKILL);
			fail_msg("the program did not end, after:\n%s%s", process->output, process->errors);
		}
		if (poll(sources, ARRAY_SIZE(sources), POLL_INTERVAL_MS) > 0) {
			append_from(&sources[0], process->output);
			append_from(&sources[1], process->errors);
		}
	}
	int status;
	assert_int_equal(wait4(process->pid, &status, 0, &process->usage), process->pid);
	process->status = WIFEXITED(status) ? WEXITSTATUS(status) : SHELL_SIGNAL_BASE + WTERMSIG(status);
}

void process_run(struct process *process, const char *const *command)
{
	process_start(process, command, PROCESS_NO_TERMINAL);
	process_finish(process);
}
