/* The chip's hardware queues. If a process has more queues than that, the firmware gives them turns. */
#pragma once

#include "sim/cp/queue.h"

/* For a queue that has just joined the GPU's list, and for one that is about to leave it. */
void slots_admit(struct queue *queue);
void slots_release(struct queue *queue);

/* For a queue without a slot: gives it one, if it has work and its turn has come. True if it did. */
bool slots_contend(struct queue *queue, uint64_t now_ns);
