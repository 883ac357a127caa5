#include "clshim/channels/peers.h"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/thread.h"

#define BYTES_PER_READING 256

/* The listening thread alone frees it. */
struct peer {
	struct list link, link_among_all;
	struct kept *kept; /* held */
	tandem_side side;
	int socket;
	bool has_said_goodbye;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* keeps a fork from sockets that are not in the list */
static struct list all_peers = LIST_INITIALIZER(all_peers);
static int listener = -1; /* written once, before its thread starts */

static void before_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void after_fork(void)
{
	pthread_mutex_unlock(&lock);
}

/* A child with our end of a socket would hide our death from that peer, which may be the child itself. */
static void after_fork_in_child(void)
{
	list_for_each (peer, &all_peers, struct peer, link_among_all) {
		close(peer->socket);
		peer->socket = -1;
	}
	after_fork();
}

static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

void peers_ring(const struct kept *kept, tandem_side side)
{
	/* A peer whose socket is full has enough to wake it. */
	list_for_each (peer, &kept->peers, struct peer, link)
		if (peer->side == side)
			send(peer->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* The listening thread hears this too, and forgets them. */
void peers_dismiss(const struct kept *kept)
{
	list_for_each (peer, &kept->peers, struct peer, link)
		shutdown(peer->socket, SHUT_RDWR);
}

static void forget(struct peer *peer)
{
	epoll_ctl(listener, EPOLL_CTL_DEL, peer->socket, NULL);
	pthread_mutex_lock(&peer->kept->descriptor_lock);
	list_remove(&peer->link);
	pthread_mutex_unlock(&peer->kept->descriptor_lock);
	pthread_mutex_lock(&lock);
	list_remove(&peer->link_among_all);
	close(peer->socket);
	pthread_mutex_unlock(&lock);
	object_drop(peer->kept);
	free(peer);
}

/* One reading, so that a peer that floods its socket holds up no other. */
static void hear(struct peer *peer)
{
	unsigned char bytes[BYTES_PER_READING];
	ssize_t count = recv(peer->socket, bytes, sizeof(bytes), MSG_DONTWAIT);
	if (count > 0) {
		for (tandem_side side = TANDEM_SENDERS; side <= TANDEM_RECEIVERS; side++)
			if (memchr(bytes, (int)side, count))
				peer->kept->keeper.ring(&peer->kept->keeper, side);
		if (!peer->has_said_goodbye && memchr(bytes, TANDEM_GOODBYE_, count)) {
			peer->has_said_goodbye = true;
			kept_count_departure(peer->kept, peer->side);
		}
	} else if (!count || (errno != EAGAIN && errno != EINTR)) {
		if (!peer->has_said_goodbye)
			kept_fail(peer->kept, tandem_loss_of_peer_(peer->side));
		forget(peer);
	}
}

static void *listen_to_peers(void *unused)
{
	for (struct epoll_event event;;)
		if (epoll_wait(listener, &event, 1, -1) == 1)
			hear(event.data.ptr);
	return unused;
}

/* These return 0 or an errno. */
static int start_listener(void)
{
	if ((listener = epoll_create1(EPOLL_CLOEXEC)) < 0)
		return errno;
	pthread_t thread;
	int error = -thread_start(&thread, "tandem-cl-peers", 0, listen_to_peers, NULL);
	if (!error)
		return pthread_detach(thread);
	close(listener);
	listener = -1;
	return error;
}

static int listen_to(struct kept *kept, tandem_side side, int socket)
{
	int error = listener < 0 ? start_listener() : 0;
	struct peer *peer = error ? NULL : malloc(sizeof(*peer));
	if (!peer)
		return error ? error : ENOMEM;
	*peer = (struct peer){ .kept = object_hold(kept), .side = side, .socket = socket };
	pthread_mutex_lock(&kept->descriptor_lock);
	if (epoll_ctl(listener, EPOLL_CTL_ADD, socket, &(struct epoll_event){ EPOLLIN, { .ptr = peer } }))
		error = errno;
	else
		list_append(&kept->peers, &peer->link);
	pthread_mutex_unlock(&kept->descriptor_lock);
	if (error) {
		object_drop(kept);
		free(peer);
	} else {
		list_append(&all_peers, &peer->link_among_all);
	}
	return error;
}

static int post_ticket(int envelope, const void *ticket, size_t bytes, const int descriptors[2])
{
	size_t rights[CMSG_SPACE(2 * sizeof(int)) / sizeof(size_t)] = { 0 };
	struct msghdr message = { .msg_iov = &(struct iovec){ (void *)ticket, bytes },
		                  .msg_iovlen = 1,
		                  .msg_control = rights,
		                  .msg_controllen = sizeof(rights) };
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	*header = (struct cmsghdr){ .cmsg_len = CMSG_LEN(2 * sizeof(int)),
		                    .cmsg_level = SOL_SOCKET,
		                    .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA(header), descriptors, 2 * sizeof(int));
	return sendmsg(envelope, &message, MSG_DONTWAIT) < 0 ? errno : 0;
}

/* The peer's end travels inside the envelope. So only the importer ever has it, and its death shows even if the
 * application still holds the exported descriptor. */
static int invite(struct kept *kept, tandem_side side, const void *ticket, size_t bytes)
{
	int envelope[2], line[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, envelope))
		return -1;
	int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line) ? errno : 0;
	if (!error) {
		error = post_ticket(envelope[0], ticket, bytes, (int[]){ kept->file, line[1] });
		if (!error)
			error = listen_to(kept, side, line[0]);
		if (error)
			close(line[0]);
		close(line[1]);
	}
	close(envelope[0]);
	if (!error)
		return envelope[1];
	close(envelope[1]);
	return tandem_refuse_(error);
}

int peers_invite(struct kept *kept, tandem_side side, const void *ticket, size_t bytes)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, watch_forks);
	pthread_mutex_lock(&lock);
	int descriptor = invite(kept, side, ticket, bytes);
	pthread_mutex_unlock(&lock);
	return descriptor;
}
