/* A knock is a signal, which must never reach a guest that has left. So the door says whether one may be sent, and
 * cannot be shut while one is on its way. */
#include "runtime/agents/cpu/visit.h"

#include <string.h>

#include "util/float_environment.h"
#include "util/sysfs.h"
#include "util/thread.h"

static struct visit *visit_of(struct guard *guard)
{
	return container_of(guard, struct visit, runner.guard);
}

static void shut_door(struct visit *visit)
{
	enum door door = DOOR_OPEN;
	while (!atomic_compare_exchange_strong(&visit->door, &door, DOOR_SHUT) && door == DOOR_KNOCKED) {
		sched_yield();
		door = DOOR_OPEN;
	}
	visit->runner.guard.guest = NULL;
}

/* Returns on the queue's thread. That takes the guard only here, since a signal would overwrite the guard's stack while
 * the thread is on another. */
static void break_off(struct guard *guard)
{
	struct visit *visit = visit_of(guard);
	shut_door(visit);
	fiber_yield(&visit->fiber);
	guard_take(guard, &visit->saved);
}

static void answer_knock(struct guard *guard, bool is_in_kernel)
{
	atomic_store(&visit_of(guard)->door, is_in_kernel ? DOOR_SHUT : DOOR_OPEN);
	if (is_in_kernel)
		break_off(guard);
}

static void receive_guests(struct fiber *fiber)
{
	static const struct guest_ops guest_ops = { answer_knock, break_off };
	struct visit *visit = container_of(fiber, struct visit, fiber);
	struct runner *runner = &visit->runner;
	for (;;) {
		runner->guard.guest = &guest_ops;
		guard_take(&runner->guard, &visit->saved);
		/* Release, paired with the knock, which reads the guest's thread. */
		atomic_store_explicit(&visit->door, DOOR_OPEN, memory_order_release);
		runner->body(runner);
		shut_door(visit);
		visit->has_ended = true;
		fiber_yield(fiber);
	}
}

/* A debugger would stop at every knock, and a breakpoint in a kernel would bring one. */
static bool is_debugged(void)
{
	char status[SYSFS_FILE_BYTES];
	sysfs_read("/proc/self/status", status);
	return !strstr(status, "\nTracerPid:\t0\n");
}

bool visit_prepare(struct visit *visit, void (*body)(struct runner *runner))
{
	if (visit->is_ready || visit->is_impossible)
		return visit->is_ready;
	visit->is_ready = fibers_are_possible() && !is_debugged() && runner_init_with_stack(&visit->runner, body);
	visit->is_impossible = !visit->is_ready;
	if (visit->is_ready)
		fiber_init(&visit->fiber, visit->runner.stack, GUARD_STACK_BYTES, receive_guests);
	return visit->is_ready;
}

void visit_finish(struct visit *visit)
{
	if (!visit->is_ready)
		return;
	fiber_finish(&visit->fiber);
	runner_finish(&visit->runner);
}

void visit_resume(struct visit *visit)
{
	fiber_resume(&visit->fiber);
	guard_drop(&visit->saved);
}

bool visit_begin(struct visit *visit, struct guest *guest)
{
	thread_block_signals(&guest->signals);
	guest->float_environment = use_default_float_environment();
	visit->runner.thread = pthread_self();
	visit->has_ended = false;
	visit_resume(visit);
	return visit->has_ended;
}

void visit_leave(const struct guest *guest)
{
	fesetenv(&guest->float_environment);
	pthread_sigmask(SIG_SETMASK, &guest->signals, NULL);
}

void visit_knock(struct visit *visit)
{
	enum door open = DOOR_OPEN;
	if (atomic_compare_exchange_strong(&visit->door, &open, DOOR_KNOCKED))
		guard_signal(visit->runner.thread);
}
