/* Calls: a request that waits for its reply.
 *
 * A call is one slot of a ring with many members on both sides. The caller commits its request as a sender, and a
 * server reserves it as a receiver and writes the reply over it. The two then race to change the slot's `stage`: the
 * server to say that it has replied, the caller to say that its time is up. Whoever loses is the last to need the slot,
 * and commits it for the receivers. */
#ifndef TANDEM_CHANNEL_CALL_H
#define TANDEM_CHANNEL_CALL_H

#include "transfer.h"

enum {
	TANDEM_ASKED_,
	TANDEM_REPLIED_,
	TANDEM_GIVEN_UP_,
};

TANDEM_INLINE_ TANDEM_SHARED_ tandem_call_header_ *tandem_call_at_(const tandem_port *port, tandem_uint position)
{
	return (TANDEM_SHARED_ tandem_call_header_ *)tandem_slot_address_(port, position);
}

TANDEM_INLINE_ tandem_uint tandem_call_room_(const tandem_port *port)
{
	return port->slot_size_ - (tandem_uint)sizeof(tandem_call_header_);
}

/* Whether `stage` was the first. Each party releases what it did with the slot, and the loser acquires that. */
TANDEM_INLINE_ bool tandem_decide_call_(TANDEM_SHARED_ tandem_call_header_ *call, tandem_uint stage)
{
	tandem_uint asked = TANDEM_ASKED_;
	return tandem_swap_if_(&call->stage, &asked, stage, TANDEM_ACQ_REL_, TANDEM_ACQUIRE_);
}

TANDEM_INLINE_ void tandem_free_call_(tandem_port port, tandem_uint position)
{
	if (port.gate_.side == TANDEM_SENDERS) { /* it takes the slot over from the server */
		port.own_marks_ = port.other_marks_;
		tandem_count_hold_(port.gate_, 1);
	}
	port.gate_.side = TANDEM_RECEIVERS;
	tandem_publish_(&port, tandem_span_of_(&port, position, 1));
}

TANDEM_INLINE_ bool tandem_attempt_request_(tandem_port *port, const void *request, size_t size)
{
	tandem_span span = tandem_attempt_(port, 1, false);
	if (!span.count)
		return false;
	TANDEM_SHARED_ tandem_call_header_ *call = tandem_call_at_(port, span.position_);
	tandem_store_(&call->stage, (tandem_uint)TANDEM_ASKED_, TANDEM_RELAXED_); /* the commit releases it */
	call->size = (tandem_uint)size;
	if (size)
		tandem_copy_(TANDEM_SENDERS, call + 1, (unsigned char *)request, size);
	return tandem_commit(port, span);
}

TANDEM_INLINE_ void tandem_take_reply_(tandem_port *port, void *reply, size_t room)
{
	TANDEM_SHARED_ tandem_call_header_ *call = tandem_call_at_(port, port->position_);
	tandem_uint size = tandem_min_(*(volatile TANDEM_SHARED_ tandem_uint *)&call->size, tandem_call_room_(port));
	port->size = size;
	port->status = size <= room ? TANDEM_OK : TANDEM_TOO_LONG;
	if (size && size == room) /* as a rule a constant, so that the copy is a few loads and stores */
		tandem_copy_(TANDEM_RECEIVERS, call + 1, (unsigned char *)reply, room);
	else if (size && size < room)
		tandem_copy_(TANDEM_RECEIVERS, call + 1, (unsigned char *)reply, size);
	tandem_free_call_(*port, port->position_);
}

/* Sends `request` and waits for the reply, whose size it leaves in port->size. False if there is none, and port->status
 * then says why. After a timeout the server may still act on the request, but its reply goes nowhere. Any number of
 * work-items of one group may be in this call at once. */
TANDEM_INLINE_ bool tandem_call(tandem_port *port, const void *request, size_t size, void *reply, size_t room,
                                tandem_ulong timeout)
{
	if (!tandem_fits_(port, TANDEM_KIND_CALLS_, port->gate_.side == TANDEM_SENDERS))
		return false;
	if (size > tandem_call_room_(port)) {
		port->status = TANDEM_TOO_LONG;
		return false;
	}
	/* One loop for both halves, since a lane that has its reply must free the slot that another lane waits for. */
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	bool has_asked = false, again;
	do {
		if (!has_asked && tandem_attempt_request_(port, request, size)) {
			has_asked = true;
			tandem_wait_progressed_(&wait, port->gate_);
		}
		TANDEM_SHARED_ tandem_call_header_ *call = tandem_call_at_(port, port->position_);
		if (has_asked)
			port->status = tandem_receivers_ending_(port->gate_);
		/* Acquire, paired with the server's decision. */
		bool has_reply = has_asked && tandem_load_(&call->stage, TANDEM_ACQUIRE_) == TANDEM_REPLIED_;
		again = !has_reply && port->status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, port->gate_);
		if (has_reply || (has_asked && !again && !tandem_decide_call_(call, TANDEM_GIVEN_UP_)))
			tandem_take_reply_(port, reply, room);
	} while (tandem_loop_again_(again));
	tandem_wait_end_(&wait, port->gate_, port->status);
	return port->status == TANDEM_OK;
}

#endif
