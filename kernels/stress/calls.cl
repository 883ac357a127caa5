#include "kernels/stress/calls.h"

kernel void call_host(global tandem_channel *calls, struct calling calling, global struct outcome *outcomes)
{
	local tandem_group_port group;
	local uint group_words[LONGEST_CALL];
	uint own_words[LONGEST_CALL], *words = calling.by_groups ? (uint *)group_words : (uint *)own_words;
	tandem_port port = tandem_sender(calls);
	tandem_group_sender(&group, calls);
	uint first = (calling.by_groups ? get_group_id(0) : get_global_id(0)) * calling.calls_per_caller;
	/* In a group's call the last work-item writes and reads the words, since the first makes the call. */
	bool has_words = !calling.by_groups || get_local_id(0) == get_local_size(0) - 1;
	for (uint number = 0; number < calling.calls_per_caller; number++) {
		uint id = first + number, count = words_of_call(id), bytes = count * sizeof(uint);
		ulong timeout = is_hasty(calling, id) ? calling.hasty_polls : calling.kernel_timeout;
		for (uint i = 0; has_words && i < count; i++)
			words[i] = id + i;
		if (calling.by_groups)
			tandem_group_call(&group, words, bytes, words, sizeof(own_words), timeout);
		else
			tandem_call(&port, words, bytes, words, sizeof(own_words), timeout);
		if (has_words) {
			bool is_right = (calling.by_groups ? group.port.size : port.size) == bytes;
			for (uint i = 0; i < count; i++)
				is_right &= words[i] == scramble(id + i);
			outcomes[id].status = calling.by_groups ? group.port.status : port.status;
			outcomes[id].is_right = is_right;
		}
	}
}
