/* Closing, cancelling and waking, for flags and channels alike. */
#ifndef TANDEM_CHANNEL_CONTROL_H
#define TANDEM_CHANNEL_CONTROL_H

#ifdef __OPENCL_C_VERSION__
#include "wait_kernel.h"
#else
#include "wait_host.h"
#endif

/* Wakes the host threads that sleep on `side`. Only the first caller pays for it. */
TANDEM_INLINE_ void tandem_notify_(TANDEM_SHARED_ tandem_control_ *control, tandem_uint side)
{
	tandem_uint sleeping = TANDEM_SLEEPING_BIT_(side);
	if (TANDEM_USUALLY_(!(tandem_load_(&control->state, TANDEM_RELAXED_) & sleeping)))
		return;
	/* Acquire, paired with the setting of the bit: the sleeper has read the signal before we add to it. */
	if (tandem_fetch_(and, &control->state, ~sleeping, TANDEM_ACQ_REL_) & sleeping)
		tandem_wake_(control);
}

TANDEM_FUNCTION_ void tandem_end_(TANDEM_SHARED_ tandem_control_ *control, tandem_uint bit)
{
	/* Release, paired with tandem_ending_(): whoever sees the end also sees all that was committed before it. */
	if (tandem_fetch_(or, &control->state, bit, TANDEM_ACQ_REL_) & TANDEM_SLEEPING_BITS_)
		tandem_wake_(control);
}

/* TANDEM_OK while neither closed nor cancelled. */
TANDEM_INLINE_ tandem_status tandem_ending_(TANDEM_SHARED_ tandem_control_ *control)
{
	/* An acquire load empties a GPU's nearest cache, so it is kept for when there is something to acquire. */
	tandem_uint ends = TANDEM_CLOSED_BIT_ | TANDEM_CANCELLED_BIT_;
	if (TANDEM_USUALLY_(!(tandem_load_(&control->state, TANDEM_RELAXED_) & ends)))
		return TANDEM_OK;
	bool cancelled = tandem_load_(&control->state, TANDEM_ACQUIRE_) & TANDEM_CANCELLED_BIT_;
	return cancelled ? TANDEM_CANCELLED : TANDEM_CLOSED;
}

/* A stored kernel binary may have been built with another release of this header. */
TANDEM_INLINE_ void tandem_check_version_(TANDEM_SHARED_ tandem_control_ *control)
{
	if (control->version != TANDEM_CHANNEL_VERSION)
		tandem_end_(control, TANDEM_CANCELLED_BIT_);
}

#endif
