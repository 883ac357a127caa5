/* TANDEM_TRACE=FILE: a timeline of packets, doorbells and waits, written as they happen.
 * All but trace_open() are to be called only if `tracing`. */
#pragma once

#include "runtime/core/agent.h"

struct span;

extern bool tracing;

void trace_open(void);
void trace_close(void); /* while the signals and agents are still there */

/* A span starts now and lasts until trace_end(). It is NULL if the timeline is full. */
struct span *trace_packet(struct agent *agent, const amd_queue_t *queue, uint64_t index);
struct span *trace_doorbell(const amd_queue_t *queue, uint64_t index);
struct span *trace_wait(const amd_signal_t *first); /* of the signals that it waits for */

/* `awaited` is the signal that ended a wait, or NULL. */
void trace_end(struct span *span, const amd_signal_t *awaited);
void trace_packet_end(struct span *span, bool has_finished);

/* Marks the queue's track, and those of its packets that had not finished. */
void trace_queue_failed(struct agent *agent, const amd_queue_t *queue, const char *sentence);

/* A GPU leaves a packet's times in its completion signal. They are fetched before that is next used, or destroyed. */
void trace_gpu_packet(struct agent *agent, const amd_queue_t *queue, uint64_t index, amd_signal_t *completion);
void trace_signal_ends(const amd_signal_t *signal);
