#include "runtime/agents/cpu/lookout.h"

#include "runtime/agents/cpu/guard.h"
#include "util/clock.h"

/* No launch gets from the application's call to the processor in less. */
#define SHORTEST_LAUNCH_NS 200

/* All signals get a look this often, and after a pause as long as this many looks. */
#define ALL_INTERVAL_NS NS_PER_MS
#define LONG_PAUSE_IN_LOOKS 100

static void look(struct lookout *lookout, uint64_t start_ns)
{
	if (!guard_holds_memory_faults())
		guard_claim_signals();
	uint64_t end_ns = clock_now_ns();
	if (!lookout->look_ns || end_ns - start_ns < lookout->look_ns)
		lookout->look_ns = end_ns - start_ns;
	/* A look that took much longer was interrupted, and what it saw may be old. */
	lookout->covered_until_ns = MIN(end_ns, start_ns + lookout->look_ns * 3 / 2) + SHORTEST_LAUNCH_NS;
}

void lookout_before_kernel(struct lookout *lookout, const amd_queue_t *queue, uint64_t index)
{
	uint64_t now_ns = clock_now_ns();
	bool all_are_due = now_ns >= lookout->all_due_ns;
	if (lookout->idle_since_ns) {
		lookout->pause_ns = now_ns - lookout->idle_since_ns;
		lookout->idle_since_ns = 0;
		all_are_due |= lookout->pause_ns > LONG_PAUSE_IN_LOOKS * lookout->look_ns;
	}
	if (!all_are_due && (index < lookout->covered_index || now_ns < lookout->covered_until_ns))
		return;
	/* Acquire, paired with the producer's reservation, so that the look comes after that. A producer may reserve
	 * many slots long before it fills them, which is why the last of them must be filled too. */
	uint64_t end = atomic_load_explicit(write_index_of(queue), memory_order_acquire);
	if (end > index + 1 && packet_type(packet_at(&queue->hsa_queue, end - 1)) == HSA_PACKET_TYPE_INVALID)
		end--; /* it is being filled just now */
	if (end > index && packet_type(packet_at(&queue->hsa_queue, end - 1)) != HSA_PACKET_TYPE_INVALID)
		lookout->covered_index = end;
	if (all_are_due) {
		guard_claim_signals();
		lookout->all_due_ns = now_ns + ALL_INTERVAL_NS;
	} else {
		look(lookout, now_ns);
	}
}

void lookout_while_idle(struct lookout *lookout)
{
	lookout->idle_since_ns = clock_now_ns();
	/* After a longer pause than this it would be out of date, and the application may be waiting for this core. */
	if (lookout->pause_ns < 2 * lookout->look_ns + SHORTEST_LAUNCH_NS || !lookout->look_ns)
		look(lookout, lookout->idle_since_ns);
}
