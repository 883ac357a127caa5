/* cl_tandem_signal: HSA signals, and resting while there is nothing to do. */
#include "kernels/host/host.h"

#define NS_PER_S 1000000000

/* The start of an amd_signal_t, to which a signal's handle points. */
struct signal {
	long kind;
	long value;
};

struct timespec {
	long seconds, nanoseconds;
};

int __tandem_nanosleep(const struct timespec *duration, struct timespec *left) __asm("nanosleep");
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
