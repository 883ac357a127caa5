/* Guessing from a kernel's last dispatches whether helpers would pay for its next. Long dispatches are always shared.
 * For short ones it depends on the data's caches and on whether other cores are free, so it is found by trying. */
#pragma once

#include "util/clock.h"
#include "util/macros.h"

/* The least work, on one core, that can be finished sooner with helpers: those that spin, and those that sleep. */
#define WORTH_SHARING_NS (5 * NS_PER_US)
#define WORTH_WAKING_NS (60 * NS_PER_US)

struct estimate {
	float ns_per_item; /* on one core; 0 if that is not known */
	uint16_t pause;    /* for how many dispatches sharing is left off when it next does not pay */
	uint16_t pause_left;
};

struct outcome {
	float items;
	float work_ns;    /* what one core would have taken, going by the processor's share */
	float elapsed_ns; /* with inviting the helpers and waiting for them */
	bool was_shared;
};

static inline bool estimate_is_brief(const struct estimate *estimate, float items)
{
	return estimate->ns_per_item > 0 && estimate->ns_per_item * items < (float)WORTH_WAKING_NS;
}

bool estimate_favours_sharing(struct estimate *estimate, float items, bool has_helpers_at_hand);
void estimate_learn(struct estimate *estimate, const struct outcome *outcome);
