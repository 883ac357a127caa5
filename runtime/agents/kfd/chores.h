/* The thread for work that may block in the driver, and so must not hold up the one that passes on interrupts: growing
 * scratch, giving back queues, and asking whose reset it was. A chore returns when it wants to be called again, or
 * NO_DEADLINE. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "runtime/core/status.h"

struct kfd;

struct chores {
	_Atomic uint32_t rousings;
	atomic_bool stopping;
	pthread_t thread;
};

hsa_status_t chores_start(struct kfd *kfd);
void chores_stop(struct kfd *kfd);

/* Has every chore looked at again. */
void chores_rouse(struct kfd *kfd);
