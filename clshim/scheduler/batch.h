/* Batches: brief kernels of an out-of-order queue on the CPU device share a ring, since a ring and its thread for each
 * would cost more than they do. So do the markers and barriers between them. All under the scheduler's lock.
 *
 * A kernel counts as brief if it was when it was last timed, which may be wrong: it may even spin until a later one has
 * run. So the watcher takes back what waits on a slow ring. As its signal may thus go unused, no packet on another ring
 * may wait for a batched command. */
#pragma once

#include "clshim/scheduler/ring.h"

static inline bool queue_batches(cl_command_queue queue)
{
	return !queue_is_in_order(queue) && queue->device->type == CL_DEVICE_TYPE_CPU;
}

/* Whether the command may be in a batch. */
bool batch_takes(cl_event command);

/* The ring of its queue's batch, if it may join that and waits for nothing elsewhere. */
struct ring *batch_find_ring(cl_event command);

/* For a command that is now on a ring behind nothing but brief ones, so that others may follow. */
void batch_note_submitted(cl_event command);

/* For a finished command that is still on its ring. */
void batch_note_finished(cl_event command);

/* Takes commands back from rings that are slow. Returns when to call it again. It may drop the lock. */
uint64_t batch_relieve(void);
