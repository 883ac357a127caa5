/* What a host thread asks of the system. system_kernel.h has the same functions. */
#ifndef TANDEM_CHANNEL_SYSTEM_HOST_H
#define TANDEM_CHANNEL_SYSTEM_HOST_H

#include <linux/futex.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>

#include "layout.h"

#define TANDEM_NS_PER_S_ 1000000000u
#define TANDEM_VISITOR_ 0

/* What stands behind a flag or channel in this process: Tandem's driver, or the link to the process that has it. */
typedef struct tandem_keeper_ {
	/* Makes that side's descriptors readable, in every process. */
	void (*ring)(struct tandem_keeper_ *keeper, uint32_t side);
	/* Empties the side's descriptor. False if it has none, and nothing else has come to light. */
	bool (*clear)(struct tandem_keeper_ *keeper, uint32_t side);
	/* These two return a descriptor, or -1 with errno. */
	int (*descriptor)(struct tandem_keeper_ *keeper, uint32_t side);
	int (*export_side)(struct tandem_keeper_ *keeper, uint32_t side, const void *ticket, size_t bytes);
	/* The next two are a client's alone. One fails the channel if its owner is gone. */
	void (*check_owner)(struct tandem_keeper_ *keeper);
	void (*take_leave)(struct tandem_keeper_ *keeper);
	void (*release)(struct tandem_keeper_ *keeper);
	tandem_atomic_ holds; /* see tandem_count_hold_() */
} tandem_keeper_;

/* Their headers hide them from strict C, and would bring names that a program may use for its own. */
long tandem_syscall_(long number, ...) __asm__("syscall");
int tandem_sched_getcpu_(void) __asm__("sched_getcpu");

/* The caller's core, counted from 1; 0 if it has none. */
TANDEM_INLINE_ uint32_t tandem_core_(void)
{
	return (uint32_t)(tandem_sched_getcpu_() + 1);
}

TANDEM_INLINE_ tandem_keeper_ *tandem_keeper_of_(const tandem_control_ *control)
{
	return (tandem_keeper_ *)(uintptr_t)control->keeper;
}

TANDEM_FUNCTION_ uint64_t tandem_now_ns_(void)
{
	struct timespec now;
#ifdef CLOCK_MONOTONIC
	clock_gettime(CLOCK_MONOTONIC, &now);
#else
	timespec_get(&now, TIME_UTC); /* all that strict C11 has */
#endif
	return (uint64_t)now.tv_sec * TANDEM_NS_PER_S_ + (uint64_t)now.tv_nsec;
}

TANDEM_INLINE_ void tandem_relax_(void)
{
#ifdef __x86_64__
	__builtin_ia32_pause();
#endif
}

/* It keeps clear of the end of what is ready, since it would take those lines from the sender. */
TANDEM_INLINE_ void tandem_read_ahead_(const void *slot, size_t ready_bytes)
{
	const size_t distance = 3 * (size_t)TANDEM_CHANNEL_ALIGNMENT;
	if (ready_bytes > distance + TANDEM_CHANNEL_ALIGNMENT)
		__builtin_prefetch(tandem_offset_(slot, distance));
}

/* For at least `ns`, which is below a second. */
TANDEM_FUNCTION_ void tandem_nap_(uint32_t ns)
{
	struct timespec left = { 0, (long)ns };
	while (thrd_sleep(&left, &left) == -1)
		continue;
}

/* Linux has shared futexes only in ordinary pages, which a GPU's own memory is not. */
TANDEM_FUNCTION_ void tandem_futex_(tandem_gate_ gate, long operation, long value, const struct timespec *timeout)
{
	tandem_syscall_(SYS_futex, &tandem_bed_of_(gate)->sleep,
	                gate.is_shared ? operation : operation | FUTEX_PRIVATE_FLAG, value, timeout);
}

/* Sleeps while the side's word is `seen`. Returns for how long, which a host thread reads off its clock instead. */
TANDEM_FUNCTION_ uint32_t tandem_doze_(tandem_gate_ gate, uint32_t seen, uint32_t ns)
{
	struct timespec timeout = { 0, (long)ns };
	tandem_futex_(gate, FUTEX_WAIT, seen, &timeout);
	tandem_keeper_ *keeper = tandem_keeper_of_(gate.control);
	if (keeper->check_owner && tandem_load_(&tandem_bed_of_(gate)->sleep, TANDEM_RELAXED_) == seen)
		keeper->check_owner(keeper);
	return 0;
}

TANDEM_FUNCTION_ void tandem_wake_threads_(tandem_gate_ gate)
{
	tandem_futex_(gate, FUTEX_WAKE, INT32_MAX, NULL);
}

TANDEM_FUNCTION_ void tandem_wake_descriptors_(tandem_gate_ gate)
{
	tandem_keeper_ *keeper = tandem_keeper_of_(gate.control);
	keeper->ring(keeper, gate.side);
}

/* False unless this process is a client. */
TANDEM_FUNCTION_ bool tandem_take_leave_(const tandem_control_ *control)
{
	tandem_keeper_ *keeper = tandem_keeper_of_(control);
	if (!keeper || !keeper->take_leave)
		return false;
	keeper->take_leave(keeper);
	return true;
}

/* Counts what this process holds that other members of its side wait for: spans, calls, and the side itself during a
 * long record. Relaxed: a process orders its threads' calls before it leaves. */
TANDEM_INLINE_ void tandem_count_hold_(tandem_gate_ gate, int change)
{
	if (gate.is_shared)
		tandem_fetch_(add, &tandem_keeper_of_(gate.control)->holds, (uint32_t)change, TANDEM_RELAXED_);
}

TANDEM_INLINE_ void tandem_show_life_(void)
{
}

TANDEM_INLINE_ void tandem_refuse_version_(void)
{
}

TANDEM_INLINE_ void tandem_stand_back_(uint32_t rounds)
{
	(void)rounds;
}

TANDEM_INLINE_ bool tandem_runs_alone_(void)
{
	return true;
}

TANDEM_INLINE_ bool tandem_loop_again_(bool again)
{
	return again;
}

#endif
