/* The headers' inline functions as symbols, for ctypes. tandem/_library.py declares them. */
#include <tandem/channel.h>
#include <tandem/client.h>

tandem_channel *binding_create(cl_context context, const tandem_channel_config *config, bool is_shared)
{
	return is_shared ? tandem_channel_create_shared(context, config) : tandem_channel_create(context, config);
}

/* Importing spends the descriptor, so a wrong dtype must be found before. False with errno if it is no channel's. */
bool binding_peek(int descriptor, tandem_channel_config *config, tandem_side *side)
{
	tandem_ticket_ ticket;
	errno = tandem_peek_ticket_(descriptor, &ticket);
	*config = ticket.config;
	*side = ticket.side;
	return !errno;
}

tandem_channel *binding_import(int descriptor)
{
	return tandem_channel_import(descriptor);
}

/* Another driver would free the memory under a running kernel. */
void binding_destroy(tandem_channel *channel)
{
	if (channel->control.keeper)
		tandem_channel_destroy(channel);
}

void binding_close(tandem_channel *channel)
{
	tandem_channel_close(channel);
}

void binding_leave(tandem_channel *channel, tandem_side side)
{
	if (channel->members[side] == 1) /* another thread may be sending */
		tandem_channel_close(channel);
	tandem_leave_(channel, side);
}

void binding_cancel(tandem_channel *channel)
{
	tandem_channel_cancel(channel);
}

int binding_descriptor(tandem_channel *channel, tandem_side side)
{
	return tandem_channel_descriptor(channel, side);
}

int binding_export(tandem_channel *channel, tandem_side side)
{
	return tandem_channel_export(channel, side);
}

void binding_read_statistics(tandem_channel *channel, tandem_channel_statistics *statistics)
{
	*statistics = tandem_channel_read_statistics(channel);
}

const char *binding_status_text(tandem_status status)
{
	return tandem_status_text(status);
}

cl_int binding_stop_kernel(cl_event event)
{
	return tandem_stop_kernel(event);
}

uint64_t binding_port_bytes(void)
{
	return sizeof(tandem_port);
}

void binding_open(tandem_channel *channel, tandem_side side, tandem_port *port)
{
	*port = side == TANDEM_SENDERS ? tandem_sender(channel) : tandem_receiver(channel);
}

/* A record's piece, or a span of elements. Sending is in steps, so that Python sees Ctrl-C between them. `done` counts
 * the bytes that are accepted. */
tandem_status binding_send_some(tandem_port *port, const char *bytes, uint64_t size, uint64_t *done,
                                uint64_t timeout_ns)
{
	if (port->kind_ != TANDEM_KIND_RECORDS_) {
		uint64_t left = (size - *done) / port->slot_size_;
		uint32_t count = left < port->slot_count_ ? (uint32_t)left : port->slot_count_;
		*done += (uint64_t)tandem_send(port, bytes + *done, port->slot_size_, count, timeout_ns) *
		         port->slot_size_;
		return port->status;
	}
	if (!*done)
		tandem_abandon_record(port);
	tandem_piece piece = tandem_reserve_record(port, size, timeout_ns);
	if (piece.bytes)
		memcpy(piece.bytes, bytes + piece.offset, piece.size);
	if (tandem_commit_piece(port, piece))
		*done = piece.offset + piece.size;
	return port->status;
}

void binding_abandon(tandem_port *port)
{
	tandem_abandon_record(port);
}

/* Leaves in `size` the bytes that it got, or after TANDEM_TOO_LONG those that it needs. */
tandem_status binding_receive(tandem_port *port, void *buffer, uint64_t room, uint64_t *size, bool *is_full,
                              uint64_t timeout_ns)
{
	if (port->kind_ == TANDEM_KIND_RECORDS_) {
		*is_full = tandem_receive_record(port, buffer, room, timeout_ns);
		*size = port->size;
	} else {
		uint32_t count = tandem_receive(port, buffer, port->slot_size_, room / port->slot_size_, timeout_ns);
		*size = (uint64_t)count * port->slot_size_;
		*is_full = count;
	}
	return port->status;
}
