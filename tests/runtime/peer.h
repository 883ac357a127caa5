/* A second process with a runtime of its own. A fork of an open runtime has none, so the program is started again. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/runtime/kernel_fixture.h"

#define PEER_SECONDS 120

struct peer {
	pid_t process;
	int socket;
};

typedef void peer_role(void);

static inline void send_bytes(int socket, const void *bytes, size_t count)
{
	assert_int_equal(send(socket, bytes, count, MSG_NOSIGNAL), count);
}

static inline void receive_bytes(int socket, void *bytes, size_t count)
{
	assert_int_equal(recv(socket, bytes, count, MSG_WAITALL), count);
}

/* The role is told by its distance from this function, which is the same in both processes. */
static inline struct peer peer_start(peer_role *role)
{
	int ends[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
	pid_t process = fork();
	if (process == 0) {
		dup2(ends[1], STDIN_FILENO);
		execl("/proc/self/exe", "peer", "--peer", NULL);
		_exit(1);
	}
	close(ends[1]);
	send_bytes(ends[0], &(uintptr_t){ (uintptr_t)role - (uintptr_t)peer_start }, sizeof(uintptr_t));
	return (struct peer){ process, ends[0] };
}

/* For main(), if it has an argument. The role has the fixture, and the socket as its standard input. */
static inline int peer_play(void)
{
	uintptr_t distance;
	alarm(PEER_SECONDS);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setenv("CMOCKA_TEST_ABORT", "1", true);
	receive_bytes(STDIN_FILENO, &distance, sizeof(distance));
	open_with_kernels(NULL);
	((peer_role *)((uintptr_t)peer_start + distance))();
	return fixture_close(NULL);
}

static inline void peer_finish(struct peer peer, int expected_status)
{
	int status;
	close(peer.socket);
	assert_int_equal(waitpid(peer.process, &status, 0), peer.process);
	assert_int_equal(status, expected_status);
}
