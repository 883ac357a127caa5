/* What ends a wait on a flag or channel, apart from the awaited thing itself. */
#ifndef TANDEM_CHANNEL_STATE_H
#define TANDEM_CHANNEL_STATE_H

#ifdef __OPENCL_C_VERSION__
#include "wait_kernel.h"
#else
#include "wait_host.h"
#endif

/* Another process can add to the state, but cannot take away what this one has set. */
#define tandem_load_state_(gate, order)                                                                                \
	(tandem_load_(&(gate).control->state, order) |                                                                 \
	 ((gate).is_shared ? tandem_load_(&(gate).common->state, order) : 0))

/* 0 while all is as usual. Every attempt calls it, and so it also tells the watchdog that the kernel is well. */
TANDEM_INLINE_ tandem_uint tandem_state_(tandem_gate_ gate)
{
	/* An acquire load empties a GPU's nearest cache, so it is kept for when there is something to acquire. */
	tandem_uint state = tandem_load_state_(gate, TANDEM_RELAXED_);
	if (TANDEM_USUALLY_(!state))
		return 0;
	if (state & TANDEM_WATCHED_BIT_)
		tandem_show_life_();
	return state == TANDEM_WATCHED_BIT_ ? 0 : tandem_load_state_(gate, TANDEM_ACQUIRE_) & ~TANDEM_WATCHED_BIT_;
}

/* Release, paired with tandem_state_(): whoever sees the bits also sees all that was committed before. */
TANDEM_INLINE_ void tandem_set_state_(tandem_gate_ gate, tandem_uint bits)
{
	if (gate.is_shared)
		tandem_fetch_(or, &gate.common->state, bits, TANDEM_ACQ_REL_);
	tandem_fetch_(or, &gate.control->state, bits, TANDEM_ACQ_REL_);
}

/* Sets the bits and wakes both sides. It does not ask who sleeps, since another process may have overwritten that. */
TANDEM_SELDOM_ void tandem_end_(tandem_gate_ gate, tandem_uint bits)
{
	bool can_wake = gate.control->keeper; /* otherwise the memory may be freed as soon as the bits are set */
	tandem_set_state_(gate, bits);
	for (tandem_uint side = TANDEM_SENDERS; can_wake && side <= TANDEM_RECEIVERS; side++)
		tandem_wake_(tandem_gate_of_(gate, side), TANDEM_ASLEEP_ | TANDEM_ARMED_);
}

TANDEM_INLINE_ tandem_status tandem_failure_in_(tandem_uint state)
{
	return state & TANDEM_FAILED_BIT_ ? TANDEM_FAILED : TANDEM_PEER_LOST;
}

/* The status with which calls end in that state, or TANDEM_OK. */
TANDEM_INLINE_ tandem_status tandem_ending_in_(tandem_uint state)
{
	if (state & TANDEM_WRONG_VERSION_BIT_)
		return TANDEM_WRONG_VERSION;
	if (state & TANDEM_CANCELLED_BIT_)
		return TANDEM_CANCELLED;
	if (state & TANDEM_CORRUPT_BIT_)
		return TANDEM_CORRUPT;
	if (state & TANDEM_CLOSED_BIT_ && !(state & TANDEM_SKIPPED_BIT_))
		return TANDEM_CLOSED;
	return state & TANDEM_FAILURE_BITS_ ? tandem_failure_in_(state) : TANDEM_OK;
}

/* For a wait on a receiver, which outlasts a close and a sender's failure. TANDEM_TIMED_OUT while it may go on. */
TANDEM_INLINE_ tandem_status tandem_receivers_ending_(tandem_gate_ gate)
{
	tandem_uint state = tandem_state_(gate);
	if (state & TANDEM_STOPPING_BITS_)
		return tandem_ending_in_(state);
	return state & TANDEM_RECEIVER_GONE_BIT_ ? tandem_failure_in_(state) : TANDEM_TIMED_OUT;
}

/* A stored kernel binary or a library may have been built with another release of this header. If so, nothing but the
 * state may be touched. */
TANDEM_INLINE_ bool tandem_has_our_version_(TANDEM_SHARED_ tandem_control_ *control)
{
	if (TANDEM_USUALLY_(control->version == TANDEM_CHANNEL_VERSION))
		return true;
	tandem_fetch_(or, &control->state, TANDEM_WRONG_VERSION_BIT_, TANDEM_RELAXED_); /* it publishes nothing */
	tandem_refuse_version_();
	return false;
}

#endif
