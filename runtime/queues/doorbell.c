/* A store to a signal, which rings a queue if the signal is its doorbell. */
#include "runtime/core/alias.h"
#include "runtime/queues/queue.h"
#include "runtime/signals/operations.h"

void hsa_signal_store_screlease(hsa_signal_t handle, hsa_signal_value_t value)
{
	struct signal *signal = signal_begin_change(handle, SIGNAL_REPLACE);
	if (signal_is_doorbell(signal)) {
		queue_ring(queue_of(&signal->queue->hsa_queue), value);
		return;
	}
	atomic_store(&signal->value, value);
	signal_changed(signal);
}
ALIAS(hsa_signal_store_relaxed, hsa_signal_store_screlease);
ALIAS(hsa_signal_store_release, hsa_signal_store_screlease);
