/* Sleeping and waking, for flags and channels alike.
 *
 * Whoever has spun for long enough sets TANDEM_ASLEEP_ in its side's word, tries again, and sleeps while that word is
 * unchanged. Whoever commits looks at the word, and if the bit is set clears it, counts a wake-up and wakes them all.
 *
 * No fence separates a commit from that look, since it would cost more than all the rest. So a commit that overlaps
 * the setting of the bit can miss it, and for that reason the first sleep is short and later ones grow from it.
 *
 * Spinning is of no use to a thread whose partner needs the same core. So a waker leaves its core's number behind, and
 * a waiter on that core sleeps at once. If the two have parted since, the next wake-up says so.
 *
 * A descriptor has no timer. Once a side has one, TANDEM_EXACT_ makes each look a read-modify-write, as the setting of
 * TANDEM_ARMED_ is. One of the two comes first, and the other sees it.
 *
 * Twice the protocols cannot afford a fence and yet must be sure: when TANDEM_EXACT_ is first set, and when a channel
 * with one sender closes. Both rely on a store being visible to all within TANDEM_SETTLE_NS_, and wait that long. */
#ifndef TANDEM_CHANNEL_WAKE_H
#define TANDEM_CHANNEL_WAKE_H

#ifdef __OPENCL_C_VERSION__
#include "system_kernel.h"
#else
#include "system_host.h"
#endif

/* A processor empties its store buffer in microseconds, and before it switches threads. */
#define TANDEM_SETTLE_NS_ 250000u

#define TANDEM_FIRST_SLEEP_NS_ 50000u
/* On one core a commit cannot overlap the setting of the bit. A timer beyond the next tick is much cheaper to set. */
#define TANDEM_FIRST_SLEEP_ON_ONE_CORE_NS_ 5000000u
#define TANDEM_SLEEP_GROWTH_ 8u
#define TANDEM_LONGEST_SLEEP_NS_ 250000000u /* and so long a client may take to notice its owner's death */
#define TANDEM_FIRST_BACK_OFF_NS_ 16000u
#define TANDEM_LONGEST_BACK_OFF_NS_ 2000000u

/* `whom` has TANDEM_ASLEEP_, TANDEM_ARMED_ or both. */
TANDEM_SELDOM_ void tandem_wake_(tandem_gate_ gate, tandem_uint whom)
{
	if (whom & TANDEM_ASLEEP_) {
		/* Release, paired with the next announcement. Another sleeper may have set the bit again, so it is this
		 * count that keeps a late one from falling asleep. */
		tandem_fetch_(add, &tandem_bed_of_(gate)->sleep, TANDEM_ONE_WAKE_, TANDEM_RELEASE_);
		tandem_wake_threads_(gate);
	}
	if (whom & TANDEM_ARMED_)
		tandem_wake_descriptors_(gate);
}

/* Relaxed, like the load below: it is a hint. */
TANDEM_SELDOM_ void tandem_wake_from_here_(tandem_gate_ gate, tandem_uint whom)
{
	tandem_store_(&tandem_bed_of_(gate)->wakers_core, tandem_core_(), TANDEM_RELAXED_);
	tandem_wake_(gate, whom);
}

TANDEM_INLINE_ bool tandem_shares_core_with_waker_(tandem_gate_ gate)
{
	tandem_uint core = tandem_load_(&tandem_bed_of_(gate)->wakers_core, TANDEM_RELAXED_);
	return core && core == tandem_core_();
}

/* To be called after a change that the side may be waiting for. Only the first caller pays. Returns the side's word. */
TANDEM_INLINE_ tandem_uint tandem_notify_(tandem_gate_ gate)
{
	const tandem_uint waiting = TANDEM_ASLEEP_ | TANDEM_ARMED_;
	TANDEM_SHARED_ tandem_atomic_ *word = &tandem_bed_of_(gate)->sleep;
	tandem_keep_order_();
	tandem_uint sleep = tandem_load_(word, TANDEM_RELAXED_);
	if (TANDEM_USUALLY_(!(sleep & (waiting | TANDEM_EXACT_))))
		return sleep;
	/* Release, paired with tandem_announce_(): if that comes later, the attempt that follows it sees the change. */
	sleep = tandem_fetch_(and, word, ~waiting, TANDEM_ACQ_REL_);
	if (sleep & waiting)
		tandem_wake_from_here_(gate, sleep);
	return sleep;
}

/* Asks for a wake-up. The caller must then try once more. Returns the word to sleep on. */
TANDEM_INLINE_ tandem_uint tandem_announce_(tandem_gate_ gate, tandem_uint bit)
{
	return tandem_fetch_(or, &tandem_bed_of_(gate)->sleep, bit, TANDEM_ACQ_REL_) | bit;
}

/* The part of a wait that follows its spinning. It starts out zeroed. */
typedef struct {
	tandem_uint next_ns; /* 0 while it still spins */
	tandem_uint seen;
	bool has_announced, is_counted;
} tandem_rest_;

TANDEM_INLINE_ void tandem_count_waiter_(tandem_rest_ *rest, tandem_gate_ gate, bool is_waiting)
{
	if (TANDEM_RARELY_(rest->is_counted !=
	                   is_waiting)) /* relaxed: it is only for tandem_channel_read_statistics() */
		tandem_fetch_(add, &tandem_bed_of_(gate)->waiters, is_waiting ? 1u : ~0u, TANDEM_RELAXED_);
	rest->is_counted = is_waiting;
}

/* Where nobody can wake it, a sleep takes a quarter of the wait so far. */
TANDEM_INLINE_ tandem_uint tandem_back_off_(tandem_rest_ *rest, tandem_uint longest_ns)
{
	tandem_uint next_ns = rest->next_ns ? rest->next_ns + rest->next_ns / 4 : TANDEM_FIRST_BACK_OFF_NS_;
	rest->next_ns = tandem_min_(next_ns, TANDEM_LONGEST_BACK_OFF_NS_);
	tandem_uint ns = tandem_min_(rest->next_ns, longest_ns);
	tandem_nap_(ns);
	return ns;
}

/* Announces and sleeps by turns, since the caller's next attempt is the check between the two. Returns the
 * nanoseconds that a kernel is to count. */
TANDEM_FUNCTION_ tandem_uint tandem_rest_once_(tandem_rest_ *rest, tandem_gate_ gate, tandem_ulong left_ns)
{
	tandem_uint longest_ns = gate.control->longest_sleep_ns;
	if (left_ns < longest_ns)
		longest_ns = (tandem_uint)left_ns;
	if (!gate.control->keeper)
		return tandem_back_off_(rest, longest_ns);

	rest->has_announced = !rest->has_announced;
	if (rest->has_announced) {
		tandem_uint before = rest->seen;
		rest->seen = tandem_announce_(gate, TANDEM_ASLEEP_);
		/* A change means that our bit was cleared, and so a commit can miss it anew. */
		if (!rest->next_ns || rest->seen != before)
			rest->next_ns = tandem_shares_core_with_waker_(gate) ? TANDEM_FIRST_SLEEP_ON_ONE_CORE_NS_
			                                                     : TANDEM_FIRST_SLEEP_NS_;
		return 0;
	}
	tandem_uint ns = tandem_min_(rest->next_ns, longest_ns);
	rest->next_ns = tandem_min_(rest->next_ns * TANDEM_SLEEP_GROWTH_, TANDEM_LONGEST_SLEEP_NS_);
	return tandem_doze_(gate, rest->seen, ns);
}

TANDEM_INLINE_ void tandem_rest_anew_(tandem_rest_ *rest, tandem_gate_ gate)
{
	rest->next_ns = 0;
	rest->has_announced = false;
	tandem_count_waiter_(rest, gate, false);
}

#endif
