/* Senders and receivers that keep a record of every message, for host threads and work-items alike. */
#pragma once

#include "kernels/stress/shared.h"

#define SMALLEST_MESSAGE 3
#define LARGEST_MESSAGE 40
#define LARGEST_BATCH 8
#define MESSAGE_ID_BYTES 2

struct traffic {
	tandem_uint message_bytes, batch, messages_per_sender, message_count;
	tandem_ulong kernel_timeout;
};

/* A message's id is its sender's number * messages_per_sender + its own number. */
struct delivery {
	atomic_uint count;
	tandem_uint receiver, rank; /* the receiver got `rank` messages before it */
	tandem_uint damaged;
};

static inline unsigned char message_byte(tandem_uint id, tandem_uint at)
{
	return at < MESSAGE_ID_BYTES ? id >> 8 * at : scramble(id * LARGEST_MESSAGE + at);
}

/* One whose id is damaged beyond recognition shows as a loss. */
static inline void record(struct traffic traffic, GLOBAL struct delivery *deliveries, const unsigned char *message,
                          tandem_uint receiver, tandem_uint rank)
{
	tandem_uint id = message[0] | message[1] << 8;
	if (id >= traffic.message_count || FETCH(add, &deliveries[id].count, 1u, relaxed))
		return;
	deliveries[id].receiver = receiver;
	deliveries[id].rank = rank;
	for (tandem_uint at = 0; at < traffic.message_bytes; at++)
		deliveries[id].damaged |= message[at] != message_byte(id, at);
}

static inline tandem_status send_messages(struct traffic traffic, GLOBAL tandem_channel *channel, tandem_uint sender,
                                          tandem_ulong timeout)
{
	tandem_port out = tandem_sender(channel);
	tandem_uint id = sender * traffic.messages_per_sender, end = id + traffic.messages_per_sender;
	while (id < end && out.status == TANDEM_OK) {
		unsigned char batch[LARGEST_BATCH * LARGEST_MESSAGE];
		tandem_uint count = end - id < traffic.batch ? end - id : traffic.batch;
		for (tandem_uint i = 0; i < count; i++) {
			for (tandem_uint at = 0; at < traffic.message_bytes; at++)
				batch[i * traffic.message_bytes + at] = message_byte(id + i, at);
		}
		id += tandem_send(&out, batch, traffic.message_bytes, count, timeout);
	}
	tandem_channel_sender_done(channel);
	return out.status;
}

static inline tandem_status receive_messages(struct traffic traffic, GLOBAL tandem_channel *channel,
                                             GLOBAL struct delivery *deliveries, tandem_uint receiver,
                                             tandem_ulong timeout)
{
	tandem_port in = tandem_receiver(channel);
	for (tandem_uint rank = 0; in.status == TANDEM_OK;) {
		unsigned char batch[LARGEST_BATCH * LARGEST_MESSAGE];
		tandem_uint count = tandem_receive(&in, batch, traffic.message_bytes, traffic.batch, timeout);
		for (tandem_uint i = 0; i < count; i++)
			record(traffic, deliveries, &batch[i * traffic.message_bytes], receiver, rank++);
	}
	return in.status;
}
