/* The signals that stand for commands while they are on a ring. All under the scheduler's lock. */
#pragma once

#include <hsa/hsa.h>

/* When a ring fails or is stopped, the runtime makes its signals negative: waiters wake, but no barrier passes. */
enum {
	COMPLETION_DONE = 0,
	COMPLETION_PENDING = 1,
};

struct completion {
	hsa_signal_t signal;
	uint32_t pins; /* its command, and each barrier packet or sleeper that looks at it */
	struct completion *next_free;
};

/* A pending one with one pin, or NULL. */
struct completion *completion_take(void);

/* Asks for the cache line of the signal that will be taken next. */
void completion_prefetch(void);

struct completion *completion_pin(struct completion *completion);
void completion_unpin(struct completion *completion);
