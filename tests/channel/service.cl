#include <tandem/channel.h>

#define LANE_RECORD_BYTES 200

/* Sends each number back plus one. It ends in the way that a negative number asks for. */
kernel void increment(global tandem_channel *from, global tandem_channel *to)
{
	tandem_port in = tandem_receiver(from), out = tandem_sender(to);
	for (int number; tandem_receive(&in, &number, sizeof(number), 1, TANDEM_FOREVER);) {
		if (number == -1)
			__builtin_trap();
		tandem_assert(number != -2);
		for (volatile int spins = number == -3; spins;)
			continue;
		number++;
		tandem_send(&out, &number, sizeof(number), 1, TANDEM_FOREVER);
	}
	tandem_channel_close(to);
}

struct ends {
	int padding;
	ulong channel;
};

kernel void trap_with(struct ends ends, global tandem_flag *flag)
{
	__builtin_trap();
}

kernel void count_up(global tandem_flag *flag, global tandem_flag *go)
{
	for (uint count = 1; tandem_flag_wait(go, count, TANDEM_FOREVER) == TANDEM_OK; count++)
		tandem_flag_set(flag, count);
}

/* Groups invert the bytes of records of any length, and keep their order. */
kernel void invert(global tandem_channel *from, global tandem_channel *to)
{
	local tandem_group_port in, out;
	tandem_group_receiver(&in, from);
	tandem_group_sender(&out, to);
	for (tandem_piece source; (source = tandem_group_next_piece(&in, TANDEM_FOREVER)).bytes;) {
		if (!source.offset && !tandem_group_await_turn(&in, TANDEM_FOREVER))
			break;
		tandem_piece target = tandem_group_reserve_record(&out, source.total, TANDEM_FOREVER);
		for (uint i = get_local_id(0); i < target.size; i += get_local_size(0))
			((global uchar *)target.bytes)[i] = ~((global uchar *)source.bytes)[i];
		tandem_group_commit_piece(&out, target);
		tandem_group_commit_piece(&in, source);
		if (tandem_piece_is_last(source))
			tandem_group_end_turn(&in);
	}
	if (get_local_id(0) == 0)
		tandem_channel_sender_done(to);
}

/* Each work-item sends one record, of three times its id plus one bytes that all have its id. */
kernel void introduce(global tandem_channel *to)
{
	uchar bytes[LANE_RECORD_BYTES];
	uint size = 3 * get_global_id(0) + 1;
	for (uint i = 0; i < size; i++)
		bytes[i] = get_global_id(0);
	tandem_port out = tandem_sender(to);
	tandem_send_record(&out, bytes, size, TANDEM_FOREVER);
	tandem_channel_sender_done(to);
}

/* Each work-item has the host square its id, and then each group has it square the group's size. */
kernel void ask(global tandem_channel *calls, global uint *answers, ulong polls)
{
	uint id = get_global_id(0), square;
	tandem_port port = tandem_sender(calls);
	if (!tandem_call(&port, &id, sizeof(id), &square, sizeof(square), polls)) {
		answers[id] = -port.status;
		square = 0;
	}

	local tandem_group_port group;
	local uint number;
	tandem_group_sender(&group, calls);
	if (get_local_id(0) == get_local_size(0) - 1)
		number = get_local_size(0);
	if (tandem_group_call(&group, &number, sizeof(number), &number, sizeof(number), polls))
		answers[id] = square + number;
}
