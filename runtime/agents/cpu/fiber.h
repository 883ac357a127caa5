/* A stack with a call in progress, which threads may take turns to run. Unlike swapcontext(), a switch leaves the
 * signal mask alone, and the sanitizers can follow it. */
#pragma once

#include "util/macros.h"

struct fiber {
	void *stack_pointer; /* of the side that is not running */
	void *stack;
	size_t stack_bytes;
	void (*body)(struct fiber *fiber);

	/* What the sanitizers know of the two sides. */
	void *own_state, *callers_state;
	const void *callers_stack;
	size_t callers_stack_bytes;
};

/* False where the processor keeps a shadow stack, which a switch would contradict. */
bool fibers_are_possible(void);

/* `body` never returns. */
void fiber_init(struct fiber *fiber, void *stack, size_t stack_bytes, void (*body)(struct fiber *fiber));
void fiber_finish(struct fiber *fiber);

/* Runs the fiber from where it was, until it calls fiber_yield(). */
void fiber_resume(struct fiber *fiber);
void fiber_yield(struct fiber *fiber);
