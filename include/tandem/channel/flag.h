/* A flag is a 32-bit value to wait for. What was written before it was changed is visible to whoever sees that.
 *
 * Whoever sees a change may free the flag at once. So a change is its author's last touch, or else its author counts as
 * a visitor until it has woken the waiters, and tandem_flag_destroy() lets the visitors leave. */
#ifndef TANDEM_CHANNEL_FLAG_H
#define TANDEM_CHANNEL_FLAG_H

#include "state.h"

TANDEM_INLINE_ tandem_gate_ tandem_flag_gate_(TANDEM_SHARED_ tandem_flag *flag)
{
	tandem_gate_ gate = { &flag->control, &flag->common, TANDEM_RECEIVERS, false };
	return gate;
}

/* False if nobody can be woken. Relaxed: the change that follows releases it. */
TANDEM_INLINE_ bool tandem_visit_(TANDEM_SHARED_ tandem_flag *flag)
{
	if (!tandem_has_our_version_(&flag->control) || !flag->control.keeper)
		return false;
	tandem_fetch_(add, &flag->visitors[TANDEM_VISITOR_].count, 1u, TANDEM_RELAXED_);
	return true;
}

TANDEM_INLINE_ void tandem_end_visit_(TANDEM_SHARED_ tandem_flag *flag, bool is_visiting)
{
	if (!is_visiting)
		return;
	tandem_notify_(tandem_flag_gate_(flag));
	/* Release, paired with tandem_flag_destroy(). */
	tandem_fetch_(sub, &flag->visitors[TANDEM_VISITOR_].count, 1u, TANDEM_RELEASE_);
}

/* Returns the flag's value. */
TANDEM_INLINE_ tandem_uint tandem_flag_get(TANDEM_SHARED_ tandem_flag *flag)
{
	return tandem_load_(&flag->value, TANDEM_ACQUIRE_); /* paired with set and add */
}

/* Changes the flag's value, and wakes those who wait for it. */
TANDEM_INLINE_ void tandem_flag_set(TANDEM_SHARED_ tandem_flag *flag, tandem_uint value)
{
	bool is_visiting = tandem_visit_(flag);
	tandem_store_(&flag->value, value, TANDEM_RELEASE_);
	tandem_end_visit_(flag, is_visiting);
}

/* Adds to the flag's value, wakes those who wait for it, and returns the value before. */
TANDEM_INLINE_ tandem_uint tandem_flag_add(TANDEM_SHARED_ tandem_flag *flag, tandem_uint amount)
{
	bool is_visiting = tandem_visit_(flag);
	tandem_uint before = tandem_fetch_(add, &flag->value, amount, TANDEM_ACQ_REL_);
	tandem_end_visit_(flag, is_visiting);
	return before;
}

/* Ends every wait, now and later, for a value that the flag does not have. */
TANDEM_FUNCTION_ void tandem_flag_cancel(TANDEM_SHARED_ tandem_flag *flag)
{
	if (!tandem_has_our_version_(&flag->control))
		return;
	bool is_visiting = tandem_visit_(flag);
	tandem_end_(tandem_flag_gate_(flag), TANDEM_CANCELLED_BIT_);
	tandem_end_visit_(flag, is_visiting);
}

TANDEM_INLINE_ tandem_status tandem_flag_wait_within_(TANDEM_SHARED_ tandem_flag *flag, tandem_uint lowest,
                                                      tandem_uint range, tandem_ulong timeout)
{
	if (!tandem_has_our_version_(&flag->control))
		return TANDEM_WRONG_VERSION;
	tandem_gate_ gate = tandem_flag_gate_(flag);
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	tandem_status status;
	do {
		/* In this order, so that a value set before the end still counts. */
		tandem_status ending = tandem_ending_in_(tandem_state_(gate));
		bool holds = tandem_flag_get(flag) - lowest <= range;
		status = holds ? TANDEM_OK : ending == TANDEM_OK ? TANDEM_TIMED_OUT : ending;
	} while (status == TANDEM_TIMED_OUT && tandem_wait_step_(&wait, gate));
	tandem_wait_end_(&wait, gate, status);
	return status;
}

/* Waits until the flag equals `value`. Returns TANDEM_OK, or why it did not come to that. */
TANDEM_INLINE_ tandem_status tandem_flag_wait(TANDEM_SHARED_ tandem_flag *flag, tandem_uint value, tandem_ulong timeout)
{
	return tandem_flag_wait_within_(flag, value, 0, timeout);
}

/* Waits until a flag that counts up, and may wrap, has reached `value`: is less than 2^31 beyond it. */
TANDEM_INLINE_ tandem_status tandem_flag_wait_at_least(TANDEM_SHARED_ tandem_flag *flag, tandem_uint value,
                                                       tandem_ulong timeout)
{
	return tandem_flag_wait_within_(flag, value, ~0u >> 1, timeout);
}

/* Waits until the flag has any value but `seen`. */
TANDEM_INLINE_ tandem_status tandem_flag_wait_for_change(TANDEM_SHARED_ tandem_flag *flag, tandem_uint seen,
                                                         tandem_ulong timeout)
{
	return tandem_flag_wait_within_(flag, seen + 1, ~0u - 1, timeout);
}

#endif
