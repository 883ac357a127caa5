/* Threads that take tasks in order. They start when there is work for them, and sleep when there is none. */
#pragma once

#include <pthread.h>

#include "util/list.h"

#define CREW_MAX_THREADS 16

struct task {
	struct list link;
	void (*run)(struct task *task); /* may free the task */
};

static inline void task_init(struct task *task, void (*run)(struct task *task))
{
	list_init(&task->link);
	task->run = run;
}

struct crew_thread {
	struct crew *crew;
	pthread_t id;
	const struct task *running;
};

struct crew {
	const char *name;
	uint32_t max_threads;
	pthread_mutex_t lock;
	pthread_cond_t posted, finished;
	struct list tasks;
	uint32_t task_count, thread_count, busy_count;
	bool stopped;
	struct crew_thread threads[CREW_MAX_THREADS];
};

#define CREW(crew, name_, max_threads_)                                                                                \
	{ .name = (name_),                                                                                             \
	  .max_threads = (max_threads_),                                                                               \
	  .lock = PTHREAD_MUTEX_INITIALIZER,                                                                           \
	  .posted = PTHREAD_COND_INITIALIZER,                                                                          \
	  .finished = PTHREAD_COND_INITIALIZER,                                                                        \
	  .tasks = LIST_INITIALIZER((crew).tasks) }

/* Starts the first thread, for a caller that can still refuse the work. Returns 0 or a negative errno. */
MUST_CHECK int crew_start(struct crew *crew);

/* Does nothing if the task is already waiting. False if the task needs a new thread, which the system refused: it then
 * waits for one that is there, or for crew_retry(). */
bool crew_post(struct crew *crew, struct task *task);

/* Starts the threads that the waiting tasks lack. False if the system still refuses. */
MUST_CHECK bool crew_retry(struct crew *crew);

/* Takes back a task. False if a thread has it already. */
bool crew_withdraw(struct crew *crew, struct task *task);

/* Afterwards the task neither waits nor runs, unless it is the caller. */
void crew_cancel(struct crew *crew, struct task *task);

/* Lets the running tasks end, and runs no more until crew_reopen(). The tasks remain their owners' to free. */
void crew_stop(struct crew *crew);
void crew_reopen(struct crew *crew);

bool on_crew_thread(void);
