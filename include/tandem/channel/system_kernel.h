/* What a work-item asks of its device. system_host.h has the same functions. */
#ifndef TANDEM_CHANNEL_SYSTEM_KERNEL_H
#define TANDEM_CHANNEL_SYSTEM_KERNEL_H

#include "layout.h"

#define TANDEM_VISITOR_ 1
#define TANDEM_WAVE_SLEEP_NS_ 4000u /* about the longest that a wave can sleep */

#if defined(cl_tandem_signal) && !defined(__AMDGCN__)
#define TANDEM_IS_THREAD_ 1 /* a kernel on Tandem's CPU device sleeps and wakes as the host does */
#else
#define TANDEM_IS_THREAD_ 0
#endif

#ifndef tandem_assert /* on another driver it has no message */
#define tandem_assert(condition) ((condition) ? (void)0 : __builtin_trap())
#endif

/* Lets time pass without touching shared memory. No processor does more than four rounds in a nanosecond. */
TANDEM_INLINE_ void tandem_idle_(uint rounds)
{
	for (volatile uint round = 0; round < rounds; round++)
		continue;
}

TANDEM_INLINE_ uint tandem_core_(void)
{
#if TANDEM_IS_THREAD_
	return __tandem_core() + 1;
#else
	return 0;
#endif
}

TANDEM_INLINE_ void tandem_relax_(void)
{
#ifdef cl_tandem_signal
	tandem_sleep(0);
#endif
}

TANDEM_INLINE_ void tandem_read_ahead_(__global const void *slot, size_t ready_bytes)
{
	(void)slot, (void)ready_bytes;
}

TANDEM_FUNCTION_ void tandem_nap_(uint ns)
{
#if TANDEM_IS_THREAD_
	tandem_sleep(ns);
#elif defined(cl_tandem_signal)
	for (uint slept_ns = 0; slept_ns < ns; slept_ns += TANDEM_WAVE_SLEEP_NS_)
		tandem_sleep(TANDEM_WAVE_SLEEP_NS_);
#else
	tandem_idle_(4 * ns);
#endif
}

TANDEM_INLINE_ uint tandem_doze_(tandem_gate_ gate, uint seen, uint ns)
{
#if TANDEM_IS_THREAD_
	return __tandem_futex_wait(&tandem_bed_of_(gate)->sleep, gate.is_shared, seen, ns);
#else
	(void)gate, (void)seen;
	return ns;
#endif
}

TANDEM_INLINE_ void tandem_wake_descriptors_(tandem_gate_ gate)
{
#ifdef cl_tandem_signal
	tandem_signal_add(gate.control->signals[gate.side], 1);
#endif
	(void)gate;
}

/* A GPU has only its interrupt, on which the driver wakes threads and descriptors alike. */
TANDEM_INLINE_ void tandem_wake_threads_(tandem_gate_ gate)
{
#if TANDEM_IS_THREAD_
	__tandem_futex_wake(&tandem_bed_of_(gate)->sleep, gate.is_shared);
#else
	tandem_wake_descriptors_(gate);
#endif
}

TANDEM_INLINE_ bool tandem_take_leave_(__global const tandem_control_ *control)
{
	(void)control;
	return false;
}

TANDEM_INLINE_ void tandem_count_hold_(tandem_gate_ gate, int change)
{
	(void)gate, (void)change;
}

TANDEM_INLINE_ void tandem_show_life_(void)
{
#ifdef cl_tandem_signal
	tandem_keep_alive();
#endif
}

TANDEM_INLINE_ void tandem_refuse_version_(void)
{
#ifdef cl_tandem_signal
	tandem_fail("a flag or channel was made with another version of tandem/channel.h; rebuild the host's program");
#endif
}

/* Lets some tens of nanoseconds pass for each round. A processor's caches share a word out well enough without it. */
TANDEM_INLINE_ void tandem_stand_back_(uint rounds)
{
#if TANDEM_IS_THREAD_
	(void)rounds;
#elif defined(cl_tandem_signal)
	for (uint round = 0; round < rounds; round++)
		tandem_relax_();
#else
	tandem_idle_(rounds);
#endif
}

TANDEM_INLINE_ uint tandem_group_size_(void)
{
	return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

/* Whether no other lane can be in lockstep with this one. On a GPU the shortcut is not worth its code. */
TANDEM_INLINE_ bool tandem_runs_alone_(void)
{
#ifdef __AMDGCN__
	return false;
#else
	return tandem_group_size_() == 1;
#endif
}

/* Returns `again`, but hides that from the optimiser. It could otherwise move a loop's last commit behind the loop,
 * where a lane waits for the rest of its wave, which may in turn be waiting for that commit. */
TANDEM_INLINE_ bool tandem_loop_again_(bool again)
{
#ifdef __AMDGCN__
	uint hidden = again;
	__asm__ volatile("" : "+v"(hidden));
#else
	volatile uint hidden = again;
#endif
	return hidden;
}

#endif
