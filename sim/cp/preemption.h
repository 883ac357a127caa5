/* Taking waves off the GPU: by saving them or, without context save, by waiting for their end. */
#pragma once

#include "sim/cp/queue.h"

/* What the driver does before it adds, changes or removes a queue, which is `queue` unless it is new. False if that
 * failed, and the GPU has been reset. */
bool preempt_for_change(struct gpu *gpu, struct queue *queue);

/* One queue, by context save alone. */
void preempt_by_saving(struct queue *queue);

/* Brings about the evictions and suspends that were asked for. True while the queues must stand still. */
bool preempt_by_injection(struct gpu *gpu, uint64_t now_ns);
