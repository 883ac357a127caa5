/* The command stays in our process group, so that terminals and pipelines treat it as usual. A signal to the group thus
 * reaches it by itself, and must not be passed on; but a signal does not say to whom it was sent. So a second child,
 * the witness, stays in the group with all signals blocked, and is asked whether it has the same one. Linux signals a
 * group's youngest member first, so the witness has it by then. */
#include "tools/cli/relay.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tools/cli/child.h"
#include "tools/cli/cli.h"

struct witness {
	pid_t pid;
	int socket;
};

static sigset_t held_signals(void)
{
	sigset_t held;
	sigfillset(&held);
	sigdelset(&held, SIGTSTP);
	sigdelset(&held, SIGTTIN);
	sigdelset(&held, SIGTTOU);
	sigdelset(&held, SIGCONT);
	return held;
}

void relay_hold_signals(sigset_t *callers)
{
	sigset_t held = held_signals();
	sigprocmask(SIG_BLOCK, &held, callers);
	signal(SIGCHLD, SIG_DFL);
}

static sigset_t set_of(int number)
{
	sigset_t only;
	sigemptyset(&only);
	sigaddset(&only, number);
	return only;
}

static bool take_if_pending(int number)
{
	sigset_t only = set_of(number);
	return sigtimedwait(&only, NULL, &(struct timespec){ 0 }) == number;
}

static _Noreturn void be_witness(int socket)
{
	prctl(PR_SET_NAME, "signal-witness"); /* so that a signal to every "tandem" is not taken for the group's */
	for (int number; read(socket, &number, sizeof(number)) == sizeof(number);) {
		bool answer = take_if_pending(number);
		send(socket, &answer, sizeof(answer), MSG_NOSIGNAL);
	}
	_exit(EXIT_SUCCESS);
}

static bool witness_has(const struct witness *witness, int number)
{
	bool answer;
	kill(witness->pid, SIGCONT); /* the group may have been stopped, and only this process continued */
	return send(witness->socket, &number, sizeof(number), MSG_NOSIGNAL) > 0 &&
	       read(witness->socket, &answer, sizeof(answer)) > 0 && answer;
}

static bool went_to_the_group(const struct witness *witness, int number)
{
	if (!witness_has(witness, number))
		return false;
	/* Two ordinary signals in quick succession may have merged for the witness, and not for us. */
	while (number < SIGRTMIN && take_if_pending(number))
		witness_has(witness, number);
	return true;
}

static int wait_for(pid_t child, const struct witness *witness)
{
	sigset_t held = held_signals();
	int status;
	while (waitpid(child, &status, WNOHANG) == 0) {
		int number = sigwaitinfo(&held, NULL);
		if (number > 0 && number != SIGCHLD &&
		    (!went_to_the_group(witness, number) || getpgid(child) != getpgrp()))
			kill(child, number);
	}
	return status;
}

/* It waits until the witness is there, or a signal that it sent to its group at once would come back to it. */
static _Noreturn void be_command(char **command, const sigset_t *callers, int socket)
{
	char go;
	if (read(socket, &go, sizeof(go)) <= 0)
		_exit(EXIT_FAILURE);
	sigprocmask(SIG_SETMASK, callers, NULL);
	_exit(cli_exec(command));
}

static void end_child(pid_t pid)
{
	if (pid > 0 && !kill(pid, SIGKILL))
		waitpid(pid, NULL, 0);
}

/* As fork(), with a socket between the two processes. */
static pid_t fork_with_socket(int *socket)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return -1;
	pid_t pid = fork_dependent_child();
	*socket = ends[pid == 0];
	close(ends[pid != 0]);
	return pid;
}

int relay_run(char **command, const sigset_t *callers)
{
	int to_child = -1;
	pid_t child = fork_with_socket(&to_child);
	if (child == 0)
		be_command(command, callers, to_child);
	struct witness witness = { .pid = -1, .socket = -1 };
	if (child > 0 && (witness.pid = fork_with_socket(&witness.socket)) == 0)
		be_witness(witness.socket);

	int status = -1, error = errno;
	if (witness.pid > 0) {
		send(to_child, "", 1, MSG_NOSIGNAL);
		status = wait_for(child, &witness);
	} else {
		end_child(child);
	}
	end_child(witness.pid);
	close(witness.socket);
	close(to_child);
	errno = error;
	return status;
}

int relay_die_by(int signal_number)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	signal(signal_number, SIG_DFL);
	sigset_t only = set_of(signal_number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(signal_number);
	return EXIT_SIGNAL_BASE + signal_number;
}
