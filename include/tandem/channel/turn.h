/* Putting results back in the order of their requests. Many receivers work side by side, and each passes on its results
 * in its turn. The side's `turn` is the position up to which all have had theirs. */
#ifndef TANDEM_CHANNEL_TURN_H
#define TANDEM_CHANNEL_TURN_H

#include "port.h"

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
		/* Acquire, paired with tandem_end_turn(). */
		bool is_ours = port->is_alone_ ||
		               tandem_load_(&tandem_own_index_(port)->turn, TANDEM_ACQUIRE_) == port->position_;
		port->status = is_ours ? TANDEM_OK : ending;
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
