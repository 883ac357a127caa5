/* How a channel ends. Closing and failure stop the senders, and receivers first get all that was accepted. Cancelling
 * stops both sides at once.
 *
 * A commit may overlap the end, so one word decides where the elements stop. The closer sets the state and
 * TANDEM_CLOSING_, and then seals `last` with the senders' position. A receiver that finds the state after it has
 * looked for elements waits for the seal. A sender that finds TANDEM_CLOSING_ after its commit asks `last` for
 * admission. If it is sealed the sender keeps to it. If not it counts it up, so that the closer must read the position
 * again. A commit that finds nothing came before the closer's reading: for many senders because they claim by
 * compare-and-swap, and for a single one because the closer first lets its store settle.
 *
 * A sender that fails may leave a hole, which is a span that it never commits. Receivers skip those. */
#ifndef TANDEM_CHANNEL_ENDING_H
#define TANDEM_CHANNEL_ENDING_H

#include "port.h"

#define TANDEM_IS_SEALED_ 1u

/* Returns `last`. Unless that is sealed, all that the caller has committed will lie before the seal. */
TANDEM_FUNCTION_ tandem_uint tandem_ask_admission_(tandem_gate_ gate)
{
	/* The release and the acquires pair with those of tandem_seal_(). */
	tandem_uint last = tandem_load_(&gate.common->last, TANDEM_ACQUIRE_);
	while (!(last & TANDEM_IS_SEALED_) &&
	       !tandem_swap_if_(&gate.common->last, &last, last + 2, TANDEM_ACQ_REL_, TANDEM_ACQUIRE_))
		continue;
	return last;
}

TANDEM_FUNCTION_ void tandem_seal_(tandem_gate_ gate)
{
	tandem_uint last = tandem_load_(&gate.common->last, TANDEM_ACQUIRE_);
	while (!(last & TANDEM_IS_SEALED_)) {
		/* Acquire, paired with the sender's commit, which the seal passes on to the receivers. */
		tandem_uint end = tandem_load_(&tandem_index_of_(gate, TANDEM_SENDERS)->position.low, TANDEM_ACQUIRE_);
		if (tandem_swap_if_(&gate.common->last, &last, tandem_stamp_(end, true), TANDEM_ACQ_REL_,
		                    TANDEM_ACQUIRE_))
			return;
	}
}

TANDEM_SELDOM_ void tandem_stop_senders_(tandem_gate_ gate, tandem_uint cause, bool lets_settle, tandem_uint afterwards)
{
	tandem_set_state_(gate, cause);
	tandem_announce_(tandem_gate_of_(gate, TANDEM_RECEIVERS), TANDEM_CLOSING_);
	if (lets_settle)
		tandem_nap_(TANDEM_SETTLE_NS_);
	tandem_seal_(gate);
	tandem_end_(gate, TANDEM_SEALED_BIT_ | afterwards);
}

TANDEM_SELDOM_ void tandem_close_(TANDEM_SHARED_ tandem_channel *channel, bool may_be_sending)
{
	tandem_gate_ gate = tandem_channel_gate_(channel, TANDEM_SENDERS);
	/* Only this process's own word is trusted to say that all is done. */
	if (tandem_load_(&channel->control.state, TANDEM_ACQUIRE_) & TANDEM_SEALED_BIT_)
		return;
	tandem_uint cause = tandem_state_(gate) & TANDEM_FAILURE_BITS_ ? 0 : TANDEM_CLOSED_BIT_;
	tandem_stop_senders_(gate, cause, may_be_sending && channel->members[TANDEM_SENDERS] == 1, 0);
}

TANDEM_INLINE_ tandem_uint tandem_loss_of_peer_(tandem_uint side)
{
	return TANDEM_PEER_LOST_BIT_ | (side == TANDEM_RECEIVERS ? TANDEM_RECEIVER_GONE_BIT_ : 0);
}

/* `cause` has one of TANDEM_FAILURE_BITS_, and perhaps TANDEM_RECEIVER_GONE_BIT_. */
TANDEM_SELDOM_ void tandem_fail_(TANDEM_SHARED_ tandem_channel *channel, tandem_uint cause)
{
	tandem_stop_senders_(tandem_channel_gate_(channel, TANDEM_SENDERS), cause, true, TANDEM_HOLES_BIT_);
}

/* Each releases its commits to the last, which acquires them and passes them on by closing. */
TANDEM_FUNCTION_ bool tandem_is_last_to_leave_(TANDEM_SHARED_ tandem_common_ *common, tandem_uint side)
{
	tandem_uint left = tandem_fetch_(sub, &common->members_left[side], 1u, TANDEM_ACQ_REL_);
	tandem_note_(TANDEM_NOTE_LEAVE_, common, left);
	return left == 1;
}

/* Counts in the head, which no other process can write. The driver does it for each client that has said goodbye. */
TANDEM_FUNCTION_ void tandem_count_departure_(TANDEM_SHARED_ tandem_channel *channel, tandem_uint side)
{
	if (!tandem_is_last_to_leave_(&channel->own_body.common, side))
		return;
	tandem_close_(channel, side != TANDEM_SENDERS);
	/* After a close, a failure shows only if a client has left a hole. */
	if (channel->control.is_shared && side == TANDEM_SENDERS)
		tandem_end_(tandem_channel_gate_(channel, side), TANDEM_PEER_LOST_BIT_ | TANDEM_HOLES_BIT_);
}

/* The last member of a side to leave closes the channel. */
TANDEM_FUNCTION_ void tandem_leave_(TANDEM_SHARED_ tandem_channel *channel, tandem_uint side)
{
	if (channel->control.is_shared && tandem_is_last_to_leave_(tandem_channel_gate_(channel, side).common, side))
		tandem_close_(channel, side != TANDEM_SENDERS);
	if (!tandem_take_leave_(&channel->control))
		tandem_count_departure_(channel, side);
}

/* Stops the senders. Receivers get all that was accepted, and then TANDEM_CLOSED. With one sender it takes a quarter of
 * a millisecond, since that sender may be in the middle of a call. */
TANDEM_FUNCTION_ void tandem_channel_close(TANDEM_SHARED_ tandem_channel *channel)
{
	if (tandem_has_our_version_(&channel->control))
		tandem_close_(channel, true);
}

/* Says that one of the configured number of senders is done. The last to say so closes the channel. */
TANDEM_FUNCTION_ void tandem_channel_sender_done(TANDEM_SHARED_ tandem_channel *channel)
{
	if (tandem_has_our_version_(&channel->control))
		tandem_leave_(channel, TANDEM_SENDERS);
}

/* Stops both sides at once. Every call, now and later, ends with TANDEM_CANCELLED. What is in the channel is lost. */
TANDEM_FUNCTION_ void tandem_channel_cancel(TANDEM_SHARED_ tandem_channel *channel)
{
	if (tandem_has_our_version_(&channel->control))
		tandem_end_(tandem_channel_gate_(channel, TANDEM_SENDERS), TANDEM_CANCELLED_BIT_);
}

/* For a sender that found TANDEM_CLOSING_ after it had committed the span at `position`. */
TANDEM_SELDOM_ tandem_status tandem_judge_late_commit_(tandem_gate_ gate, bool is_alone, tandem_uint position)
{
	tandem_uint last = tandem_ask_admission_(gate);
	tandem_uint state = tandem_state_(gate);
	if (last & TANDEM_IS_SEALED_ && !tandem_reach_(position, last))
		return tandem_ending_in_(state) != TANDEM_OK ? tandem_ending_in_(state) : TANDEM_CORRUPT;
	/* A receiver may have taken it for a hole. */
	return !is_alone && state & TANDEM_FAILURE_BITS_ ? tandem_failure_in_(state) : TANDEM_OK;
}

#endif
