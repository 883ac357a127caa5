#include <tandem/channel.h>

#define BATCH 16
#define LARGEST_SMALL_FACTOR 61

static bool has_small_factor(uint number)
{
	for (uint factor = 2; factor <= LARGEST_SMALL_FACTOR && factor < number; factor++) {
		if (number % factor == 0)
			return true;
	}
	return false;
}

/* Every work-item is a sender. It sifts its share of the numbers, and sends in batches those that may be prime. */
kernel void sift(global tandem_channel *candidates, uint limit)
{
	tandem_port out = tandem_sender(candidates);
	ulong number = 2 + get_global_id(0);
	while (number <= limit && out.status == TANDEM_OK) {
		uint batch[BATCH], count = 0;
		for (; number <= limit && count < BATCH; number += get_global_size(0)) {
			if (!has_small_factor(number))
				batch[count++] = number;
		}
		tandem_send(&out, batch, sizeof(*batch), count, TANDEM_FOREVER);
	}
	tandem_channel_sender_done(candidates);
}
