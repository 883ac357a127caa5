/* Pipes, sockets and eventfds. Threads may synchronise through them, and what comes from outside may end a wait. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include "check/host/thread.h"

static const char descriptors; /* one key for all, since it is not known which ends belong together */

/* A loop that looks for input does not hang, even if it also polls a flag. */
static void note_looking_out(void)
{
	if (!checked_thread() || !has_monitor)
		return;
	model_lock();
	changes++;
	model_unlock();
}

// NOLINTBEGIN(bugprone-macro-parentheses)

/* Only the bytes of a call that has a single buffer are seen. */
#define DEFINE_INPUT(Result, name, parameters, arguments, to, room)                                                    \
	EXPORTED Result name parameters                                                                                \
	{                                                                                                              \
		note_looking_out();                                                                                    \
		Result done = NEXT(name) arguments;                                                                    \
		if (done >= 0) {                                                                                       \
			thread_acquire(&descriptors);                                                                  \
			note_access(CALLER, to, MIN((size_t)done, room), OPERATION_WRITE, 0);                          \
		}                                                                                                      \
		return done;                                                                                           \
	}

#define DEFINE_OUTPUT(Result, name, parameters, arguments, from, bytes)                                                \
	EXPORTED Result name parameters                                                                                \
	{                                                                                                              \
		note_access(CALLER, from, bytes, OPERATION_READ, SITE_IN_BULK);                                        \
		if (fd > STDERR_FILENO)                                                                                \
			thread_release(&descriptors);                                                                  \
		return NEXT(name) arguments;                                                                           \
	}

#define DEFINE_WAIT(name, parameters, arguments)                                                                       \
	EXPORTED int name parameters                                                                                   \
	{                                                                                                              \
		note_looking_out();                                                                                    \
		return NEXT(name) arguments;                                                                           \
	}

// NOLINTEND(bugprone-macro-parentheses)

DEFINE_INPUT(ssize_t, read, (int fd, void *to, size_t room), (fd, to, room), to, room)
DEFINE_INPUT(ssize_t, readv, (int fd, const struct iovec *parts, int count), (fd, parts, count), NULL, 0)
DEFINE_INPUT(ssize_t, recv, (int fd, void *to, size_t room, int flags), (fd, to, room, flags), to, room)
DEFINE_INPUT(ssize_t, recvfrom, (int fd, void *to, size_t room, int flags, __SOCKADDR_ARG peer, socklen_t *size),
             (fd, to, room, flags, peer, size), to, room)
DEFINE_INPUT(ssize_t, recvmsg, (int fd, struct msghdr *message, int flags), (fd, message, flags), NULL, 0)
DEFINE_INPUT(int, eventfd_read, (int fd, eventfd_t *count), (fd, count), NULL, 0)

DEFINE_OUTPUT(ssize_t, write, (int fd, const void *from, size_t bytes), (fd, from, bytes), from, bytes)
DEFINE_OUTPUT(ssize_t, writev, (int fd, const struct iovec *parts, int count), (fd, parts, count), NULL, 0)
DEFINE_OUTPUT(ssize_t, send, (int fd, const void *from, size_t bytes, int flags), (fd, from, bytes, flags), from, bytes)
DEFINE_OUTPUT(ssize_t, sendto,
              (int fd, const void *from, size_t bytes, int flags, __CONST_SOCKADDR_ARG peer, socklen_t size),
              (fd, from, bytes, flags, peer, size), from, bytes)
DEFINE_OUTPUT(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags), NULL, 0)
DEFINE_OUTPUT(int, eventfd_write, (int fd, eventfd_t count), (fd, count), NULL, 0)

DEFINE_WAIT(poll, (struct pollfd * fds, nfds_t count, int ms), (fds, count, ms))
DEFINE_WAIT(ppoll, (struct pollfd * fds, nfds_t count, const struct timespec *time, const sigset_t *mask),
            (fds, count, time, mask))
DEFINE_WAIT(select, (int count, fd_set *in, fd_set *out, fd_set *other, struct timeval *time),
            (count, in, out, other, time))
DEFINE_WAIT(pselect,
            (int count, fd_set *in, fd_set *out, fd_set *other, const struct timespec *time, const sigset_t *mask),
            (count, in, out, other, time, mask))
DEFINE_WAIT(epoll_wait, (int fd, struct epoll_event *events, int room, int ms), (fd, events, room, ms))
DEFINE_WAIT(epoll_pwait, (int fd, struct epoll_event *events, int room, int ms, const sigset_t *mask),
            (fd, events, room, ms, mask))

/* What _FORTIFY_SOURCE calls instead. */
DEFINE_INPUT(ssize_t, __read_chk, (int fd, void *to, size_t room, size_t limit), (fd, to, room, limit), to, room)
DEFINE_INPUT(ssize_t, __recv_chk, (int fd, void *to, size_t room, size_t limit, int flags),
             (fd, to, room, limit, flags), to, room)
DEFINE_INPUT(ssize_t, __recvfrom_chk,
             (int fd, void *to, size_t room, size_t limit, int flags, __SOCKADDR_ARG peer, socklen_t *size),
             (fd, to, room, limit, flags, peer, size), to, room)
DEFINE_WAIT(__poll_chk, (struct pollfd * fds, nfds_t count, int ms, size_t limit), (fds, count, ms, limit))
DEFINE_WAIT(__ppoll_chk,
            (struct pollfd * fds, nfds_t count, const struct timespec *time, const sigset_t *mask, size_t limit),
            (fds, count, time, mask, limit))
