/* A race shows only if both accesses are made, and before a later release can put them in order. So nobody may run far
 * ahead of whoever it has just handed something. Each of these waits has a bound, and passes no knowledge on. */
#pragma once

#include "check/model/command.h"

/* The caller of these does not hold the lock. */

/* Until a kernel that has just been enqueued has ended, or waits for something or somebody. */
void pace_await_launch(const struct command *command);
/* The same for all of them, before the process ends. */
void pace_await_all(void);
/* Until another party has come to the atomic that the caller has just changed. */
void pace_await_partner(const struct access *store);
