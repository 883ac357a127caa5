#include "runtime/signals/spin.h"

#include <stdalign.h>

static alignas(CACHE_LINE_BYTES) _Atomic uint32_t forbidders; /* a hint, so it orders nothing */
static _Thread_local bool shares_core;

bool spin_may_go_on(struct spin *spin)
{
	if (shares_core) {
		shares_core = false;
		return false;
	}
	if (atomic_load_explicit(&forbidders, memory_order_relaxed))
		return false;
	uint64_t now = clock_now_ns();
	if (!spin->deadline_ns)
		spin->deadline_ns = now + spin->budget_ns;
	return now < spin->deadline_ns;
}

void spin_note_shared_core(bool shared)
{
	shares_core = shared;
}

void spin_forbid(void)
{
	atomic_fetch_add_explicit(&forbidders, 1, memory_order_relaxed);
}

void spin_allow(void)
{
	atomic_fetch_sub_explicit(&forbidders, 1, memory_order_relaxed);
}
