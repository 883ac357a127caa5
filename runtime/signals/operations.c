/* The application's loads and changes of a signal's value. Every change is sequentially consistent: see signal.h. */
#include "runtime/signals/operations.h"

#include "runtime/core/alias.h"

struct signal *signal_stand_in(void)
{
	static struct signal stand_in;
	atomic_store(&stand_in.value, -(int64_t)HSA_STATUS_ERROR_INVALID_SIGNAL);
	return &stand_in;
}

hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t handle)
{
	return atomic_load(&signal_of(handle)->value);
}
ALIAS(hsa_signal_load_relaxed, hsa_signal_load_scacquire);
ALIAS(hsa_signal_load_acquire, hsa_signal_load_scacquire);

void hsa_signal_silent_store_screlease(hsa_signal_t handle, hsa_signal_value_t value)
{
	struct signal *signal = signal_begin_change(handle, SIGNAL_REPLACE);
	/* Release, paired with the application's own acquiring loads. It wakes no one, so it needs no more. */
	if (!signal_is_doorbell(signal))
		atomic_store_explicit(&signal->value, value, memory_order_release);
}
ALIAS(hsa_signal_silent_store_relaxed, hsa_signal_silent_store_screlease);

hsa_signal_value_t hsa_signal_exchange_scacq_screl(hsa_signal_t handle, hsa_signal_value_t value)
{
	struct signal *signal = signal_begin_change(handle, SIGNAL_REPLACE);
	int64_t old = atomic_exchange(&signal->value, value);
	signal_changed(signal);
	return old;
}
ALIAS_EVERY_ORDER(hsa_signal_exchange);

hsa_signal_value_t hsa_signal_cas_scacq_screl(hsa_signal_t handle, hsa_signal_value_t expected,
                                              hsa_signal_value_t value)
{
	struct signal *signal = signal_begin_change(handle, SIGNAL_ADJUST);
	if (atomic_compare_exchange_strong(&signal->value, &expected, value))
		signal_changed(signal);
	return expected;
}
ALIAS_EVERY_ORDER(hsa_signal_cas);

#define DEFINE_CHANGE(stem, operation)                                                                                 \
	void stem##_scacq_screl(hsa_signal_t handle, hsa_signal_value_t operand)                                       \
	{                                                                                                              \
		struct signal *signal = signal_begin_change(handle, SIGNAL_ADJUST);                                    \
		operation(&signal->value, operand);                                                                    \
		signal_changed(signal);                                                                                \
	}                                                                                                              \
	ALIAS_EVERY_ORDER(stem)

DEFINE_CHANGE(hsa_signal_add, atomic_fetch_add);
DEFINE_CHANGE(hsa_signal_subtract, atomic_fetch_sub);
DEFINE_CHANGE(hsa_signal_and, atomic_fetch_and);
DEFINE_CHANGE(hsa_signal_or, atomic_fetch_or);
DEFINE_CHANGE(hsa_signal_xor, atomic_fetch_xor);
