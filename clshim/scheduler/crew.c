#include "clshim/scheduler/crew.h"

#include <string.h>

#include "util/log.h"
#include "util/thread.h"

#define MAX_HOST_THREADS 16

#define CREW(crew, name_, max_threads_)                                                                                \
	{ .name = (name_),                                                                                             \
	  .max_threads = (max_threads_),                                                                               \
	  .lock = PTHREAD_MUTEX_INITIALIZER,                                                                           \
	  .posted = PTHREAD_COND_INITIALIZER,                                                                          \
	  .jobs = LIST_INITIALIZER((crew).jobs) }

struct crew host_crew = CREW(host_crew, "tandem-cl-host", MAX_HOST_THREADS);
struct crew callback_crew = CREW(callback_crew, "tandem-cl-call", 1);

static struct job *wait_for_job(struct crew *crew)
{
	pthread_mutex_lock(&crew->lock);
	crew->idle_count++;
	while (list_empty(&crew->jobs))
		pthread_cond_wait(&crew->posted, &crew->lock);
	crew->idle_count--;
	struct job *job = container_of(crew->jobs.next, struct job, link);
	list_remove(&job->link);
	crew->job_count--;
	pthread_mutex_unlock(&crew->lock);
	return job;
}

static void *work(void *crew)
{
	for (;;) {
		struct job *job = wait_for_job(crew);
		job->run(job);
	}
	return NULL;
}

/* If it fails, the job waits for a thread that is there already or that a later job starts. */
static void add_thread(struct crew *crew)
{
	pthread_t thread;
	int error = thread_start(&thread, crew->name, 0, work, crew);
	if (error) {
		log_error("cannot start the thread %s: %s", crew->name, strerror(-error));
		return;
	}
	pthread_detach(thread);
	crew->thread_count++;
}

void crew_post(struct crew *crew, struct job *job)
{
	pthread_mutex_lock(&crew->lock);
	list_append(&crew->jobs, &job->link);
	if (++crew->job_count > crew->idle_count && crew->thread_count < crew->max_threads)
		add_thread(crew);
	pthread_mutex_unlock(&crew->lock);
	pthread_cond_signal(&crew->posted);
}

bool crew_withdraw(struct crew *crew, struct job *job)
{
	pthread_mutex_lock(&crew->lock);
	bool waiting = !list_empty(&job->link);
	if (waiting) {
		list_remove(&job->link);
		crew->job_count--;
	}
	pthread_mutex_unlock(&crew->lock);
	return waiting;
}
