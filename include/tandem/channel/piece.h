/* Records of any length, in place.
 *
 * The ring's slots have 16 bytes, and a piece is a span of them: a header, and then its bytes. If those would run past
 * the end of the ring they start at its beginning instead, so they are always adjacent. A record of up to half the
 * capacity is one piece. A longer one goes in pieces of a quarter, and its sender and its receiver each have their side
 * to themselves meanwhile, by `is_streaming`. The other members read that word after the position and before they
 * claim, so none can come between two pieces.
 *
 * A sender may give a long record up. The next piece is then a first one, and the receiver starts afresh.
 *
 * One of many receivers must not read a header before it owns it. It learns a piece's length from the sender's mark. */
#ifndef TANDEM_CHANNEL_PIECE_H
#define TANDEM_CHANNEL_PIECE_H

#include "ring.h"

#define TANDEM_RECORD_SLOT_SIZE_ 16u

/* A record, or a part of a long one, where it lies in the ring. */
typedef struct {
	TANDEM_SHARED_ void *bytes; /* aligned to 16; null if the call got none */
	tandem_uint size;
	tandem_ulong offset, total; /* where the piece belongs in its record, and that record's size */
	tandem_uint position_, slots_;
} tandem_piece;

/* Returns whether the piece completes its record. */
TANDEM_INLINE_ bool tandem_piece_is_last(tandem_piece piece)
{
	return piece.offset + piece.size == piece.total;
}

TANDEM_INLINE_ tandem_piece tandem_no_piece_(void)
{
	tandem_piece piece = { (TANDEM_SHARED_ void *)0, 0, 0, 0, 0, 0 };
	return piece;
}

/* A piece of as many bytes as its slots have room for. */
TANDEM_INLINE_ tandem_piece tandem_piece_at_(const tandem_port *port, tandem_uint position, tandem_uint slots)
{
	tandem_uint to_end = port->slot_count_ - tandem_slot_(port, position), skipped = slots > to_end ? to_end : 1;
	tandem_piece piece = { tandem_slot_address_(port, position + skipped),
		               (slots - skipped) * TANDEM_RECORD_SLOT_SIZE_,
		               0,
		               0,
		               position,
		               slots };
	return piece;
}

TANDEM_INLINE_ tandem_uint tandem_slots_for_(const tandem_port *port, tandem_uint position, tandem_uint size)
{
	tandem_uint slots = (size + TANDEM_RECORD_SLOT_SIZE_ - 1) / TANDEM_RECORD_SLOT_SIZE_;
	tandem_uint to_end = port->slot_count_ - tandem_slot_(port, position);
	return slots < to_end ? 1 + slots : to_end + slots;
}

/* Volatile, since another process could change a field between its check and its use. */
TANDEM_INLINE_ volatile TANDEM_SHARED_ tandem_piece_header_ *tandem_header_at_(const tandem_port *port,
                                                                               tandem_uint position)
{
	return (TANDEM_SHARED_ tandem_piece_header_ *)tandem_slot_address_(port, position);
}

/* Whether the port may claim, having taken its side to itself if it `must`. */
TANDEM_INLINE_ bool tandem_has_the_way_(tandem_port *port, bool must)
{
	if (port->is_alone_ || port->is_streaming_)
		return true;
	/* Relaxed: the claim that follows the taking releases it, and the caller has acquired the position. */
	TANDEM_SHARED_ tandem_atomic_ *is_streaming = &tandem_own_index_(port)->is_streaming;
	tandem_uint is_taken = tandem_load_(is_streaming, TANDEM_RELAXED_);
	if (is_taken || !must)
		return !is_taken;
	port->is_streaming_ = tandem_swap_if_(is_streaming, &is_taken, 1u, TANDEM_ACQ_REL_, TANDEM_RELAXED_);
	tandem_count_hold_(port->gate_, port->is_streaming_);
	return port->is_streaming_;
}

TANDEM_INLINE_ void tandem_end_streaming_(tandem_port *port)
{
	port->offset_ = 0;
	if (TANDEM_USUALLY_(!port->is_streaming_))
		return;
	port->is_streaming_ = false;
	tandem_count_hold_(port->gate_, -1);
	/* Release, paired with the next taking. */
	tandem_store_(&tandem_own_index_(port)->is_streaming, 0u, TANDEM_RELEASE_);
	tandem_notify_(port->gate_);
}

/* A long record that has begun keeps its side through a timeout. */
TANDEM_INLINE_ tandem_piece tandem_get_no_piece_(tandem_port *port, tandem_status status)
{
	port->status = status;
	if (status != TANDEM_TIMED_OUT || !port->offset_)
		tandem_end_streaming_(port);
	return tandem_no_piece_();
}

TANDEM_INLINE_ tandem_piece tandem_attempt_room_(tandem_port *port, tandem_ulong total)
{
	tandem_uint capacity = port->slot_count_ * TANDEM_RECORD_SLOT_SIZE_;
	bool is_long = total > capacity / 2;
	tandem_ulong left = total - port->offset_;
	tandem_uint size = is_long && left > capacity / 4 ? capacity / 4 : (tandem_uint)left;
	for (tandem_uint position = tandem_next_position_(port);;) {
		tandem_uint slots = tandem_slots_for_(port, position, size);
		tandem_view_ view = tandem_view_from_(port, position, slots);
		position = view.position;
		if (view.status == TANDEM_OK)
			continue;
		if (view.ready < slots || !tandem_has_the_way_(port, is_long))
			return tandem_get_no_piece_(port, view.status);
		if (!tandem_claim_(port, &position, slots, false))
			continue;
		tandem_piece piece = tandem_piece_at_(port, position, slots);
		piece.size = size;
		piece.offset = port->offset_;
		piece.total = port->size = total;
		return piece;
	}
}

/* Reads the header of a piece that the port owns, of at most `slots`. */
TANDEM_INLINE_ tandem_piece tandem_read_piece_(tandem_port *port, tandem_uint position, tandem_uint slots)
{
	volatile TANDEM_SHARED_ tandem_piece_header_ *header = tandem_header_at_(port, position);
	tandem_uint size = header->size, word = header->slots, own_slots = word & ~TANDEM_FIRST_PIECE_;
	tandem_ulong total = header->total;
	bool is_first = word & TANDEM_FIRST_PIECE_;
	tandem_piece piece = tandem_piece_at_(port, position, own_slots);
	piece.offset = is_first ? 0 : port->offset_;
	bool fits_ring = port->is_alone_ ? own_slots && own_slots <= slots : own_slots == slots;
	bool fits_record = is_first || !port->offset_ || total == port->size;
	if (TANDEM_RARELY_(!fits_ring || !fits_record || size > piece.size || size > total - piece.offset)) {
		tandem_end_(port->gate_, TANDEM_CORRUPT_BIT_);
		port->held_slots_ = 0;
		return tandem_get_no_piece_(port, TANDEM_CORRUPT);
	}
	piece.size = size;
	piece.total = port->size = total;
	port->status = TANDEM_OK;
	if (TANDEM_RARELY_(!is_first && !port->offset_)) /* its start went to a port that is no more */
		piece.bytes = (TANDEM_SHARED_ void *)0;
	return piece;
}

TANDEM_INLINE_ tandem_span tandem_span_of_piece_(tandem_piece piece)
{
	tandem_span span = { piece.bytes, piece.slots_, piece.position_ };
	return span;
}

TANDEM_INLINE_ tandem_piece tandem_attempt_piece_(tandem_port *port)
{
	if (TANDEM_RARELY_(port->held_slots_))
		return tandem_read_piece_(port, port->end_ - port->held_slots_, port->held_slots_);
	for (tandem_uint position = tandem_next_position_(port);;) {
		tandem_view_ view = tandem_view_from_(port, position, 1);
		position = view.position;
		if (view.status == TANDEM_OK)
			continue;
		if (!view.ready)
			return tandem_get_no_piece_(port, view.status);
		/* Every piece but a record's last is that long. */
		if (!tandem_has_the_way_(port, view.ready > port->slot_count_ / 4))
			return tandem_get_no_piece_(port, tandem_receivers_ending_(port->gate_));
		if (!tandem_claim_(port, &position, view.ready, port->offset_ != 0))
			continue;
		tandem_piece piece = tandem_read_piece_(port, position, view.ready);
		if (TANDEM_USUALLY_(piece.bytes || !piece.slots_)) {
			port->held_slots_ = port->is_alone_ ? 0 : piece.slots_;
			return piece;
		}
		tandem_commit(port, tandem_span_of_piece_(piece));
		position = tandem_next_position_(port);
	}
}

/* For one thread or work-item of a wave only, unless the timeout is 0. A receiver's `size` means nothing. */
TANDEM_INLINE_ tandem_piece tandem_await_piece_(tandem_port *port, tandem_uint side, tandem_ulong size,
                                                tandem_ulong timeout)
{
	bool goes_on = side == TANDEM_RECEIVERS || !port->offset_ || size == port->size;
	if (!tandem_fits_(port, TANDEM_KIND_RECORDS_, port->gate_.side == side && goes_on))
		return tandem_no_piece_();
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	tandem_piece piece;
	do {
		piece = side == TANDEM_SENDERS ? tandem_attempt_room_(port, size) : tandem_attempt_piece_(port);
	} while (port->status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, port->gate_));
	tandem_wait_end_(&wait, port->gate_, port->status);
	return piece;
}

/* Reserves room for a record of `size` bytes, if there is room now. Up to half the capacity that is one piece. For a
 * longer record, commit the piece and ask again with the same size, until tandem_piece_is_last(). */
TANDEM_INLINE_ tandem_piece tandem_try_reserve_record(tandem_port *port, tandem_ulong size)
{
	return tandem_await_piece_(port, TANDEM_SENDERS, size, 0);
}

/* Returns the next piece to read, if there is one now. One with an offset of 0 starts a record, and if the record
 * before it was not complete, its sender has given that up. */
TANDEM_INLINE_ tandem_piece tandem_try_next_piece(tandem_port *port)
{
	return tandem_await_piece_(port, TANDEM_RECEIVERS, 0, 0);
}

#ifndef __OPENCL_C_VERSION__
/* Reserves room for a record, and waits for it. It is otherwise as tandem_try_reserve_record(). Kernels have
 * tandem_group_reserve_record(). */
TANDEM_INLINE_ tandem_piece tandem_reserve_record(tandem_port *port, tandem_ulong size, tandem_ulong timeout)
{
	return tandem_await_piece_(port, TANDEM_SENDERS, size, timeout);
}

/* Waits for the next piece of a record. It is otherwise as tandem_try_next_piece(). Kernels have
 * tandem_group_next_piece(). */
TANDEM_INLINE_ tandem_piece tandem_next_piece(tandem_port *port, tandem_ulong timeout)
{
	return tandem_await_piece_(port, TANDEM_RECEIVERS, 0, timeout);
}
#endif

/* Relaxed: it is only for tandem_channel_read_statistics(). */
TANDEM_INLINE_ void tandem_count_record_(const tandem_port *port)
{
	TANDEM_SHARED_ tandem_counter_ *records = &tandem_own_index_(port)->records;
	tandem_uint before;
	if (port->is_alone_) {
		before = tandem_load_(&records->low, TANDEM_RELAXED_);
		tandem_store_(&records->low, before + 1, TANDEM_RELAXED_);
	} else {
		before = tandem_fetch_(add, &records->low, 1u, TANDEM_RELAXED_);
	}
	tandem_count_era_(records, before, before + 1);
}

/* All of a commit but the marks after the first. */
TANDEM_INLINE_ bool tandem_publish_piece_(tandem_port *port, tandem_piece piece)
{
	if (!piece.bytes)
		return false;
	if (port->gate_.side == TANDEM_SENDERS) {
		if (piece.total <= (tandem_ulong)port->slot_count_ * TANDEM_RECORD_SLOT_SIZE_ / 2)
			piece.total = piece.size;
		volatile TANDEM_SHARED_ tandem_piece_header_ *header = tandem_header_at_(port, piece.position_);
		header->size = piece.size;
		header->slots = piece.offset ? piece.slots_ : piece.slots_ | TANDEM_FIRST_PIECE_;
		header->total = piece.total;
	}
	port->held_slots_ = 0;
	port->offset_ = piece.offset + piece.size;
	bool is_accepted = tandem_publish_(port, tandem_span_of_piece_(piece));
	if (is_accepted && tandem_piece_is_last(piece))
		tandem_count_record_(port);
	if (!is_accepted || tandem_piece_is_last(piece))
		tandem_end_streaming_(port);
	return is_accepted;
}

/* Hands the piece to the other side; it never waits. A sender may first lower the size of a record that is one piece.
 * False if the channel ended too soon to accept it, and port->status then says how. */
TANDEM_INLINE_ bool tandem_commit_piece(tandem_port *port, tandem_piece piece)
{
	tandem_mark_rest_(port, tandem_span_of_piece_(piece), 0, 1);
	return tandem_publish_piece_(port, piece);
}

/* Gives up a long record of which a sender has committed only some pieces. No receiver gets it whole. */
TANDEM_INLINE_ void tandem_abandon_record(tandem_port *port)
{
	if (port->gate_.side == TANDEM_SENDERS)
		tandem_end_streaming_(port);
}

#endif
