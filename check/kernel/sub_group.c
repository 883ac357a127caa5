/* The work-items of a sub-group meet at the stops of kernels/host/rounds.h, in the same order as on the CPU device. */
#include "check/kernel/run.h"
#include "check/model/atomic.h"
#include "check/model/report.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is being declared
#define for_each_lane(lane, first, lanes)                                                                              \
	for (struct item *lane = (first); (lanes) >> ((lane) - (first)); (lane)++)                                     \
		if ((lanes) >> ((lane) - (first)) & 1)
// NOLINTEND(bugprone-macro-parentheses)

/* Within the sub-group a fence would add nothing to the pooling. */
void hook_sub_group(uint64_t site, uint64_t flags, uint64_t scope)
{
	this_run->item->meeting = (struct meeting){ this_run->first_site + site, flags,
		                                    scope == SCOPE_OF_SUB_GROUP ? SCOPE_ITEM : valid_scope(scope) };
}

const struct gathering *hook_stop(uint64_t number, uint64_t word)
{
	struct item *item = this_run->item;
	item->stop = number;
	item->given = word;
	item_stop(ITEM_AT_STOP);
	return &item->group->gatherings[(item - item->group->items) / HOST_SUB_GROUP_SIZE];
}

static void report_absence(const struct item *present_lane, const struct item *absent)
{
	if (!report_is_new("divergence", present_lane->meeting.site, 0))
		return;
	report_begin(TAG_ERROR, "divergence", "only a part of a sub-group calls a function that all of it must call");
	report_deed(TAG_ACCESS, record_of(&present_lane->party, present_lane->meeting.site), "the function, called");
	report_text(TAG_NOTE, 0, "%s %s", describe_agent(record_of(&absent->party, 0)),
	            absent->state == ITEM_DONE ? "has returned" : "has gone another way");
	report_end("Move the call out of the branch, or use its sub_group_non_uniform_ form if it has one.");
}

static void pool(struct item *first, uint32_t lanes, enum space space)
{
	struct clock *pooled = NULL;
	for_each_lane (lane, first, lanes)
		clock_join(&pooled, lane->party.knows[space]);
	for_each_lane (lane, first, lanes)
		clock_set(&pooled, lane->party.agent, present);
	present++;
	for_each_lane (lane, first, lanes)
		clock_assign(&lane->party.knows[space], pooled);
	clock_assign(&pooled, NULL);
}

static void meet(struct item *first, const struct item *end, uint32_t lanes)
{
	const struct item *leader = first + __builtin_ctz(lanes);
	struct meeting meeting = leader->meeting;
	model_lock();
	for (const struct item *lane = first; lane < end; lane++)
		if (!(lanes >> (lane - first) & 1))
			report_absence(leader, lane);
	uint32_t fencing = meeting.scope > SCOPE_ITEM ? lanes : 0;
	for_each_lane (lane, first, fencing)
		fence_step(&lane->party, meeting.site, meeting.flags, ORDER_ACQUIRE, meeting.scope);
	if (meeting.flags & FENCE_GLOBAL)
		pool(first, lanes, SPACE_GLOBAL);
	if (meeting.flags & FENCE_LOCAL)
		pool(first, lanes, SPACE_LOCAL);
	for_each_lane (lane, first, fencing)
		fence_step(&lane->party, meeting.site, meeting.flags, ORDER_RELEASE, meeting.scope);
	model_unlock();
}

bool sub_group_pass_stop(struct item *first, const struct item *end)
{
	uint32_t earliest = UINT32_MAX, lanes = 0;
	for (const struct item *lane = first; lane < end; lane++) {
		if (lane->state != ITEM_AT_STOP || lane->stop > earliest)
			continue;
		lanes = (lane->stop == earliest ? lanes : 0) | 1u << (lane - first);
		earliest = lane->stop;
	}
	if (lanes && first[__builtin_ctz(lanes)].meeting.site)
		meet(first, end, lanes);
	struct gathering *gathering = &first->group->gatherings[(first - first->group->items) / HOST_SUB_GROUP_SIZE];
	gathering->active_lanes = lanes;
	for_each_lane (lane, first, lanes) {
		gathering->words[lane - first] = lane->given;
		lane->meeting.site = 0;
		lane->state = ITEM_GOING;
	}
	return lanes;
}
