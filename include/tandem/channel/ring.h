/* Ports, and reserving and committing slots: the protocol that tandem/channel.h describes. */
#ifndef TANDEM_CHANNEL_RING_H
#define TANDEM_CHANNEL_RING_H

#include "control.h"

/* One thread's or work-item's access to one side of a channel. It is private, and needs no closing. It copies what
 * does not change, since a GPU does not cache the shared memory. */
typedef struct {
	tandem_status status; /* why the latest call did less than it was asked to, or TANDEM_OK */

	tandem_uint side_;
	tandem_uint element_size_, capacity_;
	tandem_uint position_, ready_end_; /* of a side's only member: all between these can be reserved */
	TANDEM_SHARED_ tandem_channel *channel_;
	TANDEM_SHARED_ tandem_atomic_ *own_marks_, *other_marks_; /* null for a side with one member */
	TANDEM_SHARED_ unsigned char *slots_;
} tandem_port;

/* Adjacent slots: for a sender to fill, or for a receiver to read. */
typedef struct {
	TANDEM_SHARED_ void *elements;
	tandem_uint count;
	tandem_uint position_;
} tandem_span;

TANDEM_INLINE_ TANDEM_SHARED_ tandem_atomic_ *tandem_marks_(TANDEM_SHARED_ tandem_channel *channel, tandem_uint side)
{
	tandem_ulong offset = channel->marks_offset[side];
	TANDEM_SHARED_ void *marks = (TANDEM_SHARED_ unsigned char *)channel + offset;
	return offset ? (TANDEM_SHARED_ tandem_atomic_ *)marks : (TANDEM_SHARED_ tandem_atomic_ *)0;
}

TANDEM_INLINE_ tandem_port tandem_open_(TANDEM_SHARED_ tandem_channel *channel, tandem_uint side)
{
	tandem_check_version_(&channel->control);
	tandem_port port;
	port.status = TANDEM_OK;
	port.side_ = side;
	port.element_size_ = channel->element_size;
	port.capacity_ = channel->capacity;
	/* Acquire, paired with the last commit of the port that this one follows. */
	port.position_ = tandem_load_(&channel->sides[side].position, TANDEM_ACQUIRE_);
	port.ready_end_ = port.position_;
	port.channel_ = channel;
	port.own_marks_ = tandem_marks_(channel, side);
	port.other_marks_ = tandem_marks_(channel, !side);
	port.slots_ = (TANDEM_SHARED_ unsigned char *)channel + channel->slots_offset;
	return port;
}

/* A side with one member has one port in use at a time. A new port goes on where the last one stopped. */
TANDEM_INLINE_ tandem_port tandem_sender(TANDEM_SHARED_ tandem_channel *channel)
{
	return tandem_open_(channel, TANDEM_SENDERS_);
}

TANDEM_INLINE_ tandem_port tandem_receiver(TANDEM_SHARED_ tandem_channel *channel)
{
	return tandem_open_(channel, TANDEM_RECEIVERS_);
}

/* Nothing more can be sent. Receivers get what was committed before, and then TANDEM_CLOSED. */
TANDEM_FUNCTION_ void tandem_channel_close(TANDEM_SHARED_ tandem_channel *channel)
{
	tandem_end_(&channel->control, TANDEM_CLOSED_BIT_);
}

/* Says that one of the configured number of senders is done. The last to say so closes the channel. */
TANDEM_FUNCTION_ void tandem_channel_sender_done(TANDEM_SHARED_ tandem_channel *channel)
{
	/* Each releases its commits to the last, which acquires them and passes them on by closing. */
	if (tandem_fetch_(sub, &channel->senders_left, 1u, TANDEM_ACQ_REL_) == 1)
		tandem_channel_close(channel);
}

/* Every call on either side, now and later, ends with TANDEM_CANCELLED. */
TANDEM_FUNCTION_ void tandem_channel_cancel(TANDEM_SHARED_ tandem_channel *channel)
{
	tandem_end_(&channel->control, TANDEM_CANCELLED_BIT_);
}

TANDEM_INLINE_ tandem_uint tandem_slot_(const tandem_port *port, tandem_uint position)
{
	return position & (port->capacity_ - 1);
}

/* How many positions from `position` on the other side has made ready. It may stop looking at `wanted`. The acquire
 * loads pair with the stores of tandem_publish_(). */
TANDEM_INLINE_ tandem_uint tandem_count_ready_(const tandem_port *port, tandem_uint position, tandem_uint wanted)
{
	tandem_uint first = port->side_ == TANDEM_SENDERS_ ? position - port->capacity_ : position;
	if (!port->other_marks_) {
		tandem_uint end = tandem_load_(&port->channel_->sides[!port->side_].position, TANDEM_ACQUIRE_);
		return tandem_distance_(first, end);
	}
	tandem_uint ready = 0, more;
	do {
		tandem_uint next = first + ready;
		tandem_uint end = tandem_load_(&port->other_marks_[tandem_slot_(port, next)], TANDEM_ACQUIRE_);
		more = tandem_distance_(next, end);
		ready += more;
	} while (more && ready < wanted);
	return ready;
}

/* A span stops at the end of the ring. */
TANDEM_INLINE_ tandem_span tandem_span_at_(const tandem_port *port, tandem_uint position, tandem_uint count)
{
	tandem_uint slot = tandem_slot_(port, position);
	tandem_span span;
	span.elements = port->slots_ + (tandem_ulong)slot * port->element_size_;
	span.count = tandem_min_(count, port->capacity_ - slot);
	span.position_ = position;
	return span;
}

TANDEM_INLINE_ tandem_span tandem_claim_alone_(tandem_port *port, tandem_uint wanted)
{
	tandem_uint position = port->position_;
	if (port->ready_end_ - position < wanted)
		port->ready_end_ = position + tandem_count_ready_(port, position, wanted);
	return tandem_span_at_(port, position, tandem_min_(wanted, port->ready_end_ - position));
}

/* It goes round again only when another member has succeeded. */
TANDEM_INLINE_ tandem_span tandem_claim_among_many_(tandem_port *port, tandem_uint wanted)
{
	/* Claims are chained by release and acquire: only the one that took the first slot of the other side's span
	 * has acquired that span. */
	TANDEM_SHARED_ tandem_atomic_ *shared = &port->channel_->sides[port->side_].position;
	tandem_uint position = tandem_load_(shared, TANDEM_ACQUIRE_);
	for (;;) {
		tandem_uint ready = tandem_count_ready_(port, position, wanted);
		tandem_span span = tandem_span_at_(port, position, tandem_min_(wanted, ready));
		if (!span.count)
			return span;
		if (tandem_swap_if_(shared, &position, position + span.count, TANDEM_ACQ_REL_, TANDEM_ACQUIRE_))
			return span;
	}
}

/* Whether a receiver that found nothing at `position` of a closed channel has seen the last of it. Otherwise a sender
 * has yet to commit that position, or another receiver has taken it. */
TANDEM_INLINE_ bool tandem_drained_(const tandem_port *port, tandem_uint position)
{
	return position == tandem_load_(&port->channel_->sides[TANDEM_SENDERS_].position, TANDEM_RELAXED_);
}

/* Reserves from 1 to `wanted` slots, or none if none is ready; it never waits. A port holds one span at a time. */
TANDEM_INLINE_ tandem_span tandem_try_reserve(tandem_port *port, tandem_uint wanted)
{
	tandem_status ending = tandem_ending_(&port->channel_->control);
	bool stopped = ending == TANDEM_CANCELLED || (ending == TANDEM_CLOSED && port->side_ == TANDEM_SENDERS_);
	if (stopped || !wanted) {
		port->status = stopped ? ending : TANDEM_OK;
		return tandem_span_at_(port, 0, 0);
	}

	tandem_span span =
	        port->own_marks_ ? tandem_claim_among_many_(port, wanted) : tandem_claim_alone_(port, wanted);
	if (span.count)
		port->status = TANDEM_OK;
	else if (ending == TANDEM_CLOSED && tandem_drained_(port, span.position_))
		port->status = TANDEM_CLOSED;
	else
		port->status = TANDEM_TIMED_OUT;
	return span;
}

/* For one thread or work-item of a wave only, since a lane would keep its span while its neighbours wait. */
TANDEM_INLINE_ tandem_span tandem_await_span_(tandem_port *port, tandem_uint wanted, tandem_ulong timeout)
{
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	tandem_span span;
	do {
		span = tandem_try_reserve(port, wanted);
	} while (port->status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, &port->channel_->control, port->side_));
	return span;
}

/* Writes the marks after the span's first, or the share of them that falls to one of `helpers`. Nobody acts on them
 * before tandem_publish_(). */
TANDEM_INLINE_ void tandem_mark_rest_(const tandem_port *port, tandem_span span, tandem_uint helper,
                                      tandem_uint helpers)
{
	if (!port->own_marks_)
		return;
	TANDEM_SHARED_ tandem_atomic_ *marks = port->own_marks_ + tandem_slot_(port, span.position_);
	for (tandem_uint i = 1 + helper; i < span.count; i += helpers)
		tandem_store_(&marks[i], span.position_ + span.count, TANDEM_RELAXED_);
}

/* The release stores pair with the loads of tandem_count_ready_(). Without them a receiver could read a slot before it
 * is written, and a sender overwrite one before it is read. */
TANDEM_INLINE_ void tandem_publish_(tandem_port *port, tandem_span span)
{
	if (!span.count)
		return;
	tandem_uint end = span.position_ + span.count;
	if (port->own_marks_) {
		tandem_store_(&port->own_marks_[tandem_slot_(port, span.position_)], end, TANDEM_RELEASE_);
	} else {
		port->position_ = end;
		tandem_store_(&port->channel_->sides[port->side_].position, end, TANDEM_RELEASE_);
	}
	tandem_notify_(&port->channel_->control, !port->side_);
}

/* Hands the span to the other side; it never waits. A side's only member may first lower the count, to 0 too. */
TANDEM_INLINE_ void tandem_commit(tandem_port *port, tandem_span span)
{
	tandem_mark_rest_(port, span, 0, 1);
	tandem_publish_(port, span);
}

#ifndef __OPENCL_C_VERSION__
/* tandem_try_reserve(), waiting for the first slot. Kernels have tandem_group_reserve(). */
TANDEM_INLINE_ tandem_span tandem_reserve(tandem_port *port, tandem_uint wanted, tandem_ulong timeout)
{
	return tandem_await_span_(port, wanted, timeout);
}
#endif

#endif
