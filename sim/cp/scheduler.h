/* Puts work-groups on CUs, as many as fit, and gives them turns of seeded length. */
#pragma once

#include "sim/cp/dispatch.h"

/* False if there is no room for the dispatch's next group. */
bool scheduler_launch_next(struct dispatch *dispatch);
/* Runs one group for a while. False if there is none, or if it merely polls. */
bool scheduler_take_turn(struct gpu *gpu);

bool scheduler_holds_waves_of(const struct queue *queue);
/* Takes the queue's groups off their CUs. False if it had none. */
bool scheduler_suspend(struct queue *queue);
/* Puts them back as room allows. True once all are. */
bool scheduler_resume(struct queue *queue);
void scheduler_discard(struct queue *queue);
