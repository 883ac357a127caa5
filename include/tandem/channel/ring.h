/* Reserving and committing slots.
 *
 * Slots have consecutive 32-bit positions, which wrap; position p lives in slot p % capacity. The senders form one side
 * and the receivers the other, and both sides work alike: reserve some positions, use their slots, commit them. A
 * receiver may reserve p once a sender has committed p. A sender may reserve p once a receiver has committed
 * p - capacity. Each commit is a release store, and the other side's reserve reads it with an acquire load.
 *
 *   - A side with one member reserves in private, and commits by storing the side's `position`.
 *   - A side with many reserves by a compare-and-swap on `position`, and commits by stamping the end of its span in
 *     the marks of the span's slots, the first slot last and with the spare bit. A mark from an earlier lap is never
 *     beyond the position that is being asked about.
 *
 * So a commit never waits for another commit, and a reserve never takes a slot that is not ready. No work-item waits
 * while it, or a lane of its wave, holds a reservation: the waiting calls commit before they loop.
 *
 * Whatever another process writes into the body, every address stays within it. */
#ifndef TANDEM_CHANNEL_RING_H
#define TANDEM_CHANNEL_RING_H

#include "ending.h"
#include "turn.h"
#include "wave.h"

/* Adjacent slots: for a sender to fill, or for a receiver to read. */
typedef struct {
	TANDEM_SHARED_ void *elements;
	tandem_uint count;
	tandem_uint position_;
} tandem_span;

/* What a member can take. With nothing ready, the status says why; TANDEM_OK means that it must look again. */
typedef struct {
	tandem_uint position, ready;
	tandem_status status;
} tandem_view_;

TANDEM_INLINE_ tandem_view_ tandem_view_of_(tandem_uint position, tandem_uint ready, tandem_status status)
{
	tandem_view_ view = { position, ready, status };
	return view;
}

/* Claims are chained by release and acquire: only the one that took the first slot of the other side's span has
 * acquired that span. */
TANDEM_INLINE_ tandem_uint tandem_next_position_(const tandem_port *port)
{
	return port->is_alone_ ? port->position_
	                       : tandem_load_(&tandem_own_index_(port)->position.low, TANDEM_ACQUIRE_);
}

/* The acquire loads pair with the stores of tandem_publish_(). */
TANDEM_INLINE_ tandem_uint tandem_other_mark_(const tandem_port *port, tandem_uint position)
{
	return tandem_load_(&port->other_marks_[tandem_slot_(port, position)], TANDEM_ACQUIRE_);
}

/* How many positions from `position` on the other side has made ready. It may stop looking at `wanted`. */
TANDEM_INLINE_ tandem_uint tandem_count_ready_(const tandem_port *port, tandem_uint position, tandem_uint wanted)
{
	tandem_uint side = port->gate_.side, first = side == TANDEM_SENDERS ? position - port->slot_count_ : position;
	if (!port->other_marks_)
		return tandem_load_(&tandem_index_of_(port->gate_, !side)->position.low, TANDEM_ACQUIRE_) - first;
	tandem_uint ready = 0, more;
	do {
		more = tandem_reach_(first + ready, tandem_other_mark_(port, first + ready));
		ready += more;
	} while (more && ready < wanted && ready < port->slot_count_);
	return ready;
}

/* One of many members found `position` too far from the other side. It may only have been slow. */
TANDEM_INLINE_ tandem_view_ tandem_judge_distance_(const tandem_port *port, tandem_uint position)
{
	tandem_uint now = tandem_next_position_(port);
	if (now != position)
		return tandem_view_of_(now, 0, TANDEM_OK);
	tandem_end_(port->gate_, TANDEM_CORRUPT_BIT_);
	return tandem_view_of_(position, 0, TANDEM_CORRUPT);
}

/* Goes on to the start of the next span that was committed, of the `left` positions before the seal. */
TANDEM_INLINE_ tandem_view_ tandem_skip_hole_(const tandem_port *port, tandem_uint position, tandem_uint left)
{
	tandem_uint next = position;
	for (; next != position + left; next++) {
		tandem_uint mark = tandem_other_mark_(port, next);
		if (tandem_reach_(next, mark) && (mark & 1 || next == position))
			break;
	}
	if (next != position) {
		tandem_set_state_(port->gate_, TANDEM_SKIPPED_BIT_);
		if (tandem_swap_if_(&tandem_own_index_(port)->position.low, &position, next, TANDEM_ACQ_REL_,
		                    TANDEM_ACQUIRE_))
			tandem_waive_turn_(port, position, next);
	}
	return tandem_view_of_(port->is_alone_ ? next : tandem_next_position_(port), 0, TANDEM_OK);
}

/* What is left for a receiver once the senders are being stopped. */
TANDEM_INLINE_ tandem_view_ tandem_view_remains_(const tandem_port *port, tandem_view_ view, tandem_uint state)
{
	tandem_gate_ gate = port->gate_;
	tandem_uint last = tandem_load_(&gate.common->last, TANDEM_ACQUIRE_); /* paired with tandem_seal_() */
	if (!(last & TANDEM_IS_SEALED_))
		return state & TANDEM_SEALED_BIT_ ? tandem_judge_distance_(port, view.position)
		                                  : tandem_view_of_(view.position, 0, TANDEM_TIMED_OUT);
	tandem_uint left = tandem_reach_(view.position, last);
	if (!left)
		return tandem_view_of_(view.position, 0, tandem_ending_in_(tandem_state_(gate) | state));
	if (left > port->slot_count_)
		return tandem_judge_distance_(port, view.position);
	view.ready = port->other_marks_ ? tandem_min_(view.ready, left) : left;
	return !view.ready && state & TANDEM_HOLES_BIT_ ? tandem_skip_hole_(port, view.position, left) : view;
}

/* It takes a copy, so that the caller's port can stay in registers. */
TANDEM_SELDOM_ tandem_view_ tandem_view_unusual_(tandem_port port, tandem_view_ view, tandem_uint state)
{
	tandem_status ending = tandem_ending_in_(state);
	if (state & TANDEM_STOPPING_BITS_ || (ending != TANDEM_OK && port.gate_.side == TANDEM_SENDERS))
		return tandem_view_of_(view.position, 0, ending);
	if (view.ready > port.slot_count_)
		return tandem_judge_distance_(&port, view.position);
	return ending == TANDEM_OK ? view : tandem_view_remains_(&port, view, state);
}

/* What is ready from `position` on, or from a later one. The state is read last: see ending.h. */
TANDEM_INLINE_ tandem_view_ tandem_view_from_(tandem_port *port, tandem_uint position, tandem_uint wanted)
{
	tandem_view_ view = tandem_view_of_(position, port->is_alone_ ? port->end_ - position : 0, TANDEM_TIMED_OUT);
	if (view.ready < wanted)
		view.ready = tandem_count_ready_(port, position, wanted);
	tandem_uint state = tandem_state_(port->gate_);
	if (TANDEM_RARELY_(state || view.ready > port->slot_count_)) {
		view = tandem_view_unusual_(*port, view, state);
		if (port->is_alone_)
			port->position_ = view.position;
	}
	if (port->is_alone_)
		port->end_ = view.position + view.ready;
	return view;
}

/* Each claim that wins makes all those in flight lose, so a GPU's groups would spend their time on losing. A loser
 * therefore stands back for a random share of its patience, which doubles with each loss and halves with each win.
 * Work-items have none, since the lanes of a wave lose to each other and would all wait for the slowest. */
#define TANDEM_LEAST_PATIENCE_ 128u
#define TANDEM_MOST_PATIENCE_ (1u << 18)

/* Returns the position to try next. */
TANDEM_INLINE_ tandem_uint tandem_give_way_(tandem_port *port, tandem_uint position)
{
	if (!port->patience_)
		return position;
	port->patience_ = tandem_min_(2 * port->patience_, TANDEM_MOST_PATIENCE_);
	tandem_uint random = (position + port->patience_ + port->position_) * 0x9e3779b9u;
	tandem_stand_back_((tandem_uint)((tandem_ulong)random * port->patience_ >> 32));
	return tandem_next_position_(port);
}

/* The rest of tandem_claim_(), after its compare-and-swap. */
TANDEM_INLINE_ bool tandem_settle_claim_(tandem_port *port, tandem_uint *position, tandem_uint count, bool follows,
                                         bool has_won)
{
	if (!port->is_alone_) {
		if (!has_won) {
			*position = tandem_give_way_(port, *position);
			return false;
		}
		if (port->patience_ > TANDEM_LEAST_PATIENCE_)
			port->patience_ /= 2;
		if (!follows)
			port->position_ = *position;
		port->end_ = *position + count;
		tandem_count_hold_(port->gate_, 1);
	}
	tandem_note_slots_(port, TANDEM_NOTE_CLAIM_, *position, count);
	port->status = TANDEM_OK;
	return true;
}

/* Takes `count` positions. False, with the next position to try, if another member was quicker. If the claim `follows`
 * the port's last, the two have one turn. */
TANDEM_INLINE_ bool tandem_claim_(tandem_port *port, tandem_uint *position, tandem_uint count, bool follows)
{
	bool has_won = port->is_alone_ || tandem_swap_if_(&tandem_own_index_(port)->position.low, position,
	                                                  *position + count, TANDEM_ACQ_REL_, TANDEM_ACQUIRE_);
	return tandem_settle_claim_(port, position, count, follows, has_won);
}

TANDEM_INLINE_ tandem_span tandem_span_of_(const tandem_port *port, tandem_uint position, tandem_uint count)
{
	tandem_span span = { tandem_slot_address_(port, position), count, position };
	return span;
}

/* One attempt, for at least one slot. A span stops at the end of the ring. If it `follows`, it is adjacent to the
 * port's last. It goes round again only when another member has succeeded. */
TANDEM_INLINE_ tandem_span tandem_attempt_(tandem_port *port, tandem_uint wanted, bool follows)
{
	bool by_wave = tandem_claims_by_wave_(wanted) && !follows;
	if (port->kind_ != TANDEM_KIND_CALLS_)
		tandem_note_(TANDEM_NOTE_TRY_, &tandem_own_index_(port)->position.low, 0);
	for (tandem_uint position = tandem_next_position_(port);;) {
		tandem_view_ view =
		        tandem_view_from_(port, position, by_wave && !port->is_alone_ ? tandem_lanes_here_() : wanted);
		position = view.position;
		tandem_uint count =
		        tandem_min_(tandem_min_(wanted, view.ready), port->slot_count_ - tandem_slot_(port, position));
		if (follows && !port->is_alone_ && position != port->end_)
			count = 0;
		if (TANDEM_USUALLY_(count)) {
			if (by_wave ? tandem_settle_claim_(port, &position, 1, false,
			                                   port->is_alone_ ||
			                                           tandem_swap_by_wave_(port, &position, view.ready))
			            : tandem_claim_(port, &position, count, follows))
				return tandem_span_of_(port, position, count);
		} else if (view.status != TANDEM_OK) {
			port->status = view.status;
			return tandem_span_of_(port, position, 0);
		}
	}
}

/* For one thread or work-item of a wave only, unless the timeout is 0, since a lane would keep its span while its
 * neighbours wait. */
TANDEM_INLINE_ tandem_span tandem_await_span_(tandem_port *port, tandem_uint kind, tandem_uint wanted,
                                              tandem_ulong timeout)
{
	tandem_span span = { port->slots_, 0, 0 };
	if (!tandem_fits_(port, kind, true))
		return span;
	if (TANDEM_RARELY_(!wanted)) {
		tandem_uint state = tandem_state_(port->gate_);
		port->status =
		        tandem_ending_in_(port->gate_.side == TANDEM_SENDERS ? state : state & TANDEM_STOPPING_BITS_);
		return span;
	}
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	do {
		span = tandem_attempt_(port, wanted, false);
	} while (port->status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, port->gate_));
	tandem_wait_end_(&wait, port->gate_, port->status);
	return span;
}

/* Reserves from 1 to `wanted` slots, or none if none is ready; it never waits. A port holds one span at a time. */
TANDEM_INLINE_ tandem_span tandem_try_reserve(tandem_port *port, tandem_uint wanted)
{
	return tandem_await_span_(port, TANDEM_KIND_ELEMENTS_, wanted, 0);
}

#ifndef __OPENCL_C_VERSION__
/* Reserves from 1 to `wanted` slots, and waits for the first. It is otherwise as tandem_try_reserve(). Kernels have
 * tandem_group_reserve(). */
TANDEM_INLINE_ tandem_span tandem_reserve(tandem_port *port, tandem_uint wanted, tandem_ulong timeout)
{
	return tandem_await_span_(port, TANDEM_KIND_ELEMENTS_, wanted, timeout);
}
#endif

/* Writes the marks after the span's first, or the share of them that falls to one of `helpers`. Nobody acts on them
 * before tandem_publish_(). */
TANDEM_INLINE_ void tandem_mark_rest_(const tandem_port *port, tandem_span span, tandem_uint helper,
                                      tandem_uint helpers)
{
	if (!port->own_marks_)
		return;
	tandem_uint stamp = tandem_stamp_(span.position_ + span.count, false);
	for (tandem_uint i = 1 + helper; i < span.count; i += helpers)
		tandem_store_(&port->own_marks_[tandem_slot_(port, span.position_ + i)], stamp, TANDEM_RELAXED_);
}

/* Wakes the other side, and finds out whether a sender was in time. */
TANDEM_INLINE_ bool tandem_tell_of_commit_(tandem_port *port, tandem_uint side, tandem_uint position, tandem_uint end)
{
	tandem_count_era_(&tandem_index_of_(port->gate_, side)->position, position, end);
	if (TANDEM_USUALLY_(!(tandem_notify_(tandem_gate_of_(port->gate_, !side)) & TANDEM_CLOSING_)) ||
	    side != TANDEM_SENDERS)
		return true;
	port->status = tandem_judge_late_commit_(port->gate_, port->is_alone_, position);
	return port->status == TANDEM_OK;
}

/* The release stores pair with the loads of tandem_count_ready_(). Without them a receiver could read a slot before it
 * is written, and a sender overwrite one before it is read. */
TANDEM_INLINE_ bool tandem_publish_(tandem_port *port, tandem_span span)
{
	if (!span.count)
		return true;
	tandem_uint end = span.position_ + span.count, side = port->gate_.side;
	tandem_note_slots_(port, TANDEM_NOTE_COMMIT_, span.position_, span.count);
	if (port->is_alone_) { /* before any mark, so that the seal covers what a receiver has seen */
		port->position_ = end;
		tandem_store_(&tandem_own_index_(port)->position.low, end, TANDEM_RELEASE_);
	} else {
		tandem_count_hold_(port->gate_, -1);
	}
	if (port->own_marks_)
		tandem_store_(&port->own_marks_[tandem_slot_(port, span.position_)], tandem_stamp_(end, true),
		              TANDEM_RELEASE_);
	return tandem_tell_of_commit_(port, side, span.position_, end);
}

/* Hands the span to the other side; it never waits. A side's only member may first lower the count, to 0 too. False if
 * the channel ended too soon to accept a sender's span, and port->status then says how. */
TANDEM_INLINE_ bool tandem_commit(tandem_port *port, tandem_span span)
{
	tandem_mark_rest_(port, span, 0, 1);
	return tandem_publish_(port, span);
}

#endif
