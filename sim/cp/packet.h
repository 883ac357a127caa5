/* AQL packets, from the moment they are read until their completion is signalled. */
#pragma once

#include "sim/cp/queue.h"

struct packet {
	struct list link;
	struct queue *queue;
	uint64_t index, address;
	union {
		uint16_t header;
		uint32_t dwords[PACKET_BYTES / sizeof(uint32_t)];
		hsa_kernel_dispatch_packet_t kernel;
		hsa_barrier_and_packet_t barrier;
	};
	bool has_started, holds_slot;
	uint64_t start_ticks;
	struct dispatch *dispatch;
};

/* Does what can be done for the queue without running a wave. True if anything came of it. */
bool packets_process(struct queue *queue, uint64_t now_ns);
void packets_discard(struct queue *queue);
/* Whether a packet lies ready that no doorbell has announced. */
bool packets_await_doorbell(struct queue *queue);

void packet_acquire(const struct packet *packet);
/* Releases, signals and frees. */
void packet_complete(struct packet *packet);
/* Brings the read index up to date at once. */
void packets_publish_read_index(struct queue *queue);

static inline struct site packet_site(const struct packet *packet)
{
	return (struct site){
		.has_queue = true, .queue = packet->queue->id, .has_packet = true, .packet = packet->index
	};
}

/* Reports the packet and stops its queue. Always false. */
bool packet_reject(const struct packet *packet, enum rule rule, enum queue_error error, const char *format, ...)
        PRINTF_LIKE(4, 5);
