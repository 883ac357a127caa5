/* Spinning before a sleep. It pays while whoever will end the wait runs on another core, and is cut short otherwise. */
#pragma once

#include "util/clock.h"
#include "util/macros.h"
#include "util/thread.h"

/* Whoever gets no wake-up looks after the first of these, and then ever more seldom. */
#define FIRST_POLL_NS (50 * NS_PER_US)
#define LONGEST_POLL_NS (4 * NS_PER_MS)

/* About twice what a sleep and a wake-up cost, so that two threads that take turns find back to spinning. */
#define SPIN_NS (100 * NS_PER_US)

/* Between looks at the clock: under a microsecond. */
#define SPIN_ROUNDS 32

struct spin {
	uint64_t budget_ns;
	uint64_t deadline_ns;
	uint32_t rounds;
};

bool spin_may_go_on(struct spin *spin);

/* Pauses, and says whether to look again. */
static inline bool spin_again(struct spin *spin)
{
	cpu_relax();
	return ++spin->rounds % SPIN_ROUNDS || spin_may_go_on(spin);
}

/* Tells this thread's next spin whether the thread was last woken from its own core. */
void spin_note_shared_core(bool shared);

/* While a dispatch has work for every core, all spinning would be at its cost. */
void spin_forbid(void);
void spin_allow(void);
