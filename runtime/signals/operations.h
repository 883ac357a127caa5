/* From the application's handle to a signal, on the paths that check nothing. */
#pragma once

#include "runtime/core/runtime.h"
#include "runtime/signals/shared.h"

/* A signal that has failed. */
struct signal *signal_stand_in(void);

/* A forked child may lack the signals' memory. It gets the stand-in, and so does the null handle. */
static inline struct signal *signal_of(hsa_signal_t handle)
{
	return likely(handle.handle && !runtime_is_forked()) ? (struct signal *)handle.handle : signal_stand_in();
}

enum signal_change {
	SIGNAL_REPLACE,
	SIGNAL_ADJUST, /* as when a counter of packets is raised for one more */
};

/* A new use begins when the value is replaced, or is adjusted after all packets have finished. If another thread
 * submits the signal meanwhile, that has begun already and the exchange fails. */
static inline void signal_note_change(struct signal *signal, enum signal_change change)
{
	if (signal_has_failed(signal))
		atomic_fetch_and(&signal->flags, ~SIGNAL_FAILED);
	uint64_t epoch = atomic_load(&signal->epoch);
	bool is_new_use = change == SIGNAL_REPLACE || atomic_load(&signal->value) <= 0;
	atomic_compare_exchange_strong(&signal->epoch, &epoch,
	                               is_new_use ? epoch - epoch % SIGNAL_NEXT_USE + SIGNAL_NEXT_USE : epoch + 1);
}

static inline struct signal *signal_begin_change(hsa_signal_t handle, enum signal_change change)
{
	struct signal *signal = signal_of(handle);
	__builtin_prefetch(signal, 1); /* or the load would fetch the line shared, and the change fetch it again */
	if (atomic_load_explicit(&signal->flags, memory_order_relaxed) & (SIGNAL_FAILED | SIGNAL_SUBMITTED))
		signal_note_change(signal, change);
	return signal;
}

/* Another process may have written anything into a shared signal. */
static inline bool signal_is_doorbell(const struct signal *signal)
{
	return (atomic_load_explicit(&signal->flags, memory_order_relaxed) & SIGNAL_DOORBELL) &&
	       !signal_is_shared(signal);
}
