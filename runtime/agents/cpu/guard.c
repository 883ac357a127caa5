#include "runtime/agents/cpu/guard.h"

#include <signal.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime/agents/cpu/operand.h"

#define SIGNAL_STACK_BYTES ((size_t)128 << 10)

/* How far from the stack pointer a push or a probe of the stack may fault. */
#define STACK_FAULT_REACH_BYTES ((uintptr_t)64 << 10)

/* A signal that we handle anyway, so that stopping takes no other away from the application. */
#define STOP_SIGNAL SIGFPE

/* An application may displace our handler and pass on to it what is not its own. When we displace that one in turn,
 * we must not be the same function again, or the two would pass a signal to each other for ever. */
#define GENERATIONS 8

typedef void signal_handler(int number, siginfo_t *info, void *context);

static const int fault_signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };

static pthread_mutex_t claim_lock = PTHREAD_MUTEX_INITIALIZER;
static struct sigaction displaced[NSIG][GENERATIONS];
static unsigned generation_count[NSIG];

/* A key, since the first use of a thread-local variable may allocate, which a signal handler must not. */
static pthread_key_t guard_key;

static void pass_on(struct sigaction *action, int number, siginfo_t *info, void *context)
{
	bool was_sent = info->si_code <= 0;
	if (action->sa_handler == SIG_IGN && was_sent)
		return;
	if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
		signal(number, SIG_DFL);
		if (was_sent || number == SIGTRAP) /* any other comes again when the instruction does */
			raise(number);
		return;
	}
	struct sigaction called = *action;
	if (action->sa_flags & SA_RESETHAND)
		action->sa_handler = SIG_DFL;
	if (called.sa_flags & SA_SIGINFO)
		called.sa_sigaction(number, info, context);
	else
		called.sa_handler(number);
}

static struct fault describe_fault(int number, const siginfo_t *info, const ucontext_t *context)
{
	uintptr_t stack_pointer = context->uc_mcontext.gregs[REG_RSP];
	struct fault fault = {
		.signal_number = number,
		.address = info->si_addr,
		.instruction = (const void *)context->uc_mcontext.gregs[REG_RIP],
	};
	/* The processor gives no address for one that is not canonical, or not aligned as the instruction demands. */
	if (info->si_code == SI_KERNEL && (number == SIGSEGV || number == SIGBUS)) {
		fault.address = (void *)operand_address(&context->uc_mcontext);
		fault.lacks_address = !fault.address;
		return fault;
	}
	uintptr_t above_reach = (uintptr_t)info->si_addr - (stack_pointer - STACK_FAULT_REACH_BYTES);
	fault.is_stack_overflow = number == SIGSEGV && above_reach < 2 * STACK_FAULT_REACH_BYTES;
	return fault;
}

static _Noreturn void leave_kernel(struct guard *guard, struct fault fault)
{
	atomic_store_explicit(&guard->stop, NULL, memory_order_relaxed);
	guard->fault = fault;
	siglongjmp(guard->way_out, 1);
}

static void handle(unsigned generation, int number, siginfo_t *info, void *context)
{
	struct guard *guard = pthread_getspecific(guard_key);
	const _Atomic bool *stop = guard ? atomic_load_explicit(&guard->stop, memory_order_relaxed) : NULL;
	if (guard && number == STOP_SIGNAL && info->si_code == SI_TKILL && info->si_pid == getpid()) {
		const struct guest_ops *guest = guard->guest;
		if (guest)
			guest->signalled(guard, stop);
		else if (stop && atomic_load(stop))
			leave_kernel(guard, (struct fault){ 0 });
	} else if (stop && info->si_code > 0) {
		leave_kernel(guard, describe_fault(number, info, context));
	} else {
		pass_on(&displaced[number][generation], number, info, context);
	}
}

#define DEFINE_HANDLER(generation)                                                                                     \
	static void handle_##generation(int number, siginfo_t *info, void *context)                                    \
	{                                                                                                              \
		handle(generation, number, info, context);                                                             \
	}

DEFINE_HANDLER(0)
DEFINE_HANDLER(1)
DEFINE_HANDLER(2)
DEFINE_HANDLER(3)
DEFINE_HANDLER(4)
DEFINE_HANDLER(5)
DEFINE_HANDLER(6)
DEFINE_HANDLER(7)

static signal_handler *const handlers[GENERATIONS] = {
	handle_0, handle_1, handle_2, handle_3, handle_4, handle_5, handle_6, handle_7,
};

/* The generation that `present` is, or has been displaced by before, or else the next. */
static unsigned choose_generation(int number, const struct sigaction *present)
{
	unsigned generation = 0;
	while (generation < generation_count[number] && present->sa_sigaction != handlers[generation] &&
	       present->sa_sigaction != displaced[number][generation].sa_sigaction)
		generation++;
	if (generation == generation_count[number] && generation < GENERATIONS)
		displaced[number][generation_count[number]++] = *present;
	return generation;
}

static void claim_signal(int number)
{
	struct sigaction present;
	sigaction(number, NULL, &present);
	unsigned generation = choose_generation(number, &present);
	/* An application that saves and restores our handler with signal() drops its flags. */
	if (generation == GENERATIONS ||
	    (present.sa_sigaction == handlers[generation] && (present.sa_flags & SA_SIGINFO)))
		return;
	const struct sigaction *theirs = &displaced[number][generation];
	struct sigaction ours = {
		.sa_sigaction = handlers[generation],
		.sa_mask = theirs->sa_mask,
		.sa_flags = SA_SIGINFO | SA_ONSTACK | (theirs->sa_flags & (SA_NODEFER | SA_RESTART)),
	};
	sigaction(number, &ours, NULL);
}

static void create_key(void)
{
	pthread_key_create(&guard_key, NULL);
}

void guard_claim_signals(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, create_key);
	pthread_mutex_lock(&claim_lock);
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		claim_signal(fault_signals[i]);
	pthread_mutex_unlock(&claim_lock);
}

bool guard_holds_memory_faults(void)
{
	struct sigaction present;
	sigaction(SIGSEGV, NULL, &present);
	for (size_t i = 0; i < GENERATIONS; i++)
		if (present.sa_sigaction == handlers[i])
			return present.sa_flags & SA_SIGINFO;
	return false;
}

bool guard_init(struct guard *guard)
{
	guard_claim_signals();
	atomic_init(&guard->stop, NULL);
	guard->signal_stack = malloc(SIGNAL_STACK_BYTES);
	return guard->signal_stack != NULL;
}

void guard_finish(struct guard *guard)
{
	free(guard->signal_stack);
}

void guard_take(struct guard *guard, struct guard_saved *saved)
{
	sigaltstack(&(stack_t){ .ss_sp = guard->signal_stack, .ss_size = SIGNAL_STACK_BYTES }, &saved->signal_stack);
	saved->guard = pthread_getspecific(guard_key);
	pthread_setspecific(guard_key, guard);
}

void guard_drop(const struct guard_saved *saved)
{
	pthread_setspecific(guard_key, saved->guard);
	sigaltstack(&saved->signal_stack, NULL);
}

void guard_release_guest(void)
{
	struct guard *guard = pthread_getspecific(guard_key);
	const struct guest_ops *guest = guard->guest;
	if (guest)
		guest->leave(guard);
}

/* Saving the signal mask in every call would cost a system call. */
static void unblock_faults(void)
{
	sigset_t faults;
	sigemptyset(&faults);
	for (size_t i = 0; i < ARRAY_SIZE(fault_signals); i++)
		sigaddset(&faults, fault_signals[i]);
	pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

/* Only this thread's signal handler needs to see the flag in order. */
static void allow_leaving(struct guard *guard, const _Atomic bool *stop)
{
	atomic_signal_fence(memory_order_seq_cst);
	atomic_store_explicit(&guard->stop, stop, memory_order_relaxed);
	atomic_signal_fence(memory_order_seq_cst);
}

bool guard_call(struct guard *guard, const _Atomic bool *stop, void (*run)(void *argument), void *argument)
{
	if (sigsetjmp(guard->way_out, false)) {
		unblock_faults();
		return false;
	}
	allow_leaving(guard, stop);
	run(argument);
	allow_leaving(guard, NULL);
	return true;
}

void guard_call_out(void (*run)(void *argument), void *argument)
{
	struct guard *guard = pthread_getspecific(guard_key);
	const _Atomic bool *stop = atomic_load_explicit(&guard->stop, memory_order_relaxed);
	allow_leaving(guard, NULL);
	guard_release_guest();
	run(argument);
	if (atomic_load(stop))
		leave_kernel(guard, (struct fault){ 0 });
	allow_leaving(guard, stop);
}

void guard_signal(pthread_t thread)
{
	guard_claim_signals();
	pthread_kill(thread, STOP_SIGNAL);
}

void guard_interrupt(const struct guard *guard, pthread_t thread)
{
	if (atomic_load_explicit(&guard->stop, memory_order_relaxed))
		guard_signal(thread);
}
