/* Starting and joining threads, and the start of the process. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <unistd.h>

#include "check/host/heap.h"
#include "check/host/takeover.h"
#include "check/host/thread.h"
#include "check/model/handshake.h"
#include "check/model/pace.h"

struct start {
	struct host_thread *thread;
	void *(*posix_function)(void *);
	thrd_start_t c11_function;
	void *argument;
};

static pid_t first_process; /* a child of fork() cannot wait for its parent's commands */

static bool is_in_library(uintptr_t caller, const char *part_of_name)
{
	Dl_info library;
	return dladdr((void *)caller, &library) && library.dli_fname &&
	       strstr(basename(library.dli_fname), part_of_name);
}

static struct start *prepare(struct start start, uintptr_t caller)
{
	/* OpenMP's runtimes synchronise their threads with code that is not instrumented. */
	bool shares_party = is_in_library(caller, "omp.so");
	model_lock();
	start.thread = thread_create(this_thread, shares_party);
	struct start *copy = memcpy(NEW(struct start), &start, sizeof(start));
	model_unlock();
	return copy;
}

static int discard_on_failure(int error, struct start *start)
{
	if (error) {
		model_lock();
		thread_free(start->thread);
		free(start);
		model_unlock();
	}
	return error;
}

static struct start enter(struct start *prepared)
{
	struct start start = *prepared;
	free(prepared);
	thread_enter(start.thread);
	return start;
}

static void *run_posix_thread(void *prepared)
{
	struct start start = enter(prepared);
	return start.posix_function(start.argument);
}

static int run_c11_thread(void *prepared)
{
	struct start start = enter(prepared);
	return start.c11_function(start.argument);
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes, void *(*function)(void *), void *argument)
{
	if (!checked_thread() || is_in_library(CALLER, "libtandem"))
		return NEXT(pthread_create)(id, attributes, function, argument);
	struct start *start = prepare((struct start){ .posix_function = function, .argument = argument }, CALLER);
	return discard_on_failure(NEXT(pthread_create)(id, attributes, run_posix_thread, start), start);
}

EXPORTED int thrd_create(thrd_t *id, thrd_start_t function, void *argument)
{
	if (!checked_thread())
		return NEXT(thrd_create)(id, function, argument);
	struct start *start = prepare((struct start){ .c11_function = function, .argument = argument }, CALLER);
	return discard_on_failure(NEXT(thrd_create)(id, run_c11_thread, start), start);
}

static int joined(pthread_t id, int error)
{
	if (!error)
		thread_acquire((void *)id);
	return error;
}

EXPORTED int pthread_join(pthread_t id, void **result)
{
	return joined(id, WHILE_ASLEEP(pthread_join, id, result));
}

EXPORTED int pthread_tryjoin_np(pthread_t id, void **result)
{
	return joined(id, NEXT(pthread_tryjoin_np)(id, result));
}

EXPORTED int pthread_timedjoin_np(pthread_t id, void **result, const struct timespec *end)
{
	return joined(id, NEXT(pthread_timedjoin_np)(id, result, end));
}

EXPORTED int thrd_join(thrd_t id, int *result)
{
	return joined(id, WHILE_ASLEEP(thrd_join, id, result));
}

static void lock_for_fork(void)
{
	model_lock();
}

static void unlock_in_parent(void)
{
	model_unlock();
}

static void unlock_in_child(void)
{
	if (!has_monitor)
		first_process = getpid();
	list_init(&host_threads);
	if (this_thread)
		list_append(&host_threads, &this_thread->link);
	model_unlock();
}

/* The library is linked with -z initfirst, so this comes even before the program's .preinit_array. */
__attribute__((constructor)) static void start_process(void)
{
	heap_free(NULL);
	take_over_sanitizer();
	first_process = getpid();
	sites_init();
	model_lock();
	struct host_thread *thread = thread_create(NULL, false);
	model_unlock();
	thread_enter(thread);
	pthread_atfork(lock_for_fork, unlock_in_parent, unlock_in_child);
}

__attribute__((destructor)) static void end_process(void)
{
	if (inside_checker || getpid() != first_process)
		return;
	pace_await_all();
	model_lock();
	handshakes_settle();
	model_unlock();
}

EXPORTED void _exit(int status)
{
	end_process();
	_Exit(status);
}
