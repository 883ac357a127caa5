/* The core's side of a queue: its handle, its doorbell, and how it ends. The agent's side runs the packets. */
#pragma once

#include <pthread.h>
#include <stdio.h>

#include "kernels/abi/queue_notes.h"
#include "runtime/core/packet.h"
#include "runtime/core/worker.h"
#include "runtime/signals/signal.h"
#include "util/table.h"

#define QUEUE_MAX_CUS 1024
#define CU_MASK_WORD_BITS 32

struct queue {
	amd_queue_t *shared;
	/* These three are NULL for a soft queue, whose packets the application runs. */
	struct agent *agent;
	struct agent_queue *backend;
	struct signal *doorbell;

	struct debts *_Atomic debts; /* NULL if the read index is exact, and until the queue is whole */
	_Atomic uint64_t rung_end;   /* with debts: the index after the one that was last rung */

	struct table_link handle_link;
	struct list link;
	uint32_t extra_creations; /* of a cooperative queue: each takes one more hsa_queue_destroy() */
	void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data);
	void *callback_data;
	uint32_t cu_mask[QUEUE_MAX_CUS / CU_MASK_WORD_BITS];

	pthread_mutex_t stop_lock; /* for these two, and for failing packets */
	bool halted, drained;

	_Atomic hsa_status_t status; /* why it ended. The next two are written before it, once. */
	bool failed;                 /* by itself, not at the application's wish */
	char error[SENTENCE_BYTES];
	struct task report;

	/* The watchdog's own. */
	uint64_t watched_index, watchdog_deadline_ns;
};

/* Unchecked. Every amd_queue_t is followed by room for later fields, and then by the address of its owner. */
static inline struct queue *queue_of(const hsa_queue_t *handle)
{
	return *(struct queue *const *)((const char *)handle + sizeof(amd_queue_t) + AMD_QUEUE_LATER_BYTES);
}

_Static_assert(QUEUE_NOTES_OFFSET >= offsetof(amd_queue_t, reserved2) &&
                       QUEUE_NOTES_OFFSET + sizeof(struct queue_notes) <= offsetof(amd_queue_t, read_dispatch_id),
               "the notes lie in reserved2");

static inline struct queue_notes *queue_notes_of(const struct queue *queue)
{
	return (struct queue_notes *)((char *)queue->shared + QUEUE_NOTES_OFFSET);
}

/* queue.c */

/* NULL unless `handle` is a live queue, with the cause in *status. */
struct queue *queue_find(const hsa_queue_t *handle, hsa_status_t *status);

/* No queue is destroyed during its visit. */
void queues_visit(void (*visit)(struct queue *queue));

/* Fails each queue that has a barrier on a shared signal that will never be 0. False if there is none. */
bool queues_fail_those_awaiting(const struct signal *signal);

void queue_ring(struct queue *queue, uint64_t index);
void queues_close(void);

/* failure.c */

/* Reports, from any thread, that a queue cannot go on. The core halts it, tells its callback and wakes its waiters,
 * all on another thread. Only the first report counts. */
void queue_fail(struct queue *queue, hsa_status_t status, const char *format, ...) PRINTF_LIKE(3, 4);

void queue_report_failure(struct task *task);

/* Halts the queue and fails its unfinished packets, without a call of its callback. */
hsa_status_t queue_stop(struct queue *queue);

/* Fails what was submitted after the queue failed. */
void queue_reject_packets(struct queue *queue);

/* pending.c */

/* Once the queue has its backend. A failure leaves nothing behind. */
MUST_CHECK hsa_status_t pending_open(struct queue *queue);
void pending_close(struct queue *queue);

/* Notes the packets up to `index` as submitted, on a queue without an exact read index. */
void pending_mark(struct queue *queue, uint64_t index);

/* For a failed queue whose kernels can only run to their end: none of its unfinished packets will then seem complete,
 * and those that the agent has not yet read never run. */
void pending_hold(struct queue *queue);

/* Fails the completion signals of a halted queue's unfinished packets. A failed queue also gives up their slots. */
void pending_fail(struct queue *queue);

/* The kernel that the queue is running, as far as can be told, and its packet's index. 0 if there is none. */
uint64_t pending_kernel(const struct queue *queue, uint64_t *index);

/* Whether an unfinished barrier depends on the signal. */
bool pending_awaits(const struct queue *queue, hsa_signal_t signal);

/* waits.c */

/* The runtime's part of the answer to `tandem waits`. */
void waits_describe(FILE *out);

/* watchdog.c */

hsa_status_t watchdog_start(void);
void watchdog_stop(void);
