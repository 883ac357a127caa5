#include "kernels/stress/service.h"

static void obey(struct orders orders, global tandem_channel *requests)
{
	if (orders.deed == DEED_CLOSE)
		tandem_channel_close(requests);
	if (orders.deed == DEED_TRAP)
		__builtin_trap();
	tandem_assert(orders.deed != DEED_ASSERT);
	if (orders.deed == DEED_WILD_WRITE)
		*(global volatile uint *)orders.unmapped_address = 1;
}

/* Sends each record back with its bits inverted, in the order of their coming, and counts it in `replied`. */
kernel void invert(global tandem_channel *requests, global tandem_channel *replies, global tandem_flag *replied,
                   struct orders orders)
{
	local tandem_group_port in, out;
	tandem_group_receiver(&in, requests);
	tandem_group_sender(&out, replies);
	uint item = get_local_id(0);
	for (tandem_piece piece; (piece = tandem_group_next_piece(&in, orders.kernel_timeout)).bytes;) {
		if (!piece.offset) {
			tandem_group_abandon_record(&out); /* if the sender gave the last one up */
			if (!tandem_group_await_turn(&in, orders.kernel_timeout))
				break;
		}
		tandem_piece reply = tandem_group_reserve_record(&out, piece.total, orders.kernel_timeout);
		if (item == 0 && !piece.offset && *(global uint *)piece.bytes == orders.id)
			obey(orders, requests);
		for (uint at = item; at < min(piece.size, reply.size); at += get_local_size(0))
			((global uchar *)reply.bytes)[at] = ~((global uchar *)piece.bytes)[at];
		bool is_accepted = tandem_group_commit_piece(&out, reply);
		tandem_group_commit_piece(&in, piece);
		if (tandem_piece_is_last(piece)) {
			if (item == 0 && is_accepted)
				tandem_flag_add(replied, 1);
			tandem_group_end_turn(&in);
		}
	}
	if (item == 0)
		tandem_channel_sender_done(replies);
}
