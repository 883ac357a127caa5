/* The driver's part of the answer to `tandem waits`: which threads wait for which commands, and what holds those up. */
#pragma once

#include "clshim/scheduler/command.h"

void waits_add_queue(cl_command_queue queue);
void waits_remove_queue(cl_command_queue queue); /* also one that was never added */

/* On the stack of a thread that waits. Both calls are under the scheduler's lock. */
struct waiter {
	struct list link;
	pthread_t thread;
	cl_event event;
};

void waits_begin(struct waiter *waiter, cl_event event);

static inline void waits_end(struct waiter *waiter)
{
	list_remove(&waiter->link);
}
