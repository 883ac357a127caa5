/* cl_tandem_signal: HSA signals, and resting while there is nothing to do. */
#include "kernels/host/host.h"
#include "kernels/host/imports.h"

#define NS_PER_S 1000000000

/* Linux's numbers on x86-64. */
#define SYS_FUTEX 202
#define FUTEX_WAIT 0
#define FUTEX_WAKE 1
#define FUTEX_PRIVATE 128
#define CLOCK_MONOTONIC 1

/* The start of an amd_signal_t, to which a signal's handle points. */
struct signal {
	long kind;
	long value;
};

struct timespec {
	long seconds, nanoseconds;
};

int __tandem_nanosleep(const struct timespec *duration, struct timespec *left) IMPORTED(nanosleep);
int __tandem_clock_gettime(int clock, struct timespec *now) IMPORTED(clock_gettime);
long __tandem_futex(long call, global void *word, long operation, long value, const struct timespec *timeout)
        IMPORTED(syscall);
int __tandem_sched_getcpu(void) IMPORTED(sched_getcpu);
void spin_pause(void) __asm("llvm.x86.sse2.pause");

/* OpenCL C has no function pointers, so the compiler turns this into `function(argument)`. */
void __tandem_call(void *function, ulong argument);

/* Both are releases, paired with the acquire of whoever waits on the signal. They are sequentially consistent too,
 * so that the runtime cannot look for sleepers before the value is visible. */
void tandem_signal_add(ulong signal, long value)
{
	__atomic_fetch_add(&((global struct signal *)signal)->value, value, __ATOMIC_SEQ_CST);
	__tandem_call(__tandem_item_signal_changed(), signal);
}

void tandem_signal_store(ulong signal, long value)
{
	__atomic_store_n(&((global struct signal *)signal)->value, value, __ATOMIC_SEQ_CST);
	__tandem_call(__tandem_item_signal_changed(), signal);
}

void tandem_sleep(uint ns)
{
	struct timespec duration = { ns / NS_PER_S, ns % NS_PER_S };
	if (ns)
		__tandem_nanosleep(&duration, NULL);
	else
		spin_pause();
}

static ulong now_ns(void)
{
	struct timespec now;
	__tandem_clock_gettime(CLOCK_MONOTONIC, &now);
	return now.seconds * NS_PER_S + now.nanoseconds;
}

uint __tandem_futex_wait(global void *word, bool is_shared, uint seen, uint ns)
{
	struct timespec timeout = { ns / NS_PER_S, ns % NS_PER_S };
	ulong start_ns = now_ns();
	__tandem_futex(SYS_FUTEX, word, is_shared ? FUTEX_WAIT : FUTEX_WAIT | FUTEX_PRIVATE, seen, &timeout);
	return min(now_ns() - start_ns, (ulong)ns);
}

void __tandem_futex_wake(global void *word, bool is_shared)
{
	__tandem_futex(SYS_FUTEX, word, is_shared ? FUTEX_WAKE : FUTEX_WAKE | FUTEX_PRIVATE, INT_MAX, NULL);
}

int __tandem_core(void)
{
	return __tandem_sched_getcpu();
}

global char *__tandem_queue(void)
{
	return (global char *)__tandem_item_queue();
}
