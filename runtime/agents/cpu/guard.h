/* Running a kernel so that its faults, and requests to stop, lead back to the caller.
 *
 * The process's handlers for fault signals are ours. Whatever does not come from a kernel goes on to the handler
 * that ours displaced. */
#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>

#include "util/macros.h"

#define GUARD_STACK_BYTES ((size_t)16 << 20)

struct fault {
	int signal_number; /* 0 if the kernel was stopped, and did not fault */
	void *address;
	const void *instruction;
	bool is_stack_overflow, lacks_address;
};

struct guard;

/* For a thread of the application's that runs kernels: see visit.h. */
struct guest_ops {
	void (*signalled)(struct guard *guard, bool is_in_kernel); /* in the handler of guard_signal() */
	void (*leave)(struct guard *guard);
};

/* One for each thread that runs kernels. */
struct guard {
	sigjmp_buf way_out;
	const _Atomic bool *_Atomic stop;      /* set while the thread may be made to leave */
	const struct guest_ops *_Atomic guest; /* NULL on a thread of our own */
	struct fault fault;
	void *signal_stack;
};

struct guard_saved {
	struct guard *guard;
	stack_t signal_stack;
};

bool guard_init(struct guard *guard);
void guard_finish(struct guard *guard);

/* Between these two the guard is the calling thread's. */
void guard_take(struct guard *guard, struct guard_saved *saved);
void guard_drop(const struct guard_saved *saved);

/* Before anything that may take long: if the caller is a guest, this returns on a thread of our own. */
void guard_release_guest(void);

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
void guard_signal(pthread_t thread);
