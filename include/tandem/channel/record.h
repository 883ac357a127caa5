/* Sending and receiving copies of whole records. Any number of work-items of one group may be in these calls at once.
 * Without a generic address space, a kernel's bytes are private. */
#ifndef TANDEM_CHANNEL_RECORD_H
#define TANDEM_CHANNEL_RECORD_H

#include "piece.h"
#include "transfer.h"

/* Whether the receiver's buffer can take the piece. If not, the port keeps the piece for the next call. */
TANDEM_INLINE_ bool tandem_can_take_(tandem_port *port, tandem_piece piece, unsigned char *buffer, tandem_ulong room)
{
	if (buffer && piece.total > room)
		port->status = TANDEM_TOO_LONG;
	else if (buffer && piece.offset && port->buffer_ != (uintptr_t)buffer)
		port->status = TANDEM_MISMATCH;
	else
		port->buffer_ = (uintptr_t)buffer;
	return port->status == TANDEM_OK;
}

TANDEM_INLINE_ bool tandem_transfer_record_(tandem_port *port, tandem_uint side, unsigned char *bytes,
                                            tandem_ulong size, tandem_ulong timeout)
{
	if (!tandem_fits_(port, TANDEM_KIND_RECORDS_, port->gate_.side == side))
		return false;
	tandem_abandon_record(port);
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	bool again;
	do {
		tandem_piece piece =
		        side == TANDEM_SENDERS ? tandem_attempt_room_(port, size) : tandem_attempt_piece_(port);
		if (piece.bytes && (side == TANDEM_SENDERS || tandem_can_take_(port, piece, bytes, size))) {
			if (bytes)
				tandem_copy_(side, piece.bytes, bytes + piece.offset, piece.size);
			again = tandem_commit_piece(port, piece) && !tandem_piece_is_last(piece);
			tandem_wait_progressed_(&wait, port->gate_);
		} else {
			again = port->status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, port->gate_);
		}
		if (!again) /* within the loop, since other lanes may be waiting for it */
			tandem_abandon_record(port);
	} while (tandem_loop_again_(again));
	tandem_wait_end_(&wait, port->gate_, port->status);
	return port->status == TANDEM_OK;
}

/* Sends a record of any size, 0 too, waiting for room. A record that is longer than the ring streams through it. False
 * if it was not sent, and port->status then says why; no receiver gets a part of it as a record. */
TANDEM_INLINE_ bool tandem_send_record(tandem_port *port, const void *bytes, tandem_ulong size, tandem_ulong timeout)
{
	return tandem_transfer_record_(port, TANDEM_SENDERS, (unsigned char *)bytes, size, timeout);
}

/* Receives one whole record into `buffer`, and leaves its size in port->size. False if it has none, and port->status
 * then says why. Nothing is lost by that: after TANDEM_TOO_LONG, call again with room for port->size bytes, and after
 * TANDEM_TIMED_OUT with the same buffer, which may hold the start of a long record. A null buffer drops the record. */
TANDEM_INLINE_ bool tandem_receive_record(tandem_port *port, void *buffer, tandem_ulong room, tandem_ulong timeout)
{
	return tandem_transfer_record_(port, TANDEM_RECEIVERS, (unsigned char *)buffer, room, timeout);
}

#endif
