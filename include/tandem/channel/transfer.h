/* Sending and receiving copies, in the manner of fwrite() and read(). Any number of work-items of one group may be
 * in these calls at once. Without a generic address space, a kernel's `elements` are private. */
#ifndef TANDEM_CHANNEL_TRANSFER_H
#define TANDEM_CHANNEL_TRANSFER_H

#include "ring.h"

TANDEM_INLINE_ void tandem_copy_(tandem_uint side, TANDEM_SHARED_ void *shared, unsigned char *own, size_t bytes)
{
	if (side == TANDEM_SENDERS)
		__builtin_memcpy((TANDEM_SHARED_ unsigned char *)shared, own, bytes);
	else
		__builtin_memcpy(own, (TANDEM_SHARED_ unsigned char *)shared, bytes);
}

/* One attempt, which moves at most one span. */
TANDEM_INLINE_ tandem_uint tandem_move_(tandem_port *port, tandem_uint side, unsigned char *elements, size_t size,
                                        tandem_uint count, bool follows)
{
	tandem_span span = tandem_attempt_(port, count, follows);
	if (TANDEM_RARELY_(!span.count))
		return 0;
	/* Usually `count` and `size` are constants, and the copy of one element is then a load and a store. */
	if (count == 1)
		tandem_copy_(side, span.elements, elements, size);
	else
		tandem_copy_(side, span.elements, elements, span.count * size);
	return tandem_commit(port, span) ? span.count : 0;
}

/* tandem_move_() for one element of a channel that has one member on each side, and is in its usual state. A sender
 * that is too late gets true, with a status. It tests little and stores little, since every store queues behind those
 * to the shared lines. It tells `tandem check` nothing, and so is not used there. */
TANDEM_INLINE_ bool tandem_move_at_once_(tandem_port *port, tandem_uint side, unsigned char *element, size_t size)
{
	tandem_uint position = port->position_;
	if (position == port->end_) {
		tandem_uint ready = tandem_count_ready_(port, position, 1);
		if (!ready || ready > port->slot_count_)
			return false;
		port->end_ += ready;
	}
	if (TANDEM_RARELY_(tandem_load_state_(port->gate_, TANDEM_RELAXED_)))
		return false;
	TANDEM_SHARED_ unsigned char *slot = port->slots_ + tandem_slot_(port, position) * size;
	if (side == TANDEM_RECEIVERS)
		tandem_read_ahead_(slot, (port->end_ - position) * size);
	tandem_copy_(side, slot, element, size);
	port->status = TANDEM_OK;
	port->position_ = position + 1;
	/* Release, as in tandem_publish_(). */
	tandem_store_(&tandem_index_of_(port->gate_, side)->position.low, position + 1, TANDEM_RELEASE_);
	tandem_tell_of_commit_(port, side, position, position + 1);
	return true;
}

TANDEM_INLINE_ tandem_uint tandem_transfer_(tandem_port *port, tandem_uint side, unsigned char *elements, size_t size,
                                            tandem_uint count, tandem_ulong timeout)
{
	if (!tandem_fits_(port, TANDEM_KIND_ELEMENTS_, port->gate_.side == side && port->slot_size_ == size))
		return 0;
	if (TANDEM_RARELY_(!count))
		return tandem_try_reserve(port, 0).count;
	if (count == 1 && tandem_runs_alone_() && !TANDEM_IS_CHECKED_ &&
	    TANDEM_USUALLY_(!port->own_marks_ && !port->other_marks_ &&
	                    tandem_move_at_once_(port, side, elements, size)))
		return port->status == TANDEM_OK;

	tandem_wait_ wait = tandem_wait_begin_(timeout);
	tandem_uint moved = 0;
	bool again;
	do {
		/* For a single element, `moved` is 0 here. Saying so keeps the element in a register. */
		tandem_uint done = count == 1 ? 0 : moved;
		bool has_some = side == TANDEM_RECEIVERS && done;
		tandem_uint more = tandem_move_(port, side, elements + done * size, size, count - done, has_some);
		moved += more;
		if (more) {
			tandem_wait_progressed_(&wait, port->gate_);
			again = moved < count;
		} else if (has_some) {
			port->status = TANDEM_OK;
			again = false;
		} else {
			again = port->status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, port->gate_);
		}
	} while (tandem_loop_again_(again));
	tandem_wait_end_(&wait, port->gate_, port->status);
	return moved;
}

/* Sends `count` elements of `size` bytes, waiting for room. Returns how many it sent; if fewer, port->status says why.
 * Those of other senders may come between them. */
TANDEM_INLINE_ tandem_uint tandem_send(tandem_port *port, const void *elements, size_t size, tandem_uint count,
                                       tandem_ulong timeout)
{
	return tandem_transfer_(port, TANDEM_SENDERS, (unsigned char *)elements, size, count, timeout);
}

/* Receives up to `count` elements of `size` bytes, waiting only for the first. Returns how many it received; if none,
 * port->status says why. */
TANDEM_INLINE_ tandem_uint tandem_receive(tandem_port *port, void *elements, size_t size, tandem_uint count,
                                          tandem_ulong timeout)
{
	return tandem_transfer_(port, TANDEM_RECEIVERS, (unsigned char *)elements, size, count, timeout);
}

#endif
