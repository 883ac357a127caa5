/* Sub-groups without vector code. A work-group runs in rounds, in each of which some of its work-items go on, one after
 * the other, to their next stop. The compiler writes the stops (compiler/host/kernel/rounds.h), and rounds.c chooses
 * who goes on.
 *
 * Stops are numbered in the order in which vector code would come to them, and in each sub-group the work-items at the
 * earliest go first. So those that have parted meet again where lanes would. */
#pragma once

#include <stdint.h>

#include "kernels/abi/host_kernel.h"

#define ROUND_SCHEDULER "__tandem_region_in_round"

#define STOP_STEP 2
#define STOP_IS_PAUSE 1            /* added for a stop in a wait, which is left in the next round whatever others do */
#define STOP_AT_BARRIER UINT32_MAX /* of the work-group */

#define HOST_MAX_SUB_GROUPS (HOST_MAX_GROUP_SIZE / HOST_SUB_GROUP_SIZE)

/* What the work-items of a sub-group that leave a stop together gave there. */
struct gathering {
	uint64_t words[HOST_SUB_GROUP_SIZE];
	uint16_t active_lanes;
};

/* It lies at the start of the private segment. */
struct rounds {
	/* Each work-item writes its own. */
	uint64_t given[HOST_MAX_GROUP_SIZE]; /* to a sub-group function */
	uint32_t stop[HOST_MAX_GROUP_SIZE];
	int32_t next_region[HOST_MAX_GROUP_SIZE]; /* negative once it has finished */

	/* As they were when the round began. */
	struct gathering gatherings[HOST_MAX_SUB_GROUPS];
	uint16_t running_lanes[HOST_MAX_SUB_GROUPS];
};

/* Returns the region that `item` of `count` runs in this round, or a negative number. `round` is 0 only in the first.
 * If the work-item has to stay for a later one, `next_round` is set; one that runs sets that itself when it stops. */
int32_t __tandem_region_in_round(struct rounds *rounds, uint32_t item, uint32_t count, int32_t round,
                                 int32_t *next_round);
