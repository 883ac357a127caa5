#include <tandem/channel.h>

#define BATCH 5

/* Every work-item sends `count` numbers of its own, one at a time. */
kernel void produce(global tandem_channel *channel, uint count)
{
	tandem_port out = tandem_sender(channel);
	for (uint i = 0; i < count; i++) {
		uint number = get_global_id(0) * count + i;
		tandem_send(&out, &number, sizeof(number), 1, TANDEM_FOREVER);
	}
	tandem_channel_sender_done(channel);
}

/* Every work-item receives batches, and counts each number in `deliveries`. */
kernel void consume(global tandem_channel *channel, global atomic_uint *deliveries)
{
	tandem_port in = tandem_receiver(channel);
	uint batch[BATCH];
	for (uint count; (count = tandem_receive(&in, batch, sizeof(*batch), BATCH, TANDEM_FOREVER));) {
		for (uint i = 0; i < count; i++)
			atomic_fetch_add_explicit(&deliveries[batch[i]], 1, memory_order_relaxed, TANDEM_SCOPE);
	}
}

/* Neighbouring work-items use different channels, and each takes one number from its own and puts it back. */
kernel void cycle(global tandem_channel *even, global tandem_channel *odd, global uint *taken)
{
	global tandem_channel *channel = get_global_id(0) % 2 ? odd : even;
	tandem_port in = tandem_receiver(channel), out = tandem_sender(channel);
	uint number = 0;
	tandem_receive(&in, &number, sizeof(number), 1, 0);
	tandem_send(&out, &number, sizeof(number), 1, 0);
	taken[get_global_id(0)] = number;
}

/* Whole groups copy from one channel to the other, in place. */
kernel void relay(global tandem_channel *from, global tandem_channel *to)
{
	local tandem_group_port in, out;
	tandem_group_receiver(&in, from);
	tandem_group_sender(&out, to);
	for (tandem_span source; (source = tandem_group_reserve(&in, get_local_size(0), TANDEM_FOREVER)).count;) {
		for (uint copied = 0; copied < source.count;) {
			tandem_span target = tandem_group_reserve(&out, source.count - copied, TANDEM_FOREVER);
			uint item = get_local_id(0);
			if (item < target.count)
				((global uint *)target.elements)[item] =
				        ((global uint *)source.elements)[copied + item];
			tandem_group_commit(&out, target);
			copied += target.count ? target.count : source.count;
		}
		tandem_group_commit(&in, source);
	}
	if (get_local_id(0) == 0)
		tandem_channel_sender_done(to);
}

/* Records how each kind of wait ends, if `empty` stays empty, `full` full, and the flag 0. */
kernel void wait_in_vain(global tandem_channel *empty, global tandem_channel *full, global tandem_flag *flag,
                         global uint *statuses, ulong polls)
{
	local tandem_group_port group;
	tandem_group_receiver(&group, empty);
	uint value = 0;
	tandem_port in = tandem_receiver(empty), out = tandem_sender(full);
	tandem_receive(&in, &value, sizeof(value), 1, polls);
	tandem_send(&out, &value, sizeof(value), 1, polls);
	tandem_group_reserve(&group, 1, polls);
	statuses[0] = in.status;
	statuses[1] = out.status;
	statuses[2] = group.port.status;
	statuses[3] = tandem_flag_wait(flag, 1, polls);
}

/* Doubles the payload each time the host makes the flag odd. */
kernel void take_turns(global tandem_flag *turn, global uint *payload)
{
	for (uint odd = 1; tandem_flag_wait(turn, odd, TANDEM_FOREVER) == TANDEM_OK; odd += 2) {
		*payload *= 2;
		tandem_flag_add(turn, 1);
	}
}

kernel void measure_layout(global uint *sizes)
{
	sizes[0] = sizeof(tandem_channel);
	sizes[1] = __builtin_offsetof(tandem_channel, own_body.sides);
	sizes[2] = sizeof(tandem_flag);
}
