/* How a work-item waits: it polls, and then sleeps as far as its device can. wait_host.h has the same functions. */
#ifndef TANDEM_CHANNEL_WAIT_KERNEL_H
#define TANDEM_CHANNEL_WAIT_KERNEL_H

#include "wake.h"

#define TANDEM_NS_PER_POLL_ 16u
#define TANDEM_FEWEST_POLLS_ 32u /* so that a quick answer does not wait for the question of the core */

typedef struct {
	ulong polls_left;
	uint idle_polls; /* since the last progress */
	uint spin_polls; /* read at the first poll */
	tandem_rest_ rest;
} tandem_wait_;

TANDEM_INLINE_ tandem_wait_ tandem_wait_begin_(ulong timeout)
{
	tandem_wait_ wait = { timeout, 0, 0, { 0, 0, false, false } };
	return wait;
}

TANDEM_INLINE_ void tandem_wait_progressed_(tandem_wait_ *wait, tandem_gate_ gate)
{
	wait->idle_polls = 0;
	tandem_rest_anew_(&wait->rest, gate);
}

/* Returns the nanoseconds that it took. */
TANDEM_INLINE_ uint tandem_wait_asleep_(tandem_wait_ *wait, tandem_gate_ gate)
{
	tandem_count_waiter_(&wait->rest, gate, true);
#if TANDEM_IS_THREAD_
	tandem_rest_ copy = wait->rest; /* so that the wait can stay in registers */
	uint ns = tandem_rest_once_(&copy, gate, min(wait->polls_left, (ulong)UINT_MAX) * TANDEM_NS_PER_POLL_);
	wait->rest = copy;
	return ns;
#elif defined(cl_tandem_signal)
	tandem_nap_(TANDEM_WAVE_SLEEP_NS_);
	return TANDEM_WAVE_SLEEP_NS_;
#else
	return 0;
#endif
}

/* To be called after an attempt has failed. False if the time is up. */
TANDEM_INLINE_ bool tandem_wait_step_(tandem_wait_ *wait, tandem_gate_ gate)
{
	if (!wait->polls_left)
		return false;
	if (!wait->idle_polls)
		wait->spin_polls = tandem_load_(&gate.control->spin_ns, TANDEM_RELAXED_) / TANDEM_NS_PER_POLL_;
	if (TANDEM_IS_THREAD_ && wait->idle_polls == TANDEM_FEWEST_POLLS_ && tandem_shares_core_with_waker_(gate))
		wait->spin_polls = 0;
	ulong polls = 1;
	if (wait->idle_polls <= wait->spin_polls) {
		wait->idle_polls++;
		tandem_relax_();
	} else {
		polls += tandem_wait_asleep_(wait, gate) / TANDEM_NS_PER_POLL_;
	}
	wait->polls_left -= polls < wait->polls_left ? polls : wait->polls_left;
	return true;
}

TANDEM_INLINE_ void tandem_wait_end_(tandem_wait_ *wait, tandem_gate_ gate, tandem_status status)
{
	(void)status;
	tandem_count_waiter_(&wait->rest, gate, false);
}

#endif
