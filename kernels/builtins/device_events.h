/* What device_events.cl does for enqueue.cl. */
#pragma once

#include "kernels/abi/device_enqueue.h"
#include "kernels/builtins/builtins.h"

/* Returns its handle, or 0 if there is no room. */
ulong __tandem_make_event(global struct outbox *outbox, uint references, uint state);

static inline struct device_event *find_event(const global struct outbox *outbox, ulong handle)
{
	return outbox ? device_event_find((global struct slot_pool *)outbox->events, handle, outbox->family) : 0;
}
