#include "tools/bench/trial.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/child.h"

#define ROUND_TIMEOUT_S 120

static void send_round(struct trial *trial)
{
	send(trial->socket, &trial->round, sizeof(trial->round), MSG_NOSIGNAL);
	trial->round.sample_count = 0;
}

bool trial_next_round(struct trial *trial)
{
	send_round(trial);
	char go;
	return TEMP_FAILURE_RETRY(recv(trial->socket, &go, 1, 0)) == 1;
}

void trial_record(struct trial *trial, double sample)
{
	if (trial->round.sample_count < TRIAL_MAX_SAMPLES)
		trial->round.samples[trial->round.sample_count++] = sample;
}

void trial_record_each(struct trial *trial, uint64_t start_ns, size_t count)
{
	trial_record(trial, (double)(clock_now_ns() - start_ns) / (double)count);
}

void trial_await_count(struct trial *trial, const atomic_size_t *count, size_t wanted, const char *noun)
{
	for (uint64_t deadline_ns = deadline_after_ns(TRIAL_WAIT_NS); *count != wanted; sleep_ns(20 * NS_PER_US))
		if (clock_now_ns() > deadline_ns)
			trial_fail(trial, "%zu %s were wanted, and %zu came", wanted, noun, *count);
}

void trial_make_folder(struct trial *trial, char folder[PATH_MAX])
{
	char pattern[PATH_MAX];
	const char *top = getenv("TMPDIR");
	snprintf(pattern, sizeof(pattern), "%s/tandem-bench-XXXXXX", top && *top ? top : P_tmpdir);
	if (!mkdtemp(pattern) || !realpath(pattern, folder))
		trial_fail(trial, "cannot make a temporary folder: %s", strerror(errno));
}

void trial_fail(struct trial *trial, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(trial->round.failure, sizeof(trial->round.failure), format, arguments);
	va_end(arguments);
	send_round(trial);
	_exit(1);
}

static bool receive_round(struct trial_process *process, struct round *round)
{
	ssize_t got = TEMP_FAILURE_RETRY(recv(process->socket, round, sizeof(*round), 0));
	if (got < 0 && errno == EAGAIN)
		snprintf(round->failure, sizeof(round->failure), "no answer within %d s", ROUND_TIMEOUT_S);
	else if (got != sizeof(*round))
		snprintf(round->failure, sizeof(round->failure), "its process crashed");
	return !round->failure[0];
}

static _Noreturn void become_trial(trial_fn *run, const struct trial *setup, int socket)
{
	static struct trial trial;
	trial = *setup;
	trial.socket = socket;
	dup2(STDERR_FILENO, STDOUT_FILENO); /* a talkative driver must not spoil the report */
	opencl_select_driver(trial.driver->library);
	run(&trial);
	_exit(0);
}

bool trial_start(struct trial_process *process, trial_fn *run, const struct trial *setup, struct round *round)
{
	int sockets[2] = { -1, -1 };
	fflush(NULL);
	pid_t pid = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) ? -1 : fork_dependent_child();
	if (pid == 0)
		become_trial(run, setup, sockets[1]);
	if (pid < 0)
		snprintf(round->failure, sizeof(round->failure), "cannot start a process: %s", strerror(errno));
	close(sockets[1]);
	*process = (struct trial_process){ pid, sockets[0] };

	struct timeval timeout = { .tv_sec = ROUND_TIMEOUT_S };
	setsockopt(process->socket, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	return pid > 0 && receive_round(process, round);
}

bool trial_run_round(struct trial_process *process, struct round *round)
{
	send(process->socket, "", 1, MSG_NOSIGNAL);
	return receive_round(process, round);
}

void trial_stop(struct trial_process *process)
{
	if (process->pid > 0) {
		kill(process->pid, SIGKILL);
		waitpid(process->pid, NULL, 0);
	}
	close(process->socket);
}
