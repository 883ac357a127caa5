/* The kernel of stream_crc. The host puts stream_crc_common.h in front of it. */

#define STEP_BYTES 16

/* table[n][b] is the CRC of the byte b followed by n zeros. */
static void fill_table(local uint table[STEP_BYTES][256])
{
	for (uint byte = get_local_id(0); byte < 256; byte += GROUP_SIZE) {
		uint crc = byte;
		for (uint zeros = 0; zeros < STEP_BYTES; zeros++)
			table[zeros][byte] = crc = multiply(X_TO_THE_8, crc);
	}
}

static uint crc_of_word(local uint table[4][256], uint word)
{
	return table[3][word & 255] ^ table[2][word >> 8 & 255] ^ table[1][word >> 16 & 255] ^ table[0][word >> 24];
}

/* A GPU does not cache fine-grained memory, so each load is as wide as it can be. */
static uint crc_of_slice(local uint table[STEP_BYTES][256], global const uint4 *slice)
{
	uint crc = 0;
	for (uint step = 0; step < SLICE_BYTES / STEP_BYTES; step++) {
		uint4 words = slice[step];
		uint later =
		        crc_of_word(table + 8, words.y) ^ crc_of_word(table + 4, words.z) ^ crc_of_word(table, words.w);
		crc = later ^ crc_of_word(table + 12, words.x ^ crc);
	}
	return crc;
}

/* Each work-group takes whole blocks until the channel closes, and sends one weighted CRC for each. */
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void stream_crc(global tandem_channel *blocks,
                                                                               global tandem_channel *results)
{
	local uint table[STEP_BYTES][256];
	local uint slice_crcs[GROUP_SIZE];
	local tandem_group_port in;
	uint item = get_local_id(0);
	uint slice_weight = power(X_TO_THE_MINUS_8, (item + 1) * SLICE_BYTES);
	fill_table(table);
	tandem_group_receiver(&in, blocks);

	for (tandem_span span; (span = tandem_group_reserve(&in, 1, TANDEM_FOREVER)).count;) {
		global const struct block *block = span.elements;
		uint crc = crc_of_slice(table, (global const uint4 *)&block->data[item * SLICE_BYTES]);
		slice_crcs[item] = multiply(crc, slice_weight);
		uint block_weight = block->weight;
		tandem_group_commit(&in, span); /* also a barrier */

		if (item == 0) {
			uint sum = 0;
			for (uint slice = 0; slice < GROUP_SIZE; slice++)
				sum ^= slice_crcs[slice];
			sum = multiply(sum, block_weight);
			tandem_port out = tandem_sender(results);
			tandem_send(&out, &sum, sizeof(sum), 1, TANDEM_FOREVER);
		}
	}
	if (item == 0)
		tandem_channel_sender_done(results);
}
