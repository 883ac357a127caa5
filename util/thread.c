#include "util/thread.h"

#include <linux/futex.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/float_environment.h"
#include "util/macros.h"

#define THREAD_NAME_BYTES 16
#define CLOCK_KIND_BITS 3

void thread_block_signals(sigset_t *previous)
{
	/* A fault raised while its signal is blocked ends the process without running any handler. */
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP };
	sigset_t blocked;
	sigfillset(&blocked);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

int thread_start(pthread_t *thread, const char *name, size_t stack_bytes, void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	if (stack_bytes)
		pthread_attr_setstacksize(&attributes, stack_bytes);

	sigset_t callers;
	thread_block_signals(&callers);
	fenv_t environment = use_default_float_environment();
	int error = pthread_create(thread, &attributes, run, argument);
	fesetenv(&environment);
	pthread_sigmask(SIG_SETMASK, &callers, NULL);
	pthread_attr_destroy(&attributes);
	if (!error)
		pthread_setname_np(*thread, name);
	return -error;
}

void thread_title(pthread_t thread, char title[THREAD_TITLE_BYTES])
{
	char name[THREAD_NAME_BYTES] = "";
	pthread_getname_np(thread, name, sizeof(name));
	/* glibc has no call for another thread's id, but Linux makes the id of its clock from it. */
	clockid_t clock = 0;
	pthread_getcpuclockid(thread, &clock);
	snprintf(title, THREAD_TITLE_BYTES, "%u (%s)", ~(unsigned)clock >> CLOCK_KIND_BITS, name);
}

void futex_wait(_Atomic uint32_t *word, uint32_t seen, uint64_t deadline_ns)
{
	struct timespec deadline = timespec_from_ns(deadline_ns);
	syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, seen, deadline_ns == NO_DEADLINE ? NULL : &deadline, NULL,
	        FUTEX_BITSET_MATCH_ANY);
}

void futex_wake(_Atomic uint32_t *word, int sleeper_count)
{
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, sleeper_count, NULL, NULL, 0);
}
