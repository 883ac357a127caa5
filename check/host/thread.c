#include "check/host/thread.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "check/model/access.h"
#include "check/model/atomic.h"

#define FRAMES_OF_AN_ACCESS 6

THREAD_LOCAL struct host_thread *this_thread;
struct list host_threads = LIST_INITIALIZER(host_threads);
bool watches_everything, has_monitor;
static pthread_key_t ending;

void *find_next(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}

struct host_thread *thread_create(struct host_thread *parent, bool shares_party)
{
	struct host_thread *thread = NEW(struct host_thread);
	list_append(&host_threads, &thread->link);
	if (!unseen_host.agent)
		host_party_begin(&unseen_host, NULL);
	if (parent && shares_party) {
		thread->party = parent->party;
		parent->is_shared = true;
	} else if (!parent || !host_is_seen) {
		thread->party = &unseen_host;
	} else {
		thread->party = &thread->own;
		host_party_begin(&thread->own, party_publish(parent->party, SPACE_GLOBAL));
	}
	return thread;
}

void thread_free(struct host_thread *thread)
{
	list_remove(&thread->link);
	changes++;
	bool ends_party = thread->party == &thread->own && !thread->is_shared;
	if (ends_party)
		actor_end(thread->own.agent, &thread->own.knows[SPACE_GLOBAL]);
	sync_release(thread->party, (uintptr_t)pthread_self()); /* for whoever joins it */
	if (ends_party) {
		list_remove(&thread->own.link);
		party_end(&thread->own);
	}
	if (!thread->is_shared)
		free(thread);
}

static void end_thread(void *thread)
{
	this_thread = NULL;
	model_lock();
	thread_free(thread);
	model_unlock();
}

static void make_key(void)
{
	pthread_key_create(&ending, end_thread);
}

static void end_with_this_thread(struct host_thread *thread)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, make_key);
	pthread_setspecific(ending, thread);
}

void thread_enter(struct host_thread *thread)
{
	model_lock();
	end_with_this_thread(thread);
	/* The stack may have been an ended thread's. */
	pthread_attr_t attributes;
	if (thread->party != &unseen_host && !pthread_getattr_np(pthread_self(), &attributes)) {
		void *stack;
		size_t bytes;
		pthread_attr_getstack(&attributes, &stack, &bytes);
		pthread_attr_destroy(&attributes);
		shadow_clear((uintptr_t)stack, bytes);
	}
	pthread_getcpuclockid(pthread_self(), &thread->cpu_clock);
	this_thread = thread;
	model_unlock();
}

struct callback callback_begin(struct clock *known)
{
	static THREAD_LOCAL struct host_thread *lent;
	struct callback callback = { this_thread, inside_checker };
	if (!this_thread) {
		if (!lent) {
			lent = thread_create(&(struct host_thread){ .party = &(struct party){ 0 } }, false);
			end_with_this_thread(lent);
		}
		this_thread = lent;
		list_remove(&lent->link);
		list_append(&host_threads, &lent->link);
	}
	party_learn(this_thread->party, known);
	model_unlock();
	inside_checker = 0;
	return callback;
}

struct party *callback_end(struct callback callback)
{
	model_lock();
	inside_checker = callback.inside_checker;
	struct host_thread *thread = this_thread;
	if (!(this_thread = callback.outer))
		list_remove(&thread->link);
	changes++;
	return thread->party;
}

uint32_t site_of_access(const struct host_thread *thread, uintptr_t caller, enum operation operation, uint8_t flags)
{
	uintptr_t frames[FRAMES_OF_AN_ACCESS] = { caller };
	unsigned count = MIN(thread->depth + 1, FRAMES_OF_AN_ACCESS);
	for (unsigned i = 1; i < count; i++)
		frames[i] = thread->calls[(thread->depth - i) % KEPT_CALLS];
	return site_of_host(&(struct site){
	        .code = { .operation = operation, .flags = flags }, .frame_count = count, .frames = frames });
}

uint32_t site_of_call(const char *name)
{
	void *frames[SITE_FRAMES];
	inside_checker++;
	int count = backtrace(frames, SITE_FRAMES);
	inside_checker--;
	model_lock();
	uint32_t site =
	        site_of_host(&(struct site){ .call = name, .frame_count = count, .frames = (uintptr_t *)frames });
	model_unlock();
	return site;
}

void thread_set_wait(struct wait wait)
{
	model_lock();
	this_thread->wait = wait;
	model_unlock();
}

void thread_note_poll(struct host_thread *thread, struct record poll, uintptr_t address, uint64_t value)
{
	thread->polls++;
	thread->polls_in_a_row = thread->poll_changes == changes ? thread->polls_in_a_row + 1 : 1;
	/* A poll of memory that a kernel can change says more than the bookkeeping around it. */
	if (poll.site || !thread->poll.site || thread->poll_changes != changes) {
		thread->poll = poll;
		thread->polled = address;
		thread->polled_value = value;
		thread->poll_changes = changes;
	}
}

static void note_read(struct host_thread *thread, const struct access *read)
{
	uint64_t value = 0;
	if (thread->trail == thread->last_trail && read->bytes <= sizeof(value)) {
		memcpy(&value, (const void *)read->address, read->bytes);
		thread_note_poll(thread, read->record, read->address, value);
	}
	thread->last_trail = thread->trail;
	thread->trail = 0;
	thread->last_read = read->record;
	thread->accesses_at_read = thread->accesses;
}

void thread_access(uintptr_t caller, const void *address, size_t bytes, enum operation operation, uint8_t flags)
{
	uintptr_t start = (uintptr_t)address;
	if (is_on_own_stack(start) && !shadow_is_watched(start))
		return;
	struct host_thread *thread = this_thread;
	model_lock();
	struct access access = access_to(thread->party, site_of_access(thread, caller, operation, flags),
	                                 operation == OPERATION_WRITE ? ACCESS_WRITE : ACCESS_READ, start, bytes,
	                                 allocation_at(start));
	if (thread->is_in_command)
		access_by_command(&access);
	else
		access_by_host(&access);
	if (operation == OPERATION_READ && access.allocation)
		note_read(thread, &access);
	model_unlock();
}

void thread_release(const volatile void *key)
{
	struct host_thread *thread = checked_thread();
	if (!thread || !host_is_seen)
		return;
	model_lock();
	sync_release(thread->party, (uintptr_t)key);
	model_unlock();
}

void thread_acquire(const volatile void *key)
{
	struct host_thread *thread = checked_thread();
	if (!thread || !host_is_seen)
		return;
	model_lock();
	sync_acquire(thread->party, (uintptr_t)key);
	model_unlock();
}
