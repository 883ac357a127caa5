#include "kernels/host/rounds.h"

#include <stdbool.h>

#define NO_REGION (-1)
#define LATER_ROUND 1

static uint32_t earliest_stop(const struct rounds *rounds, uint32_t first, uint32_t end)
{
	uint32_t earliest = STOP_AT_BARRIER;
	for (uint32_t item = first; item < end; item++)
		earliest = rounds->stop[item] < earliest ? rounds->stop[item] : earliest;
	return earliest;
}

/* Of the sub-group from `first` to before `end`. Returns whether any of it goes on. */
static bool plan_sub_group(struct rounds *rounds, uint32_t first, uint32_t end)
{
	struct gathering *gathering = &rounds->gatherings[first / HOST_SUB_GROUP_SIZE];
	uint32_t earliest = earliest_stop(rounds, first, end), active = 0, paused = 0;
	for (uint32_t item = first; earliest != STOP_AT_BARRIER && item < end; item++) {
		uint32_t stop = rounds->stop[item];
		active |= (uint32_t)(stop == earliest) << (item - first);
		paused |= (uint32_t)(stop != STOP_AT_BARRIER && stop & STOP_IS_PAUSE) << (item - first);
		gathering->words[item - first] = rounds->given[item];
	}
	gathering->active_lanes = active;
	rounds->running_lanes[first / HOST_SUB_GROUP_SIZE] = active | paused;
	return active;
}

/* A work-item that has finished counts as being at every barrier. */
static void plan_round(struct rounds *rounds, uint32_t count)
{
	bool all_at_barrier = true;
	for (uint32_t first = 0; first < count; first += HOST_SUB_GROUP_SIZE) {
		uint32_t end = first + HOST_SUB_GROUP_SIZE;
		all_at_barrier &= !plan_sub_group(rounds, first, end < count ? end : count);
	}
	for (uint32_t first = 0; all_at_barrier && first < count; first += HOST_SUB_GROUP_SIZE)
		rounds->running_lanes[first / HOST_SUB_GROUP_SIZE] = UINT16_MAX;
}

int32_t __tandem_region_in_round(struct rounds *rounds, uint32_t item, uint32_t count, int32_t round,
                                 int32_t *next_round)
{
	if (round && !item)
		plan_round(rounds, count);
	int32_t region = round ? rounds->next_region[item] : 0;
	if (region == NO_REGION)
		return NO_REGION;
	if (round && !(rounds->running_lanes[item / HOST_SUB_GROUP_SIZE] >> item % HOST_SUB_GROUP_SIZE & 1)) {
		*next_round = LATER_ROUND;
		return NO_REGION;
	}
	rounds->stop[item] = STOP_AT_BARRIER;
	rounds->next_region[item] = NO_REGION;
	return region;
}
