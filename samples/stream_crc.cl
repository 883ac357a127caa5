/* The kernel of stream_crc. The host puts stream_crc_common.h in front of it.
 *
 * A block is rows of one word for each work-item. So a group loads a whole row at a time, and each byte once, which
 * matters since a GPU does not cache fine-grained memory. */

#ifdef __AMDGCN__
#define GROUP_SIZE 64 /* a wave */
#else
#define GROUP_SIZE 16 /* a row is one cache line, so that a CPU reads straight through the block */
#endif
#define ROW_BYTES (GROUP_SIZE * sizeof(uint))
#define ROWS (BLOCK_BYTES / ROW_BYTES)
#define ROWS_AT_ONCE 8
#define DEGREE 32

/* The generator G(x) divides G(x^n) if n is a power of two, as the number of bits in a row is. So a block can be
 * shortened to 32 rows by long division with whole rows for digits, which needs nothing but XOR. This is one step. */
static void bring_down(uint rest[DEGREE], uint word)
{
	uint quotient = rest[0];
#pragma unroll
	for (uint i = 0; i < DEGREE; i++) {
		uint next = i + 1 < DEGREE ? rest[i + 1] : word;
		rest[i] = GENERATOR >> i & 1 ? next ^ quotient : next;
	}
}

/* The column's polynomial modulo the generator. */
static uint reduce_column(global const uint *column, uint x_to_the_row)
{
	uint rest[DEGREE] = { 0 }, sum = 0;
	for (size_t row = 0; row < ROWS; row += ROWS_AT_ONCE) {
#pragma unroll
		for (uint i = 0; i < ROWS_AT_ONCE; i++)
			bring_down(rest, column[(row + i) * GROUP_SIZE]);
	}
	/* `rest` stays in registers as long as every index is a constant. */
	uint last_rows[DEGREE];
#pragma unroll
	for (uint i = 0; i < DEGREE; i++)
		last_rows[i] = rest[i];
	for (uint i = 0; i < DEGREE; i++)
		sum = multiply(sum, x_to_the_row) ^ last_rows[i];
	return sum;
}

/* Each work-group takes whole blocks until the channel closes, and sends one weighted CRC for each. */
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void stream_crc(global tandem_channel *blocks,
                                                                               global tandem_channel *results)
{
	local uint column_crcs[GROUP_SIZE];
	local tandem_group_port in;
	uint item = get_local_id(0);
	uint x_to_the_row = power(X_TO_THE_8, ROW_BYTES);
	uint column_weight = power(X_TO_THE_MINUS_8, BLOCK_BYTES - ROW_BYTES + item * sizeof(uint));
	tandem_group_receiver(&in, blocks);

	for (tandem_span span; (span = tandem_group_reserve(&in, 1, TANDEM_FOREVER)).count;) {
		global const struct block *block = span.elements;
		uint column = reduce_column((global const uint *)block->data + item, x_to_the_row);
		column_crcs[item] = multiply(column, column_weight);
		uint block_weight = block->weight;
		tandem_group_commit(&in, span); /* also a barrier */

		if (item == 0) {
			uint sum = 0;
			for (uint i = 0; i < GROUP_SIZE; i++)
				sum ^= column_crcs[i];
			sum = multiply(sum, block_weight);
			tandem_port out = tandem_sender(results);
			tandem_send(&out, &sum, sizeof(sum), 1, TANDEM_FOREVER);
		}
	}
	/* A CPU device vectorises the code between two barriers only if none of it can wait. */
	barrier(CLK_LOCAL_MEM_FENCE);
	if (item == 0)
		tandem_channel_sender_done(results);
}
