/* Lanes of a wave that each want one slot. One by one they would win a compare-and-swap in turn, and all the others
 * would lose it each time. So the first lane claims for all that see what it sees, and they take the slots in order.
 *
 * Each has made the same acquire loads as the first, whose release therefore stands for them all. Work-items on a CPU
 * claim one after the other, and never lose to their own group. */
#ifndef TANDEM_CHANNEL_WAVE_H
#define TANDEM_CHANNEL_WAVE_H

#include "port.h"

#if defined(__OPENCL_C_VERSION__) && defined(__AMDGCN__) && defined(cl_khr_subgroup_ballot)

/* Only where that is known beforehand, so that no call has the code of both ways. */
#define tandem_claims_by_wave_(wanted) (__builtin_constant_p(wanted) && (wanted) == 1)

TANDEM_INLINE_ uint tandem_count_lanes_(uint4 ballot)
{
	return popcount(ballot.x) + popcount(ballot.y);
}

#define tandem_lanes_here_() tandem_count_lanes_(sub_group_ballot(true))

/* Returns whether this lane has a slot. `position` becomes that slot's, or else the next to try. */
TANDEM_INLINE_ bool tandem_swap_by_wave_(const tandem_port *port, uint *position, uint ready)
{
	__global tandem_atomic_ *shared = &tandem_own_index_(port)->position.low;
	ulong view = upsample(*position, ready);
	int is_like_first =
	        ((ulong)shared == sub_group_broadcast_first((ulong)shared)) & (view == sub_group_broadcast_first(view));
	uint4 alike = sub_group_ballot(is_like_first);
	uint rank = sub_group_ballot_exclusive_scan(alike), count = min(tandem_count_lanes_(alike), ready);
	uint expected = *position;
	int has_won = is_like_first && !rank &&
	              tandem_swap_if_(shared, &expected, expected + count, TANDEM_ACQ_REL_, TANDEM_ACQUIRE_);
	has_won = sub_group_broadcast_first(has_won) & is_like_first & (rank < count);
	*position = has_won ? *position + rank : tandem_load_(shared, TANDEM_ACQUIRE_); /* as in any claim */
	return has_won;
}

#else

#define tandem_claims_by_wave_(wanted) false
#define tandem_lanes_here_() 1u
#define tandem_swap_by_wave_(port, position, ready) false

#endif

#endif
