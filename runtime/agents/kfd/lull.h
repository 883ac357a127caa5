/* Moments at which no kernel of the process runs on a GPU that cannot save waves.
 *
 * KFD preempts every queue when one is created, changed or destroyed. Such a GPU must then run its waves to their end,
 * and is reset if one spins. So those requests are made only in a lull. On any other GPU there always is one.
 *
 * A thread that wants a lull holds `wanted`, on which every ringer waits after its ring: so the GPU runs dry. It then
 * also holds `doorbells` for writing, which keeps new packets back until the request is done.
 *
 * Where waves are saved, ringers take neither. A lull then holds `doorbells` for reading, and only keeps out a pause.
 */
#pragma once

#include "runtime/agents/kfd/queue.h"

void lull_init(struct gpu *gpu);

/* Waits briefly. `wish` is for the message, as in "create a queue". */
hsa_status_t lull_begin(struct gpu *gpu, const char *wish);

/* The same, and no queue comes, goes or changes until it ends. */
hsa_status_t lull_begin_alone(struct gpu *gpu, const char *wish);

/* The same for the end of `queue`, whose own kernels do not count. It gives up as soon as that queue is idle. */
bool lull_begin_for_end_of(const struct gpu_queue *queue);

/* The same without waiting. */
bool lull_try_begin(struct gpu *gpu);

void lull_end(struct gpu *gpu);

/* Whether the queue has no packet left, and so would do nothing more if it were left in KFD. */
bool lull_queue_is_idle(const struct gpu_queue *queue);

/* For a GPU that cannot save waves: these go around each ring of a doorbell. */
void lull_before_ring(struct gpu *gpu);
void lull_after_ring(struct gpu *gpu);
