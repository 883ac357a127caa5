#include "kernels/stress/channels.h"

kernel void items_send(global tandem_channel *channel, struct traffic traffic)
{
	send_messages(traffic, channel, get_global_id(0), traffic.kernel_timeout);
}

kernel void items_receive(global tandem_channel *channel, struct traffic traffic, global struct delivery *deliveries)
{
	receive_messages(traffic, channel, deliveries, get_global_id(0), traffic.kernel_timeout);
}

kernel void groups_send(global tandem_channel *channel, struct traffic traffic)
{
	local tandem_group_port out;
	tandem_group_sender(&out, channel);
	uint item = get_local_id(0), id = get_group_id(0) * traffic.messages_per_sender;
	uint end = id + traffic.messages_per_sender;
	for (tandem_span span;
	     (span = tandem_group_reserve(&out, min(end - id, (uint)get_local_size(0)), traffic.kernel_timeout))
	             .count;) {
		global uchar *message = (global uchar *)span.elements + item * traffic.message_bytes;
		for (uint at = 0; item < span.count && at < traffic.message_bytes; at++)
			message[at] = message_byte(id + item, at);
		tandem_group_commit(&out, span);
		id += span.count;
	}
	if (item == 0)
		tandem_channel_sender_done(channel);
}

kernel void groups_receive(global tandem_channel *channel, struct traffic traffic, global struct delivery *deliveries)
{
	local tandem_group_port in;
	tandem_group_receiver(&in, channel);
	uint item = get_local_id(0), rank = 0;
	for (tandem_span span; (span = tandem_group_reserve(&in, get_local_size(0), traffic.kernel_timeout)).count;) {
		if (item < span.count) {
			uchar message[LARGEST_MESSAGE];
			for (uint at = 0; at < traffic.message_bytes; at++)
				message[at] = ((global uchar *)span.elements)[item * traffic.message_bytes + at];
			record(traffic, deliveries, message, get_group_id(0), rank + item);
		}
		tandem_group_commit(&in, span);
		rank += span.count;
	}
}
