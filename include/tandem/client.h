/* Channels in a process that has no GPU runtime. It has all the host's calls of tandem/channel.h but those that need
 * OpenCL, and links nothing.
 *
 * Importing maps the channel's body, and makes a head of this process's own. A socket leads to the owner. Either end
 * sends a byte on it to make the other's descriptor readable, and learns from its closing that the other has died. */
#ifndef TANDEM_CLIENT_H
#define TANDEM_CLIENT_H

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "channel/host.h"
#include "channel/record.h"
#include "channel/server.h"
#include "channel/statistics.h"
#include "channel/turn.h"

typedef struct {
	tandem_keeper_ keeper;
	tandem_channel *channel;
	size_t body_size;
	int socket;
	uint32_t side;
	tandem_atomic_ has_descriptor, has_left; /* relaxed: neither publishes anything */
} tandem_client_;

TANDEM_FUNCTION_ void tandem_client_ring_(tandem_keeper_ *keeper, uint32_t side)
{
	/* If the socket is full the owner has enough to wake it, and if it is closed there is nobody to wake. */
	unsigned char byte = (unsigned char)side;
	send(((tandem_client_ *)keeper)->socket, &byte, 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

TANDEM_FUNCTION_ bool tandem_client_lost_owner_(const tandem_client_ *client)
{
	struct pollfd link = { client->socket, 0, 0 };
	if (poll(&link, 1, 0) <= 0)
		return false;
	if (!(tandem_load_(&client->channel->control.state, TANDEM_RELAXED_) & TANDEM_HOLES_BIT_))
		tandem_fail_(client->channel, TANDEM_PEER_LOST_BIT_ | TANDEM_RECEIVER_GONE_BIT_);
	return true;
}

TANDEM_FUNCTION_ void tandem_client_check_owner_(tandem_keeper_ *keeper)
{
	tandem_client_lost_owner_((tandem_client_ *)keeper);
}

TANDEM_FUNCTION_ bool tandem_client_clear_(tandem_keeper_ *keeper, uint32_t side)
{
	tandem_client_ *client = (tandem_client_ *)keeper;
	bool has_descriptor = side == client->side && tandem_load_(&client->has_descriptor, TANDEM_RELAXED_);
	char bytes[256];
	while (has_descriptor && recv(client->socket, bytes, sizeof(bytes), MSG_DONTWAIT) == (ssize_t)sizeof(bytes))
		continue;
	return tandem_client_lost_owner_(client) || has_descriptor;
}

TANDEM_FUNCTION_ int tandem_client_descriptor_(tandem_keeper_ *keeper, uint32_t side)
{
	tandem_client_ *client = (tandem_client_ *)keeper;
	if (side != client->side)
		return tandem_refuse_(EINVAL);
	if (!tandem_fetch_(or, &client->has_descriptor, 1u, TANDEM_RELAXED_))
		tandem_client_ring_(keeper, side);
	return client->socket;
}

TANDEM_FUNCTION_ int tandem_client_export_(tandem_keeper_ *keeper, uint32_t side, const void *ticket, size_t bytes)
{
	(void)keeper, (void)side, (void)ticket, (void)bytes;
	return tandem_refuse_(ENOTSUP);
}

/* From now on this process's end is no failure, unless it still holds something. */
TANDEM_FUNCTION_ void tandem_client_take_leave_(tandem_keeper_ *keeper)
{
	tandem_client_ *client = (tandem_client_ *)keeper;
	tandem_store_(&client->has_left, 1u, TANDEM_RELAXED_);
	if (tandem_load_(&keeper->holds, TANDEM_RELAXED_))
		return;
	int most = INT32_MAX; /* unlike a wake-up, this byte must also go through a socket that is full */
	setsockopt(client->socket, SOL_SOCKET, SO_SNDBUF, &most, sizeof(most));
	tandem_client_ring_(keeper, TANDEM_GOODBYE_);
}

TANDEM_FUNCTION_ void tandem_client_destroy_(tandem_control_ *control)
{
	tandem_client_ *client = (tandem_client_ *)tandem_keeper_of_(control);
	if (tandem_load_(&client->keeper.holds, TANDEM_RELAXED_))
		tandem_fail_(client->channel, tandem_loss_of_peer_(client->side));
	else if (tandem_load_(&client->has_left, TANDEM_RELAXED_))
		tandem_client_take_leave_(&client->keeper);
	else
		tandem_leave_(client->channel, client->side);
	munmap(tandem_channel_gate_(client->channel, client->side).common, client->body_size);
	close(client->socket);
	free(client->channel);
	free(client);
}

/* 0, or why `descriptor` holds no ticket. It only peeks, so another kind of socket loses nothing. */
TANDEM_FUNCTION_ int tandem_peek_ticket_(int descriptor, tandem_ticket_ *ticket)
{
	memset(ticket, 0, sizeof(*ticket));
	ssize_t size = recv(descriptor, ticket, sizeof(*ticket), MSG_PEEK | MSG_DONTWAIT);
	if (size < 0)
		return errno == EBADF ? EBADF : EINVAL;
	if (!size)
		return EALREADY;
	if (ticket->magic != TANDEM_TICKET_MAGIC_)
		return EINVAL;
	if (ticket->version != TANDEM_CHANNEL_VERSION)
		return EPROTO;
	return ticket->side <= TANDEM_RECEIVERS && tandem_body_size_(&ticket->config) ? 0 : EINVAL;
}

/* Takes the body's file and the socket. */
TANDEM_FUNCTION_ int tandem_redeem_ticket_(int descriptor, int descriptors[2])
{
	tandem_ticket_ ticket;
	struct iovec data = { &ticket, sizeof(ticket) };
	size_t rights[CMSG_SPACE(2 * sizeof(int)) / sizeof(size_t)];
	struct msghdr message;
	memset(&message, 0, sizeof(message));
	message.msg_iov = &data;
	message.msg_iovlen = 1;
	message.msg_control = rights;
	message.msg_controllen = sizeof(rights);
	if (recvmsg(descriptor, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC) <= 0)
		return EALREADY;
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);
	if (header && header->cmsg_type == SCM_RIGHTS)
		memcpy(descriptors, CMSG_DATA(header), header->cmsg_len - CMSG_LEN(0));
	if (descriptors[1] >= 0)
		return 0;
	return message.msg_flags & MSG_CTRUNC ? EMFILE : EINVAL;
}

TANDEM_FUNCTION_ int tandem_join_(tandem_client_ *client, const tandem_ticket_ *ticket, int file)
{
	struct stat status;
	client->body_size = tandem_body_size_(&ticket->config);
	if (fstat(file, &status) || (size_t)status.st_size < client->body_size)
		return EINVAL;
	void *body = mmap(NULL, client->body_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (body == MAP_FAILED)
		return ENOMEM;
	tandem_control_ *control = &tandem_init_head_(client->channel, &ticket->config, body)->control;
	control->keeper = (uintptr_t)&client->keeper;
	control->destroy = (uintptr_t)tandem_client_destroy_;
	client->side = ticket->side;
	client->keeper.ring = tandem_client_ring_;
	client->keeper.clear = tandem_client_clear_;
	client->keeper.descriptor = tandem_client_descriptor_;
	client->keeper.export_side = tandem_client_export_;
	client->keeper.check_owner = tandem_client_check_owner_;
	client->keeper.take_leave = tandem_client_take_leave_;
	return 0;
}

/* Returns the channel that `descriptor` was exported from, for use on the side that it was exported for. The caller
 * keeps the descriptor, which is now spent. tandem_channel_destroy() leaves the channel in good order, and the last
 * member of a side to leave closes it. If the process ends without that, or leaves a side of many members while it
 * holds a span, a call or a part of a record, the others get TANDEM_PEER_LOST.
 *
 * Returns NULL with errno EINVAL if the descriptor is no channel's, EALREADY if it is spent, and EPROTO if the owner
 * has another version of this header. */
TANDEM_FUNCTION_ tandem_channel *tandem_channel_import(int descriptor)
{
	tandem_client_ *client = (tandem_client_ *)calloc(1, sizeof(*client));
	tandem_channel *channel = (tandem_channel *)aligned_alloc(TANDEM_CHANNEL_ALIGNMENT, sizeof(*channel));
	tandem_ticket_ ticket;
	int descriptors[2] = { -1, -1 };
	int error = client && channel ? tandem_peek_ticket_(descriptor, &ticket) : ENOMEM;
	if (!error)
		error = tandem_redeem_ticket_(descriptor, descriptors);
	if (!error) {
		client->channel = channel;
		client->socket = descriptors[1];
		error = tandem_join_(client, &ticket, descriptors[0]);
	}
	for (int i = 0; i < (error ? 2 : 1); i++)
		if (descriptors[i] >= 0)
			close(descriptors[i]);
	if (!error)
		return channel;
	free(channel);
	free(client);
	errno = error;
	return NULL;
}

#endif
