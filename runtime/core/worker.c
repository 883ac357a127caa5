#include "runtime/core/worker.h"

#include <string.h>

#include "util/thread.h"

struct worker {
	const char *name;
	pthread_mutex_t lock;
	pthread_cond_t posted, finished;
	struct list tasks;
	const struct task *running;
	pthread_t thread;
	bool started, stopped;
};

#define WORKER(self, thread_name)                                                                                      \
	{ .name = (thread_name),                                                                                       \
	  .lock = PTHREAD_MUTEX_INITIALIZER,                                                                           \
	  .posted = PTHREAD_COND_INITIALIZER,                                                                          \
	  .finished = PTHREAD_COND_INITIALIZER,                                                                        \
	  .tasks = LIST_INITIALIZER((self).tasks) }

struct worker handler_worker = WORKER(handler_worker, "tandem-handlers");
struct worker error_worker = WORKER(error_worker, "tandem-errors");
struct worker copy_worker = WORKER(copy_worker, "tandem-copies");

static _Thread_local const struct worker *this_worker;

static void *run_tasks(void *argument)
{
	struct worker *worker = argument;
	this_worker = worker;
	pthread_mutex_lock(&worker->lock);
	while (!worker->stopped) {
		struct task *task = list_first(&worker->tasks, struct task, link);
		if (!task) {
			pthread_cond_wait(&worker->posted, &worker->lock);
			continue;
		}
		list_remove(&task->link);
		worker->running = task;
		pthread_mutex_unlock(&worker->lock);
		task->run(task);
		pthread_mutex_lock(&worker->lock);
		worker->running = NULL;
		pthread_cond_broadcast(&worker->finished);
	}
	pthread_mutex_unlock(&worker->lock);
	return NULL;
}

hsa_status_t worker_start(struct worker *worker)
{
	int error = 0;
	pthread_mutex_lock(&worker->lock);
	if (!worker->started && !worker->stopped) {
		error = thread_start(&worker->thread, worker->name, 0, run_tasks, worker);
		worker->started = !error;
	}
	pthread_mutex_unlock(&worker->lock);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start %s: %s", worker->name, strerror(-error));
	return HSA_STATUS_SUCCESS;
}

void worker_post(struct worker *worker, struct task *task)
{
	pthread_mutex_lock(&worker->lock);
	if (!worker->stopped && list_empty(&task->link))
		list_append(&worker->tasks, &task->link);
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_signal(&worker->posted);
}

void worker_cancel(struct worker *worker, struct task *task)
{
	pthread_mutex_lock(&worker->lock);
	list_remove(&task->link);
	while (worker->running == task && this_worker != worker)
		pthread_cond_wait(&worker->finished, &worker->lock);
	pthread_mutex_unlock(&worker->lock);
}

void worker_stop(struct worker *worker)
{
	pthread_mutex_lock(&worker->lock);
	bool started = worker->started;
	worker->started = false;
	worker->stopped = true;
	list_for_each_safe (task, &worker->tasks, struct task, link)
		list_remove(&task->link);
	pthread_mutex_unlock(&worker->lock);
	pthread_cond_signal(&worker->posted);
	if (started)
		pthread_join(worker->thread, NULL);
}

void workers_reset(void)
{
	handler_worker.stopped = error_worker.stopped = copy_worker.stopped = false;
}

bool on_worker_thread(void)
{
	return this_worker != NULL;
}
