/* How a host thread waits: it spins briefly, then sleeps. wait_kernel.h has the same functions. */
#ifndef TANDEM_CHANNEL_WAIT_HOST_H
#define TANDEM_CHANNEL_WAIT_HOST_H

#include <threads.h>
#include <time.h>

#include "../cl_ext.h"
#include "layout.h"

#define TANDEM_NS_PER_S_ 1000000000u
#define TANDEM_POLLS_PER_CLOCK_READ_ 32
#define TANDEM_SPIN_NS_ 50000u
#define TANDEM_FIRST_SLEEP_NS_ 50000u
#define TANDEM_LONGEST_BACK_OFF_NS_ 2000000u
#define TANDEM_LONGEST_SLEEP_NS_ 2000000000u

/* What stands behind a flag or channel that was created in a context. */
typedef struct {
	cl_context context;
	cl_signal_tandem signal; /* NULL on a driver without cl_tandem_signal */
	clAddSignalTANDEM_fn add;
	clWaitSignalTANDEM_fn wait;
	clReleaseSignalTANDEM_fn release;
} tandem_owner_;

typedef struct {
	uint64_t timeout_ns;
	uint64_t start_ns, idle_since_ns; /* 0 until the clock is first needed */
	uint32_t polls;
	uint32_t sleep_ns; /* of the next sleep; 0 while spinning */
	bool announced;
	cl_long signal_seen;
} tandem_wait_;

TANDEM_INLINE_ tandem_owner_ *tandem_owner_of_(const tandem_control_ *control)
{
	return (tandem_owner_ *)(uintptr_t)control->owner;
}

TANDEM_INLINE_ tandem_wait_ tandem_wait_begin_(uint64_t timeout_ns)
{
	tandem_wait_ wait = { timeout_ns, 0, 0, 0, 0, false, 0 };
	return wait;
}

TANDEM_INLINE_ void tandem_wait_progressed_(tandem_wait_ *wait)
{
	wait->idle_since_ns = 0;
	wait->sleep_ns = 0;
	wait->announced = false;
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

TANDEM_FUNCTION_ void tandem_announce_sleep_(tandem_wait_ *wait, tandem_control_ *control, uint32_t side)
{
	const tandem_owner_ *owner = tandem_owner_of_(control);
	cl_long before = wait->signal_seen;
	owner->wait(owner->signal, 0, 0, &wait->signal_seen);
	/* A change means that our bit was cleared, and so a commit can miss it anew. */
	if (wait->signal_seen != before)
		wait->sleep_ns = TANDEM_FIRST_SLEEP_NS_;
	/* Release, paired with the clearing in tandem_notify_(): the add that follows it comes after our reading. */
	tandem_fetch_(or, &control->state, TANDEM_SLEEPING_BIT_(side), TANDEM_ACQ_REL_);
}

TANDEM_FUNCTION_ void tandem_sleep_once_(tandem_wait_ *wait, const tandem_control_ *control, uint64_t left_ns)
{
	uint32_t ns = left_ns < wait->sleep_ns ? (uint32_t)left_ns : wait->sleep_ns;
	if (control->signal) {
		const tandem_owner_ *owner = tandem_owner_of_(control);
		owner->wait(owner->signal, wait->signal_seen, ns, NULL);
	} else {
		struct timespec duration = { 0, (long)ns };
		thrd_sleep(&duration, NULL);
	}
	uint32_t longest_ns = control->signal ? TANDEM_LONGEST_SLEEP_NS_ : TANDEM_LONGEST_BACK_OFF_NS_;
	wait->sleep_ns = tandem_min_(2 * wait->sleep_ns, longest_ns);
}

TANDEM_FUNCTION_ bool tandem_wait_by_clock_(tandem_wait_ *wait, tandem_control_ *control, uint32_t side)
{
	uint64_t now_ns = tandem_now_ns_();
	if (!wait->start_ns)
		wait->start_ns = now_ns;
	if (!wait->idle_since_ns)
		wait->idle_since_ns = now_ns;
	if (now_ns - wait->start_ns >= wait->timeout_ns)
		return false;
	if (now_ns - wait->idle_since_ns < TANDEM_SPIN_NS_)
		return true;

	if (!wait->sleep_ns)
		wait->sleep_ns = TANDEM_FIRST_SLEEP_NS_;
	/* The caller's next attempt is the check between announcing and sleeping. */
	wait->announced = control->signal && !wait->announced;
	if (wait->announced)
		tandem_announce_sleep_(wait, control, side);
	else
		tandem_sleep_once_(wait, control, wait->timeout_ns - (now_ns - wait->start_ns));
	return true;
}

/* To be called after an attempt has failed. False if the time is up. */
TANDEM_INLINE_ bool tandem_wait_step_(tandem_wait_ *wait, tandem_control_ *control, uint32_t side)
{
	if (!wait->timeout_ns)
		return false;
	if (!wait->sleep_ns && ++wait->polls % TANDEM_POLLS_PER_CLOCK_READ_) {
		tandem_relax_();
		return true;
	}
	/* If `wait` itself were passed on, every call would have to store it, even one that never waits. */
	tandem_wait_ copy = *wait;
	bool in_time = tandem_wait_by_clock_(&copy, control, side);
	*wait = copy;
	return in_time;
}

TANDEM_FUNCTION_ void tandem_wake_(tandem_control_ *control)
{
	if (control->signal) {
		const tandem_owner_ *owner = tandem_owner_of_(control);
		owner->add(owner->signal, 1);
	}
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
