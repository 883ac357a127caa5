/* A stack of its own for each work-item that has begun and not ended. */
#pragma once

#include "util/macros.h"

struct fiber {
	void *stack_pointer;
	char *stack; /* followed by as many bytes that say which of it are unwritten */
	size_t bytes;
	struct fiber *next;
};

/* The first switch to a new one calls `body`, which never returns. One that was given back goes on where it stopped.
 * The caller of both holds the lock. */
struct fiber *fiber_take(size_t variable_bytes, void (*body)(void));
void fiber_give_back(struct fiber *fiber);

void fiber_switch(void **from, void *to);

static inline bool fiber_holds(const struct fiber *fiber, const void *address)
{
	return (uintptr_t)address - (uintptr_t)fiber->stack < fiber->bytes;
}
