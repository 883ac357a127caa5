/* How the GPU tells the host: signals, their mailboxes, and the interrupts that follow. */
#pragma once

#include "sim/cp/queue.h"

/* Checks a signal that a packet or a queue names. `role` is for the report. False if it cannot be used. */
bool signal_check(struct queue *queue, uint64_t signal, const char *role, struct site site);

/* Each is false on a page fault, which it has raised. */
bool signal_load(struct queue *queue, uint64_t signal, uint64_t *value);
bool signal_store(struct queue *queue, uint64_t signal, uint64_t value);
bool signal_decrement(struct queue *queue, uint64_t signal);

void interrupts_raise(struct gpu *gpu, uint32_t event_id);
bool interrupts_deliver_late(struct gpu *gpu, uint64_t now_ns);
uint64_t interrupts_next_due(const struct gpu *gpu);
