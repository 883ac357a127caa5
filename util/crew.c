#include "util/crew.h"

#include "util/thread.h"

static _Thread_local const struct crew_thread *this_thread;

static bool take_out(struct crew *crew, struct task *task)
{
	bool waiting = !list_empty(&task->link);
	list_remove(&task->link);
	crew->task_count -= waiting;
	return waiting;
}

static void *work(void *argument)
{
	struct crew_thread *thread = argument;
	struct crew *crew = thread->crew;
	this_thread = thread;
	pthread_mutex_lock(&crew->lock);
	while (!crew->stopped) {
		struct task *task = list_first(&crew->tasks, struct task, link);
		if (!task) {
			pthread_cond_wait(&crew->posted, &crew->lock);
			continue;
		}
		take_out(crew, task);
		thread->running = task;
		crew->busy_count++;
		pthread_mutex_unlock(&crew->lock);
		task->run(task);
		pthread_mutex_lock(&crew->lock);
		thread->running = NULL;
		crew->busy_count--;
		pthread_cond_broadcast(&crew->finished);
	}
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

static int grow_to(struct crew *crew, uint32_t thread_count)
{
	for (; !crew->stopped && crew->thread_count < MIN(thread_count, crew->max_threads); crew->thread_count++) {
		struct crew_thread *thread = &crew->threads[crew->thread_count];
		thread->crew = crew;
		int error = thread_start(&thread->id, crew->name, 0, work, thread);
		if (error)
			return error;
	}
	return 0;
}

static bool serve_tasks(struct crew *crew)
{
	return !grow_to(crew, crew->busy_count + crew->task_count);
}

int crew_start(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	int error = grow_to(crew, 1);
	pthread_mutex_unlock(&crew->lock);
	return error;
}

bool crew_post(struct crew *crew, struct task *task)
{
	pthread_mutex_lock(&crew->lock);
	if (!crew->stopped && list_empty(&task->link)) {
		list_append(&crew->tasks, &task->link);
		crew->task_count++;
	}
	bool served = serve_tasks(crew);
	pthread_mutex_unlock(&crew->lock);
	pthread_cond_signal(&crew->posted);
	return served;
}

bool crew_retry(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	bool served = serve_tasks(crew);
	pthread_mutex_unlock(&crew->lock);
	return served;
}

bool crew_withdraw(struct crew *crew, struct task *task)
{
	pthread_mutex_lock(&crew->lock);
	bool waiting = take_out(crew, task);
	pthread_mutex_unlock(&crew->lock);
	return waiting;
}

static bool runs_elsewhere(const struct crew *crew, const struct task *task)
{
	for (uint32_t i = 0; i < crew->thread_count; i++)
		if (crew->threads[i].running == task && &crew->threads[i] != this_thread)
			return true;
	return false;
}

void crew_cancel(struct crew *crew, struct task *task)
{
	pthread_mutex_lock(&crew->lock);
	while (runs_elsewhere(crew, task))
		pthread_cond_wait(&crew->finished, &crew->lock);
	take_out(crew, task);
	pthread_mutex_unlock(&crew->lock);
}

void crew_stop(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	crew->stopped = true;
	list_for_each_safe (task, &crew->tasks, struct task, link)
		take_out(crew, task);
	pthread_mutex_unlock(&crew->lock);
	pthread_cond_broadcast(&crew->posted);
	for (uint32_t i = 0; i < crew->thread_count; i++)
		pthread_join(crew->threads[i].id, NULL);
}

void crew_reopen(struct crew *crew)
{
	crew->thread_count = 0;
	crew->stopped = false;
}

bool on_crew_thread(void)
{
	return this_thread != NULL;
}
