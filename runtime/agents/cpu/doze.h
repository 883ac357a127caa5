/* When a processor should move to another core or, if it has none, sleep through its doorbell.
 *
 * If it shares a core with a thread that launches and waits in quick succession, each wake-up only takes the core from
 * that thread, which could run the packet as a guest. So each packet from this core that finds the processor asleep
 * earns it some dozing. A packet that nobody waits for is late by a doze at most, and a pause in the launches ends it.
 */
#pragma once

#include <sched.h>
#include <stdatomic.h>

#include "util/clock.h"
#include "util/macros.h"

#define DOZE_NS (200 * NS_PER_US)
#define DOZING_PER_PACKET_NS (16 * NS_PER_US) /* a little more than two switches of threads cost */
#define LONGEST_DOZING_NS (8 * NS_PER_MS)     /* it outlasts a time slice of another program */

/* Zeroed to begin with. The atomics are hints, which order nothing. */
struct doze {
	atomic_bool is_asleep;
	_Atomic int submitters_core;
	_Atomic uint32_t packet_count;
	uint64_t counted_ns, end_ns;
};

static inline void doze_note_asleep(struct doze *doze, bool is_asleep)
{
	atomic_store_explicit(&doze->is_asleep, is_asleep, memory_order_relaxed);
}

/* For whoever rings. Returns whether the processor is asleep. */
static inline bool doze_note_packet(struct doze *doze)
{
	if (!atomic_load_explicit(&doze->is_asleep, memory_order_relaxed))
		return false;
	atomic_store_explicit(&doze->submitters_core, sched_getcpu(), memory_order_relaxed);
	atomic_fetch_add_explicit(&doze->packet_count, 1, memory_order_relaxed);
	return true;
}

static inline bool doze_shares_core(const struct doze *doze)
{
	return atomic_load_explicit(&doze->submitters_core, memory_order_relaxed) == sched_getcpu();
}

static inline bool doze_is_earned(struct doze *doze)
{
	uint64_t now_ns = clock_now_ns();
	uint32_t packet_count = atomic_exchange_explicit(&doze->packet_count, 0, memory_order_relaxed);
	uint64_t earned_end_ns = MAX(doze->end_ns, doze->counted_ns) + packet_count * DOZING_PER_PACKET_NS;
	doze->end_ns = MIN(earned_end_ns, now_ns + LONGEST_DOZING_NS);
	doze->counted_ns = now_ns;
	return now_ns + DOZE_NS < doze->end_ns && doze_shares_core(doze);
}
