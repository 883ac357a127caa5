/* How a host thread waits: it spins, sleeps, and when its time is up arms the descriptor. wait_kernel.h has the same
 * functions. */
#ifndef TANDEM_CHANNEL_WAIT_HOST_H
#define TANDEM_CHANNEL_WAIT_HOST_H

#include "wake.h"

#define TANDEM_POLLS_PER_CLOCK_READ_ 32

typedef struct {
	uint64_t timeout_ns;
	uint64_t start_ns, idle_since_ns; /* 0 until the clock is first needed */
	uint32_t polls;
	bool has_armed;
	tandem_rest_ rest;
} tandem_wait_;

TANDEM_INLINE_ tandem_wait_ tandem_wait_begin_(uint64_t timeout_ns)
{
	tandem_wait_ wait = { timeout_ns, 0, 0, 0, false, { 0, 0, false, false } };
	return wait;
}

TANDEM_INLINE_ void tandem_wait_progressed_(tandem_wait_ *wait, tandem_gate_ gate)
{
	wait->idle_since_ns = 0;
	tandem_rest_anew_(&wait->rest, gate);
}

/* Whether a last attempt is due. */
TANDEM_FUNCTION_ bool tandem_arm_(tandem_wait_ *wait, tandem_gate_ gate)
{
	tandem_keeper_ *keeper = tandem_keeper_of_(gate.control);
	if (wait->has_armed || !keeper || !keeper->clear(keeper, gate.side))
		return false;
	tandem_announce_(gate, TANDEM_ARMED_);
	wait->has_armed = true;
	wait->timeout_ns = 0;
	return true;
}

TANDEM_FUNCTION_ bool tandem_wait_by_clock_(tandem_wait_ *wait, tandem_gate_ gate)
{
	if (!wait->timeout_ns)
		return tandem_arm_(wait, gate);
	uint64_t now_ns = tandem_now_ns_();
	if (!wait->start_ns)
		wait->start_ns = now_ns;
	if (!wait->idle_since_ns)
		wait->idle_since_ns = now_ns;
	if (now_ns - wait->start_ns >= wait->timeout_ns)
		return tandem_arm_(wait, gate);
	if (now_ns - wait->idle_since_ns < tandem_load_(&gate.control->spin_ns, TANDEM_RELAXED_) &&
	    !tandem_shares_core_with_waker_(gate))
		return true;
	tandem_count_waiter_(&wait->rest, gate, true);
	tandem_rest_once_(&wait->rest, gate, wait->timeout_ns - (now_ns - wait->start_ns));
	return true;
}

/* To be called after an attempt has failed. False if the time is up. */
TANDEM_INLINE_ bool tandem_wait_step_(tandem_wait_ *wait, tandem_gate_ gate)
{
	if (wait->timeout_ns && !wait->rest.next_ns && ++wait->polls % TANDEM_POLLS_PER_CLOCK_READ_) {
		tandem_relax_();
		return true;
	}
	/* If `wait` itself were passed on, every call would have to store it, even one that never waits. */
	tandem_wait_ copy = *wait;
	bool in_time = tandem_wait_by_clock_(&copy, gate);
	*wait = copy;
	return in_time;
}

/* A descriptor stays readable until a call has timed out. */
TANDEM_INLINE_ void tandem_wait_end_(tandem_wait_ *wait, tandem_gate_ gate, tandem_status status)
{
	tandem_count_waiter_(&wait->rest, gate, false);
	if (TANDEM_RARELY_(wait->has_armed) && status != TANDEM_TIMED_OUT)
		tandem_wake_descriptors_(gate);
}

#endif
