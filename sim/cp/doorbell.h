/* Doorbells are plain memory here. Each holds a mark that no runtime would write, and a ring is seen by its absence. */
#pragma once

#include "sim/cp/queue.h"

#define DOORBELLS_PER_PROCESS 1024

static inline size_t doorbell_bytes(void)
{
	return session.chip->doorbell == DOORBELL_LAST_INDEX ? sizeof(uint64_t) : sizeof(uint32_t);
}

static inline size_t all_doorbells_bytes(void)
{
	return DOORBELLS_PER_PROCESS * doorbell_bytes();
}

void doorbell_arm_page(void *page);
void doorbell_arm(struct queue *queue);

/* If the doorbell has been rung, checks how, and moves the queue's limit. */
bool doorbell_poll(struct queue *queue);
