/* Sending and receiving copies, in the manner of fwrite() and read(). Any number of work-items of one group may be
 * in these calls at once. Without a generic address space, a kernel's `elements` are private. */
#ifndef TANDEM_CHANNEL_TRANSFER_H
#define TANDEM_CHANNEL_TRANSFER_H

#include "ring.h"

TANDEM_INLINE_ void tandem_copy_(tandem_uint side, tandem_span span, unsigned char *own, size_t bytes)
{
	if (side == TANDEM_SENDERS_)
		__builtin_memcpy((TANDEM_SHARED_ unsigned char *)span.elements, own, bytes);
	else
		__builtin_memcpy(own, (TANDEM_SHARED_ unsigned char *)span.elements, bytes);
}

/* One attempt, which moves at most one span. */
TANDEM_INLINE_ tandem_uint tandem_move_(tandem_port *port, tandem_uint side, unsigned char *elements, size_t size,
                                        tandem_uint count)
{
	tandem_span span = tandem_try_reserve(port, count);
	if (TANDEM_RARELY_(!span.count))
		return 0;
	/* Usually `count` and `size` are constants, and the copy of one element is then a load and a store. */
	if (count == 1)
		tandem_copy_(side, span, elements, size);
	else
		tandem_copy_(side, span, elements, span.count * size);
	tandem_commit(port, span);
	return span.count;
}

TANDEM_INLINE_ tandem_uint tandem_transfer_(tandem_port *port, tandem_uint side, unsigned char *elements, size_t size,
                                            tandem_uint count, tandem_ulong timeout)
{
	if (TANDEM_RARELY_(port->side_ != side || port->element_size_ != size)) {
		port->status = TANDEM_MISMATCH;
		return 0;
	}
	/* Every store that setting up a wait makes queues behind those to the shared lines, and so costs throughput. */
	bool at_once = count == 1 && tandem_runs_alone_() && tandem_move_(port, side, elements, size, 1);
	if (TANDEM_USUALLY_(at_once))
		return 1;

	tandem_wait_ wait = tandem_wait_begin_(timeout);
	tandem_uint moved = 0;
	bool again;
	do {
		/* For a single element, `moved` is 0 here. Saying so keeps the element in a register. */
		tandem_uint done = count == 1 ? 0 : moved;
		tandem_uint more = tandem_move_(port, side, elements + done * size, size, count - done);
		moved += more;
		if (more) {
			tandem_wait_progressed_(&wait);
			again = moved < count;
		} else if (side == TANDEM_RECEIVERS_ && moved) {
			port->status = TANDEM_OK;
			again = false;
		} else {
			again = port->status == TANDEM_TIMED_OUT &&
			        tandem_wait_step_(&wait, &port->channel_->control, side);
		}
	} while (tandem_loop_again_(again));
	return moved;
}

/* Sends `count` elements of `size` bytes, waiting for room. Returns how many it sent; if fewer, port->status says why.
 * Those of other senders may come between them. */
TANDEM_INLINE_ tandem_uint tandem_send(tandem_port *port, const void *elements, size_t size, tandem_uint count,
                                       tandem_ulong timeout)
{
	return tandem_transfer_(port, TANDEM_SENDERS_, (unsigned char *)elements, size, count, timeout);
}

/* Receives up to `count` elements of `size` bytes, waiting only for the first. Returns how many it received; if none,
 * port->status says why. */
TANDEM_INLINE_ tandem_uint tandem_receive(tandem_port *port, void *elements, size_t size, tandem_uint count,
                                          tandem_ulong timeout)
{
	return tandem_transfer_(port, TANDEM_RECEIVERS_, (unsigned char *)elements, size, count, timeout);
}

#endif
