/* A clock says, for each agent, up to what time its deeds are known. NULL is the empty one.
 *
 * Clocks are tries that share their nodes. A copy costs nothing, and a join only as much as the two differ, so ten
 * million work-items can pass their knowledge through one counter. */
#pragma once

#include <stdint.h>

#define CLOCK_DIGIT_BITS 3
#define CLOCK_WAYS (1 << CLOCK_DIGIT_BITS)

struct clock {
	uint32_t references;
	uint32_t shift;  /* of this node's digit in a key; 0 in a leaf */
	uint64_t prefix; /* the digits before it */
	union {
		struct clock *children[CLOCK_WAYS];
		uint64_t times[CLOCK_WAYS];
	};
};

static inline uint64_t clock_get(const struct clock *clock, uint64_t key)
{
	while (clock && key >> clock->shift >> CLOCK_DIGIT_BITS == clock->prefix) {
		if (!clock->shift)
			return clock->times[key % CLOCK_WAYS];
		clock = clock->children[(key >> clock->shift) % CLOCK_WAYS];
	}
	return 0;
}

/* Each variable that points to a clock holds a reference. */
void clock_assign(struct clock **clock, struct clock *value);
void clock_set(struct clock **clock, uint64_t key, uint64_t time);
void clock_join(struct clock **clock, struct clock *other);
/* Removes the keys that differ from `key` only in their lowest `bits`, which are whole digits. */
void clock_forget(struct clock **clock, uint64_t key, unsigned bits);
