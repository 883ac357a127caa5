#include <tandem/channel.h>

/* Each work-group asks the host for the next block of the file, until the reply is empty. */
kernel void count_lines(global tandem_channel *calls, global ulong *counts, local uchar *block, uint block_bytes)
{
	local tandem_group_port host;
	local uint wanted;
	if (get_local_id(0) == 0)
		wanted = block_bytes;
	ulong count = 0;
	tandem_group_sender(&host, calls);
	while (tandem_group_call(&host, &wanted, sizeof(wanted), block, block_bytes, TANDEM_FOREVER) &&
	       host.port.size) {
		for (uint i = get_local_id(0); i < host.port.size; i += get_local_size(0))
			count += block[i] == '\n';
	}
	counts[get_global_id(0)] = count;
}
