/* Calls whose replies can be checked. A request is from one to LONGEST_CALL words, each its id plus the word's number.
 * The reply has them scrambled. */
#pragma once

#include "kernels/stress/shared.h"

#define LONGEST_CALL 12

struct calling {
	tandem_uint calls_per_caller, by_groups;
	tandem_uint hasty_polls; /* every other call has only this timeout, unless it is 0 */
	tandem_ulong kernel_timeout;
};

/* A call's id is its caller's number * calls_per_caller + its own number. */
struct outcome {
	atomic_uint served;
	tandem_uint status, is_right;
};

static inline tandem_uint words_of_call(tandem_uint id)
{
	return 1 + scramble(id) % LONGEST_CALL;
}

static inline bool is_hasty(struct calling calling, tandem_uint id)
{
	return calling.hasty_polls && id % 2;
}
