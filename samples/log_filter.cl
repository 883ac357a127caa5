#include <tandem/channel.h>

#ifdef __AMDGCN__
#define GROUP_SIZE 64 /* a wave, which shares out each line */
#else
#define GROUP_SIZE 1
#endif

struct letter {
	uint byte, fallback, length, carried; /* see log_filter.c */
};

/* Knuth, Morris and Pratt. A work-item starts a pattern's length before its share, or with what the last piece left. */
static bool search(global struct letter *pattern, tandem_piece piece)
{
	global const uchar *bytes = piece.bytes;
	uint item = get_local_id(0), length = pattern->length;
	uint from = sub_sat(piece.size * item / GROUP_SIZE, length), to = piece.size * (item + 1) / GROUP_SIZE;
	uint matched = piece.offset && !from ? pattern->carried : 0;
	for (uint i = from; i < to && matched < length; i++) {
		while (matched && bytes[i] != pattern[matched].byte)
			matched = pattern[matched].fallback;
		if (bytes[i] == pattern[matched].byte)
			matched++;
	}
	barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
	if (item == GROUP_SIZE - 1)
		pattern->carried = matched;
	return matched == length;
}

/* A long line is passed on piece by piece, and given up if its last piece comes without a match. */
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
filter(global tandem_channel *lines, global tandem_channel *matches, global struct letter *letters, uint count)
{
	local tandem_group_port in, out;
	local bool found;
	tandem_group_receiver(&in, lines);
	tandem_group_sender(&out, matches);
	for (tandem_piece piece; (piece = tandem_group_next_piece(&in, TANDEM_FOREVER)).bytes;) {
		if (!piece.offset)
			found = false;
		for (uint first = 0; first < count; first += letters[first].length + 1)
			if (search(letters + first, piece))
				found = true;
		barrier(CLK_LOCAL_MEM_FENCE);
		if (found || !tandem_piece_is_last(piece)) {
			tandem_piece copy = tandem_group_reserve_record(&out, piece.total, TANDEM_FOREVER);
			for (uint i = get_local_id(0); i * sizeof(uint4) < copy.size; i += GROUP_SIZE)
				((global uint4 *)copy.bytes)[i] = ((global const uint4 *)piece.bytes)[i];
			tandem_group_commit_piece(&out, copy);
		} else if (piece.offset) {
			tandem_group_abandon_record(&out);
		}
		tandem_group_commit_piece(&in, piece);
	}
	if (get_local_id(0) == 0)
		tandem_channel_sender_done(matches);
}
