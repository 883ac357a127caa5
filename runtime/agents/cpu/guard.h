/* Running a kernel so that its faults, and requests to stop, lead back to the caller.
 *
 * The process's handlers for fault signals are ours. Whatever does not come from a kernel goes on to the handler
 * that ours displaced. */
#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "util/macros.h"

#define GUARD_STACK_BYTES ((size_t)16 << 20)

struct fault {
	int signal_number; /* 0 if the kernel was stopped, and did not fault */
	void *address;
	const void *instruction;
	bool is_stack_overflow, lacks_address;
};

/* One for each thread that runs kernels. */
struct guard {
	sigjmp_buf way_out;
	const _Atomic bool *_Atomic stop; /* set while the thread may be made to leave */
	struct fault fault;
	void *signal_stack;
};

bool guard_init(struct guard *guard);
void guard_finish(struct guard *guard);

/* The body of a thread that runs kernels: calls `run` with the guard in force, in the default floating-point mode. */
void guard_thread(struct guard *guard, void (*run)(void *argument), void *argument);

/* Puts our handlers in front of any that the application has set since. */
void guard_claim_signals(void);

/* Whether the handler of SIGSEGV is still ours. It takes one system call. */
bool guard_holds_memory_faults(void);

/* False, with guard->fault filled in, if `run` faulted or was stopped. */
bool guard_call(struct guard *guard, const _Atomic bool *stop, void (*run)(void *argument), void *argument);

/* Calls `run` from inside a kernel with stopping held off, so that it may take locks. */
void guard_call_out(void (*run)(void *argument), void *argument);

/* Stops the thread's kernel, if it is in one whose stop flag is set. It may have no effect: repeat it until it has. */
void guard_interrupt(const struct guard *guard, pthread_t thread);
