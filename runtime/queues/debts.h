/* What a GPU's queue owes to completion signals.
 *
 * A GPU may take a packet out of the ring before it has run, or only after it has finished, and the signal named in an
 * old slot may since have been put to another use. So when a packet is rung, the queue notes its signal, with the value
 * and the epoch. Any number of queues can so owe one signal. */
#pragma once

#include "runtime/signals/signal.h"

struct debt {
	struct signal *signal; /* NULL if there is none */
	uint64_t index, kernel_object;
	uint64_t epoch;
	int64_t value;
};

struct debts;

/* NULL if out of memory. */
struct debts *debts_create(uint32_t packet_count);
void debts_destroy(struct debts *debts);

/* The index after the latest packet whose signal shows that it has finished, or 0. */
uint64_t debts_closed_end(struct debts *debts);

/* Notes a packet. False if that was done before. `signal` may be NULL. */
bool debts_add(struct debts *debts, uint64_t index, struct signal *signal, uint64_t kernel_object);
bool debts_were_noted(struct debts *debts, uint64_t index);

/* Has no signal if the packet is not noted, or no longer. */
struct debt debts_find(struct debts *debts, uint64_t index);

void debts_visit(struct debts *debts, void (*visit)(const struct debt *debt, void *argument), void *argument);

/* Whether a kernel may still run: one with an open debt, or one without a signal that no finished packet follows. */
bool debts_include_kernel(struct debts *debts);

/* Hands each debt to `settle`, and forgets it. */
void debts_settle(struct debts *debts, void (*settle)(const struct debt *debt, void *argument), void *argument);

/* The packet may be unfinished: its signal is in the same use, and still waits for something. */
bool debt_is_open(const struct debt *debt);

/* It is unfinished for certain, unless the application writes the signal through a pointer. */
bool debt_is_untouched(const struct debt *debt);
