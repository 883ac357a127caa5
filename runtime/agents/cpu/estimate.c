#include "runtime/agents/cpu/estimate.h"

#define LONG_WORK_NS (500 * NS_PER_US)
#define LONGEST_PAUSE 64

/* Sharing has paid if it took no more than this part of the time on one core. */
#define PAYING_SHARE 0.9F

/* A shared dispatch overstates its work, as the cores take cache lines from each other. So the estimate shrinks with
 * each, until sharing seems not to pay and one dispatch is measured alone. */
#define SHRINKAGE 0.98F

bool estimate_favours_sharing(struct estimate *estimate, float items, bool has_helpers_at_hand)
{
	float work_ns = estimate->ns_per_item * items;
	if (work_ns == 0 || work_ns >= LONG_WORK_NS)
		return true;
	if (work_ns < (float)(has_helpers_at_hand ? WORTH_SHARING_NS : WORTH_WAKING_NS))
		return false;
	if (!estimate->pause_left)
		return true;
	estimate->pause_left--;
	return false;
}

void estimate_learn(struct estimate *estimate, const struct outcome *outcome)
{
	float expected_ns = estimate->ns_per_item * outcome->items;
	if (!outcome->was_shared || expected_ns == 0 || outcome->work_ns >= LONG_WORK_NS) {
		estimate->ns_per_item = outcome->work_ns / outcome->items;
		return;
	}
	expected_ns = MIN(expected_ns, outcome->work_ns);
	estimate->ns_per_item = SHRINKAGE * expected_ns / outcome->items;
	if (outcome->elapsed_ns <= PAYING_SHARE * expected_ns) {
		estimate->pause = 0;
	} else {
		estimate->pause = MIN(2 * estimate->pause + 1, LONGEST_PAUSE);
		estimate->pause_left = estimate->pause;
	}
}
