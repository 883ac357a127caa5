/* The signals that stand for commands while they are on a ring. All but completions_reserve() are for callers that hold
 * the scheduler's lock. */
#pragma once

#include <hsa/hsa.h>

#include "clshim/api/status.h"

/* When a ring fails or is stopped, the runtime makes its signals negative: waiters wake, but no barrier passes. */
enum {
	COMPLETION_DONE = 0,
	COMPLETION_PENDING = 1,
};

enum completion_kind {
	COMPLETION_LOUD,
	COMPLETION_QUIET, /* a GPU raises no interrupt for it, so a waiter looks every few milliseconds */
	COMPLETION_KINDS,
};

struct completion {
	hsa_signal_t signal;
	enum completion_kind kind;
	uint32_t pins; /* its command, and each barrier packet or sleeper that looks at it */
	struct completion *next_free;
};

/* Sees to it that so many exist. They are kept for good. */
MUST_CHECK cl_int completions_reserve(enum completion_kind kind, size_t count);
size_t completions_left(enum completion_kind kind);

/* A pending one with one pin. The caller knows that one is left. */
struct completion *completion_take(enum completion_kind kind);

/* Asks for the cache line of the signal that will be taken next. */
void completion_prefetch(void);

struct completion *completion_pin(struct completion *completion);
void completion_unpin(struct completion *completion);

static inline bool completion_is_done(const struct completion *completion)
{
	return hsa_signal_load_scacquire(completion->signal) == COMPLETION_DONE;
}
