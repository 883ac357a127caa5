/* A flag is a 32-bit value to wait for. What was written before it was changed is visible to whoever sees that. */
#ifndef TANDEM_CHANNEL_FLAG_H
#define TANDEM_CHANNEL_FLAG_H

#include "control.h"

TANDEM_INLINE_ tandem_uint tandem_flag_get(TANDEM_SHARED_ tandem_flag *flag)
{
	return tandem_load_(&flag->value, TANDEM_ACQUIRE_); /* paired with set and add */
}

TANDEM_INLINE_ void tandem_flag_set(TANDEM_SHARED_ tandem_flag *flag, tandem_uint value)
{
	tandem_store_(&flag->value, value, TANDEM_RELEASE_);
	tandem_notify_(&flag->control, TANDEM_RECEIVERS_);
}

/* Returns the value before. */
TANDEM_INLINE_ tandem_uint tandem_flag_add(TANDEM_SHARED_ tandem_flag *flag, tandem_uint amount)
{
	tandem_uint before = tandem_fetch_(add, &flag->value, amount, TANDEM_ACQ_REL_);
	tandem_notify_(&flag->control, TANDEM_RECEIVERS_);
	return before;
}

/* Ends every wait, now and later, for a value that the flag does not have. */
TANDEM_FUNCTION_ void tandem_flag_cancel(TANDEM_SHARED_ tandem_flag *flag)
{
	tandem_end_(&flag->control, TANDEM_CANCELLED_BIT_);
}

TANDEM_INLINE_ tandem_status tandem_flag_wait_within_(TANDEM_SHARED_ tandem_flag *flag, tandem_uint lowest,
                                                      tandem_uint range, tandem_ulong timeout)
{
	tandem_check_version_(&flag->control);
	tandem_wait_ wait = tandem_wait_begin_(timeout);
	do {
		/* In this order, so that a value set before the cancellation still counts. */
		tandem_status ending = tandem_ending_(&flag->control);
		if (tandem_flag_get(flag) - lowest <= range)
			return TANDEM_OK;
		if (ending != TANDEM_OK)
			return ending;
	} while (tandem_wait_step_(&wait, &flag->control, TANDEM_RECEIVERS_));
	return TANDEM_TIMED_OUT;
}

/* Waits until the flag equals `value`. */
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

#endif
