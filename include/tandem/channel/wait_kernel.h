/* How a kernel waits, and how it wakes the host. wait_host.h has the same functions. */
#ifndef TANDEM_CHANNEL_WAIT_KERNEL_H
#define TANDEM_CHANNEL_WAIT_KERNEL_H

#include "layout.h"

#define TANDEM_POLLS_BEFORE_SLEEP_ 4096
#define TANDEM_NS_PER_POLL_ 16
#ifdef __AMDGCN__
#define TANDEM_LONGEST_KERNEL_SLEEP_NS_ 4000 /* about the longest that a wave can sleep */
#else
#define TANDEM_LONGEST_KERNEL_SLEEP_NS_ 2000000
#endif

typedef struct {
	ulong polls_left;
	uint idle_polls; /* since the last progress */
} tandem_wait_;

TANDEM_INLINE_ tandem_wait_ tandem_wait_begin_(ulong timeout)
{
	tandem_wait_ wait = { timeout, 0 };
	return wait;
}

TANDEM_INLINE_ void tandem_wait_progressed_(tandem_wait_ *wait)
{
	wait->idle_polls = 0;
}

/* Lets others have the processor, for a time that grows with the wait. Returns the polls that this stands for. */
TANDEM_INLINE_ uint tandem_back_off_(uint idle_polls, ulong polls_left)
{
#ifdef cl_tandem_signal
	if (idle_polls >= TANDEM_POLLS_BEFORE_SLEEP_) {
		uint polls = tandem_min_(idle_polls / 4, TANDEM_LONGEST_KERNEL_SLEEP_NS_ / TANDEM_NS_PER_POLL_);
		polls = polls < polls_left ? polls : (uint)polls_left;
		tandem_sleep(polls * TANDEM_NS_PER_POLL_);
		return polls;
	}
	tandem_sleep(0);
#endif
	(void)idle_polls, (void)polls_left;
	return 1;
}

/* To be called after an attempt has failed. False if the time is up. */
TANDEM_INLINE_ bool tandem_wait_step_(tandem_wait_ *wait, __global tandem_control_ *control, uint side)
{
	(void)control, (void)side;
	if (!wait->polls_left)
		return false;
	uint polls = tandem_back_off_(wait->idle_polls, wait->polls_left);
	wait->polls_left -= polls;
	wait->idle_polls = tandem_min_(wait->idle_polls + polls, INT_MAX);
	return true;
}

TANDEM_INLINE_ void tandem_wake_(__global tandem_control_ *control)
{
#ifdef cl_tandem_signal
	ulong signal = control->signal;
	if (signal)
		tandem_signal_add(signal, 1);
#endif
	(void)control;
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
