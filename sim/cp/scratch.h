/* Scratch: the private memory of waves. The runtime provides it through amd_queue_t when the packet processor asks. */
#pragma once

#include "sim/cp/dispatch.h"

/* True if the queue has enough for the dispatch. Otherwise it asks for more, or the queue has failed. */
bool scratch_provide(struct dispatch *dispatch);
/* False while the queue waits for the runtime to give or take back scratch. */
bool scratch_is_settled(struct queue *queue);

/* Takes a slot for each wave of a group, if there are enough. */
bool scratch_take_slots(struct dispatch *dispatch, uint32_t *slots);
void scratch_return_slots(struct dispatch *dispatch, const uint32_t *slots);
