/* Threads that take jobs in order. They start when there is work for them, and sleep when there is none. */
#pragma once

#include <pthread.h>

#include "util/list.h"

struct job {
	struct list link;
	void (*run)(struct job *job);
};

struct crew {
	const char *name;
	uint32_t max_threads;
	pthread_mutex_t lock;
	pthread_cond_t posted;
	struct list jobs;
	uint32_t job_count, thread_count, idle_count;
};

/* Runs transfers and other commands on the host. */
extern struct crew host_crew;
/* One thread, so that the application's event callbacks come one at a time. */
extern struct crew callback_crew;

void crew_post(struct crew *crew, struct job *job);

/* Takes back a job. False if a thread has it already. */
bool crew_withdraw(struct crew *crew, struct job *job);
