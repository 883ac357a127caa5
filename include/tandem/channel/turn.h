/* Putting results back in the order of their requests. Many receivers work side by side, and each passes on its results
 * in its turn. The side's `turn` is the position up to which all have had theirs.
 *
 * Nobody takes the turn of a hole (see ending.h). Whoever skips one stamps its end in the receivers' mark of its first
 * slot, without the spare bit that a commit would put there, and those who wait step over it. */
#ifndef TANDEM_CHANNEL_TURN_H
#define TANDEM_CHANNEL_TURN_H

#include "port.h"

TANDEM_INLINE_ void tandem_waive_turn_(const tandem_port *port, tandem_uint position, tandem_uint end)
{
	if (port->is_alone_)
		return;
	/* Release, paired with a sender's look at the mark: it then sees the failure, and leaves the slots alone. */
	tandem_store_(&port->own_marks_[tandem_slot_(port, position)], tandem_stamp_(end, false), TANDEM_RELEASE_);
	tandem_notify_(port->gate_);
}

/* For one of many receivers. */
TANDEM_INLINE_ bool tandem_has_turn_(const tandem_port *port)
{
	/* Acquire, paired with tandem_end_turn(). A hole has nothing to pass on. */
	tandem_uint turn = tandem_load_(&tandem_own_index_(port)->turn, TANDEM_ACQUIRE_);
	if (turn == port->position_ || TANDEM_USUALLY_(!(tandem_state_(port->gate_) & TANDEM_SKIPPED_BIT_)))
		return turn == port->position_;
	for (tandem_uint left = port->position_ - turn; left <= port->slot_count_;) {
		tandem_uint mark = tandem_load_(&port->own_marks_[tandem_slot_(port, turn)], TANDEM_RELAXED_);
		tandem_uint hole = mark & 1 ? 0 : tandem_reach_(turn, mark);
		if (!hole || hole >= left)
			return hole == left;
		turn += hole;
		left -= hole;
	}
	return false;
}

/* Waits until the receivers of all that came before this port's latest span or record have ended their turns. False if
 * it did not come to that, and port->status then says why. For a thread, or for one work-item of a group. */
TANDEM_INLINE_ bool tandem_await_turn(tandem_port *port, tandem_ulong timeout)
{
	if (!tandem_fits_(port, port->kind_ == TANDEM_KIND_RECORDS_ ? TANDEM_KIND_RECORDS_ : TANDEM_KIND_ELEMENTS_,
	                  port->gate_.side == TANDEM_RECEIVERS))
		return false;
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	do {
		tandem_status ending = tandem_receivers_ending_(port->gate_);
		port->status = port->is_alone_ || tandem_has_turn_(port) ? TANDEM_OK : ending;
	} while (port->status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, port->gate_));
	tandem_wait_end_(&wait, port->gate_, port->status);
	return port->status == TANDEM_OK;
}

/* Lets the next receiver have its turn. Once one receiver of a channel takes turns, all must, for all that they get. */
TANDEM_INLINE_ void tandem_end_turn(tandem_port *port)
{
	if (port->is_alone_)
		return;
	tandem_store_(&tandem_own_index_(port)->turn, port->end_, TANDEM_RELEASE_);
	tandem_notify_(port->gate_);
}

#endif
