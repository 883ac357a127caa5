/* Threads that run tasks one after the other, and sleep when there are none. Each starts when first needed. */
#pragma once

#include "runtime/core/status.h"
#include "util/list.h"

struct worker;

/* Three, so that an application's handler that blocks holds up neither a copy nor the report of a failure. */
extern struct worker handler_worker; /* signal handlers and asynchronous functions */
extern struct worker error_worker;   /* queue callbacks and system events */
extern struct worker copy_worker;

struct task {
	struct list link;
	void (*run)(struct task *task); /* may free the task */
};

static inline void task_init(struct task *task, void (*run)(struct task *task))
{
	list_init(&task->link);
	task->run = run;
}

/* To be called before the first post, where failure can still be returned. */
hsa_status_t worker_start(struct worker *worker);

/* Does nothing if the task is already waiting to run. */
void worker_post(struct worker *worker, struct task *task);

/* Afterwards the task neither waits nor runs, unless it is the caller. */
void worker_cancel(struct worker *worker, struct task *task);

/* Lets the running task end and runs no more. The tasks remain their owners' to free. */
void worker_stop(struct worker *worker);

/* Makes the stopped workers ready for the next hsa_init(). */
void workers_reset(void);

bool on_worker_thread(void);
