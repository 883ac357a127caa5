/* A copy or fill between two kernels, which so need not leave their ring. It uses no hidden argument. */
#include "kernels/abi/transfer.h"

static global uchar *byte_of(struct transfer_side side, uint column)
{
	return (global uchar *)(side.first + get_group_id(2) * side.slice_pitch + get_group_id(1) * side.row_pitch) +
	       column;
}

kernel void transfer(struct transfer_argument argument)
{
	uint column = get_group_id(0) * TRANSFER_GROUP_SIZE + get_local_id(0);
	*byte_of(argument.to, column) = argument.from.first ? *byte_of(argument.from, column)
	                                                    : argument.pattern[column % TRANSFER_PATTERN_BYTES];
}
