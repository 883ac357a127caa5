/* Ports: how one thread, work-item or work-group reaches one side of a channel. */
#ifndef TANDEM_CHANNEL_PORT_H
#define TANDEM_CHANNEL_PORT_H

#include "checker.h"
#include "state.h"

/* One member's access to one side of a channel. It is private, and needs no closing. It copies what does not change,
 * since a GPU does not cache the shared memory. */
typedef struct {
	tandem_status status; /* why the latest call did less than it was asked to, or TANDEM_OK */
	tandem_ulong size;    /* in bytes, of the latest record or reply */

	tandem_gate_ gate_;
	tandem_uint kind_, slot_size_, slot_count_;
	bool is_alone_;
	/* A side's only member can reserve all between these. For one of many, they enclose what it last took. */
	tandem_uint position_, end_;
	tandem_uint patience_; /* see tandem_give_way_(); 0 unless the member is a work-group */
	TANDEM_SHARED_ tandem_atomic_ *own_marks_, *other_marks_;
	TANDEM_SHARED_ unsigned char *slots_;

	/* Of records. */
	bool is_streaming_;
	tandem_uint held_slots_; /* of a piece that one of many receivers has not committed */
	tandem_ulong offset_;    /* how much of a record of several pieces is committed */
	tandem_ulong buffer_;    /* the address to which that was copied */
} tandem_port;

TANDEM_INLINE_ TANDEM_SHARED_ tandem_index_ *tandem_index_of_(tandem_gate_ gate, tandem_uint side)
{
	return &((TANDEM_SHARED_ tandem_body_ *)gate.common)->sides[side];
}

TANDEM_INLINE_ TANDEM_SHARED_ tandem_index_ *tandem_own_index_(const tandem_port *port)
{
	return tandem_index_of_(port->gate_, port->gate_.side);
}

/* For a channel of our version. */
TANDEM_INLINE_ tandem_gate_ tandem_channel_gate_(TANDEM_SHARED_ tandem_channel *channel, tandem_uint side)
{
	tandem_gate_ gate = { &channel->control,
		              (TANDEM_SHARED_ tandem_common_ *)tandem_offset_(channel, channel->body_offset), side,
		              channel->control.is_shared != 0 };
	return gate;
}

TANDEM_INLINE_ TANDEM_SHARED_ tandem_atomic_ *tandem_marks_(TANDEM_SHARED_ tandem_channel *channel, tandem_gate_ gate,
                                                            tandem_uint side)
{
	tandem_ulong offset = channel->marks_offset[side];
	return (TANDEM_SHARED_ tandem_atomic_ *)(offset ? tandem_offset_(gate.common, offset)
	                                                : (TANDEM_SHARED_ void *)0);
}

/* No call fits the port of a channel of another version, so none touches that. */
#define TANDEM_KIND_UNKNOWN_ (~0u)

TANDEM_INLINE_ tandem_port tandem_open_(TANDEM_SHARED_ tandem_channel *channel, tandem_uint side)
{
	tandem_port port;
	__builtin_memset(&port, 0, sizeof(port));
	if (!tandem_has_our_version_(&channel->control)) {
		port.status = TANDEM_WRONG_VERSION;
		port.kind_ = TANDEM_KIND_UNKNOWN_;
		port.is_alone_ = true;
		return port;
	}
	port.gate_ = tandem_channel_gate_(channel, side);
	port.kind_ = channel->kind;
	port.slot_size_ = channel->slot_size;
	port.slot_count_ = channel->slot_count;
	port.is_alone_ = channel->members[side] == 1;
	tandem_note_(TANDEM_NOTE_OPEN_, &tandem_own_index_(&port)->position.low, channel->members[side]);
	/* Acquire, paired with the last commit of the port that this one follows. */
	port.position_ = port.end_ = tandem_load_(&tandem_own_index_(&port)->position.low, TANDEM_ACQUIRE_);
	port.own_marks_ = tandem_marks_(channel, port.gate_, side);
	port.other_marks_ = tandem_marks_(channel, port.gate_, !side);
	port.slots_ = (TANDEM_SHARED_ unsigned char *)tandem_offset_(port.gate_.common, channel->slots_offset);
	return port;
}

/* Returns a port for sending or calling. A side with one member has one port in use at a time, and a new port goes on
 * where the last one stopped. */
TANDEM_INLINE_ tandem_port tandem_sender(TANDEM_SHARED_ tandem_channel *channel)
{
	return tandem_open_(channel, TANDEM_SENDERS);
}

/* Returns a port for receiving, or for serving calls. */
TANDEM_INLINE_ tandem_port tandem_receiver(TANDEM_SHARED_ tandem_channel *channel)
{
	return tandem_open_(channel, TANDEM_RECEIVERS);
}

/* Whether a call for that kind of channel may go on, if it also `fits` in other ways. If not, the status says so. */
TANDEM_INLINE_ bool tandem_fits_(tandem_port *port, tandem_uint kind, bool fits)
{
	if (TANDEM_USUALLY_(port->kind_ == kind && fits))
		return true;
	port->status = port->kind_ == TANDEM_KIND_UNKNOWN_ ? TANDEM_WRONG_VERSION : TANDEM_MISMATCH;
	return false;
}

TANDEM_INLINE_ tandem_uint tandem_slot_(const tandem_port *port, tandem_uint position)
{
	return position & (port->slot_count_ - 1);
}

TANDEM_INLINE_ TANDEM_SHARED_ void *tandem_slot_address_(const tandem_port *port, tandem_uint position)
{
	return port->slots_ + (tandem_ulong)tandem_slot_(port, position) * port->slot_size_;
}

/* For a claim or a commit. The slot of a call stays the caller's until its reply. */
TANDEM_INLINE_ void tandem_note_slots_(const tandem_port *port, tandem_uint note, tandem_uint position,
                                       tandem_uint count)
{
	tandem_uint to_end = tandem_min_(count, port->slot_count_ - tandem_slot_(port, position));
	if (port->kind_ == TANDEM_KIND_CALLS_)
		return;
	tandem_note_(TANDEM_NOTE_USE_, &tandem_own_index_(port)->position.low, position);
	tandem_note_(note, tandem_slot_address_(port, position), (tandem_ulong)to_end * port->slot_size_);
	if (to_end < count)
		tandem_note_(note, port->slots_, (tandem_ulong)(count - to_end) * port->slot_size_);
}

/* A stamp is a position, doubled, with one bit to spare. */
TANDEM_INLINE_ tandem_uint tandem_stamp_(tandem_uint position, bool bit)
{
	return position << 1 | (tandem_uint)bit;
}

/* How far the stamp is beyond `position`; 0 if it is behind. */
TANDEM_INLINE_ tandem_uint tandem_reach_(tandem_uint position, tandem_uint stamp)
{
	tandem_uint doubled = (stamp & ~1u) - (position << 1);
	return (tandem_int)doubled > 0 ? doubled >> 1 : 0;
}

/* For a step of a counter's lower word. Relaxed: it is only for tandem_channel_read_statistics(). */
TANDEM_INLINE_ void tandem_count_era_(TANDEM_SHARED_ tandem_counter_ *counter, tandem_uint from, tandem_uint to)
{
	if (TANDEM_RARELY_((from ^ to) >> TANDEM_ERA_BITS_))
		tandem_fetch_(add, &counter->eras, 1u, TANDEM_RELAXED_);
}

#endif
