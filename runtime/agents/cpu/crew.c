#include "runtime/agents/cpu/crew.h"

#include <stdlib.h>
#include <string.h>
#include <tandem/hsa_ext.h>

#include "runtime/agents/cpu/cores.h"
#include "runtime/queues/queue.h"
#include "runtime/signals/spin.h"

/* Flags in job->members. */
#define JOB_OPEN (UINT32_C(1) << 31)
#define JOB_AWAITED (UINT32_C(1) << 30) /* its processor sleeps until the last helper leaves */
#define JOB_MEMBER_MASK (JOB_AWAITED - 1)

#define NO_CORE (-1)
#define LEAST_CONCURRENT_GROUPS 16
#define MONITOR_TICK_NS (2 * NS_PER_MS)
#define STALL_TICKS 4      /* with no group claimed, before every waiting group gets a thread */
#define STARVED_TICKS 2500 /* in which no thread for such a group would start, before the dispatch fails */
#define QUIET_TICKS 25     /* with nothing to watch, before the monitor sleeps for good */

struct helper {
	struct runner runner;
	struct list link;
	pthread_cond_t called;
	struct job *job; /* that it is attached to */
	bool is_spare;   /* its core is not the last one, which the application's thread may want */
	int last_core;   /* on which it went to sleep, or NO_CORE */
	cpu_set_t cores;
	cpu_set_t home; /* one NUMA node, on which its stack and group segment then stay */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t detached = PTHREAD_COND_INITIALIZER;
static struct list helpers = LIST_INITIALIZER(helpers);
static struct list jobs = LIST_INITIALIZER(jobs);
static uint32_t helper_count, attached_count;
static bool closing;

static struct {
	alignas(CACHE_LINE_BYTES) _Atomic uint32_t awake; /* a futex */
	pthread_t thread;
	bool started;
} monitor;

uint32_t crew_concurrent_groups(void)
{
	return MAX(cores_count(), LEAST_CONCURRENT_GROUPS);
}

static bool join(struct job *job)
{
	uint32_t members = atomic_load(&job->members);
	while (members & JOB_OPEN)
		if (atomic_compare_exchange_weak(&job->members, &members, members + 1))
			return true;
	return false;
}

static void leave(struct job *job)
{
	if (atomic_fetch_sub(&job->members, 1) == (JOB_AWAITED | 1))
		futex_wake(&job->members, 1);
}

static int processors_core(const struct job *job)
{
	return atomic_load_explicit(&job->processors_core, memory_order_relaxed);
}

static void set_cores(struct helper *helper, const cpu_set_t *cores)
{
	if (!CPU_COUNT(cores) || CPU_EQUAL(&helper->cores, cores))
		return;
	helper->cores = *cores;
	pthread_setaffinity_np(helper->runner.thread, sizeof(*cores), cores);
}

static const cpu_set_t *cores_for(const struct helper *helper, const struct job *job)
{
	return CPU_EQUAL(&job->cores, cores_all()) ? &helper->home : &job->cores;
}

/* Where Linux sees no idle core, it may put a helper on the processor's, and leave it there for tens of milliseconds.
 * The helper takes its cores back once it runs elsewhere, so that it can still be moved to one that falls idle. */
static void keep_off_processors_core(struct helper *helper, const struct job *job, cpu_set_t cores)
{
	CPU_CLR(processors_core(job), &cores);
	set_cores(helper, &cores);
}

static void move_aside(struct helper *helper, const struct job *job)
{
	cpu_set_t cores = helper->cores;
	keep_off_processors_core(helper, job, cores);
	set_cores(helper, &cores);
}

/* Works on the job's dispatches for as long as they follow each other closely. Returns the last invitation seen. */
static uint32_t help(struct helper *helper, struct job *job)
{
	for (;;) {
		uint32_t invitation = atomic_load(&job->invitation);
		bool expects_more = helper->is_spare;
		if (sched_getcpu() == processors_core(job))
			move_aside(helper, job);
		if (join(job)) {
			runner_run_claimed(&helper->runner, job);
			expects_more |= packet_type(job->next_packet) != HSA_PACKET_TYPE_INVALID;
			leave(job);
		}
		if (atomic_load(&job->attached_count) >= atomic_load(&job->core_count))
			return invitation; /* it came for a stall, and has no core */
		uint64_t deadline_ns = expects_more ? deadline_after_ns(SPIN_NS) : 0;
		while (atomic_load(&job->invitation) == invitation) {
			if (clock_now_ns() >= deadline_ns)
				return invitation;
			sched_yield(); /* no one waits for us, and this may be the core of someone who has work */
		}
	}
}

/* Called with the lock. The count goes down before the look at the invitation, and crew_invite() takes the two the
 * other way round: so either it asks for a helper, or this one stays. */
static void detach(struct helper *helper, uint32_t seen_invitation)
{
	struct job *job = helper->job;
	uint32_t others = atomic_fetch_sub(&job->attached_count, 1) - 1;
	if (atomic_load(&job->invitation) != seen_invitation && others + 1 < atomic_load(&job->core_count)) {
		atomic_fetch_add(&job->attached_count, 1);
		return;
	}
	helper->job = NULL;
	helper->last_core = sched_getcpu();
	attached_count--;
	pthread_cond_broadcast(&detached);
}

static void run_helper(struct runner *runner)
{
	struct helper *helper = container_of(runner, struct helper, runner);
	pthread_mutex_lock(&lock);
	while (!closing) {
		struct job *job = helper->job;
		if (!job) {
			pthread_cond_wait(&helper->called, &lock);
			continue;
		}
		set_cores(helper, cores_for(helper, job));
		pthread_mutex_unlock(&lock);
		uint32_t invitation = help(helper, job);
		pthread_mutex_lock(&lock);
		detach(helper, invitation);
	}
	pthread_mutex_unlock(&lock);
}

static struct helper *idle_helper(void)
{
	list_for_each (helper, &helpers, struct helper, link)
		if (!helper->job)
			return helper;

	struct helper *helper = calloc(1, sizeof(*helper));
	if (!helper)
		return NULL;
	helper->cores = helper->home = cores_near(helper_count + 1); /* the first core is a processor's */
	helper->last_core = NO_CORE;
	pthread_cond_init(&helper->called, NULL);
	if (runner_start(&helper->runner, "tandem-helper", &helper->home, run_helper)) {
		free(helper);
		return NULL;
	}
	list_append(&helpers, &helper->link);
	helper_count++;
	return helper;
}

/* Called with the lock. Brings the job's helpers up to `wanted`, and all jobs' up to no more than `limit`. */
static void attach_helpers(struct job *job, uint64_t wanted, uint32_t limit)
{
	while (atomic_load(&job->attached_count) < wanted && attached_count < limit) {
		struct helper *helper = idle_helper();
		if (!helper)
			return; /* the monitor tries again */
		helper->job = job;
		helper->is_spare = ++attached_count + 1 < cores_count();
		atomic_fetch_add(&job->attached_count, 1);
		if (helper->last_core == NO_CORE || helper->last_core == processors_core(job))
			keep_off_processors_core(helper, job, *cores_for(helper, job));
		pthread_cond_signal(&helper->called);
	}
}

/* Its processor takes a core and a group of its own. The monitor may see the count of a later dispatch, even 0. */
static uint64_t helpers_wanted(const struct job *job)
{
	uint64_t group_count = atomic_load(&job->group_count);
	uint32_t core_count = atomic_load(&job->core_count);
	return group_count ? MIN(core_count, group_count) - 1 : 0;
}

void crew_invite(struct job *job)
{
	atomic_store_explicit(&job->processors_core, sched_getcpu(), memory_order_relaxed);
	atomic_fetch_add(&job->invitation, 1);
	uint64_t wanted = helpers_wanted(job);
	if (atomic_load(&job->attached_count) >= wanted)
		return;
	bool is_urgent = atomic_load(&job->priority) == HSA_AMD_QUEUE_PRIORITY_HIGH;
	pthread_mutex_lock(&lock);
	attach_helpers(job, wanted, is_urgent ? UINT32_MAX : cores_count() - 1);
	pthread_mutex_unlock(&lock);
}

/* The groups may be waiting for each other, so without their threads the dispatch would never end. */
static void relieve_stall(struct job *job, uint64_t unclaimed)
{
	uint64_t wanted = (atomic_load(&job->members) & JOB_MEMBER_MASK) + unclaimed;
	attach_helpers(job, wanted, UINT32_MAX);
	bool goes_on = job->stalled_ticks > STALL_TICKS && atomic_load(&job->attached_count) < wanted;
	job->starved_ticks = goes_on ? job->starved_ticks + 1 : 0;
	if (job->starved_ticks == STARVED_TICKS)
		queue_fail(job->owner, HSA_STATUS_ERROR_OUT_OF_RESOURCES,
		           "a kernel's work-groups have waited for seconds for threads of their own: %s",
		           tandem_last_error());
}

/* One tick's look at a job. True if it should get another. */
static bool watch_job(struct job *job)
{
	uint32_t serial = atomic_load(&job->serial);
	uint64_t group = atomic_load(&job->next_group);
	uint64_t group_count = atomic_load(&job->group_count);
	bool is_running = (atomic_load(&job->members) & JOB_OPEN) && !atomic_load(&job->stop);
	uint64_t unclaimed = is_running && group_count > group ? group_count - group : 0;
	bool is_same_dispatch = serial == job->seen_serial;
	job->stalled_ticks = is_same_dispatch && group == job->seen_group ? job->stalled_ticks + 1 : 0;
	job->seen_serial = serial;
	job->seen_group = group;
	if (!is_same_dispatch || !unclaimed)
		return !is_same_dispatch;

	atomic_fetch_add(&job->invitation, 1);
	bool is_concurrent = group_count <= crew_concurrent_groups();
	if (is_concurrent && job->stalled_ticks >= STALL_TICKS)
		relieve_stall(job, unclaimed);
	else if (atomic_load(&job->priority) == HSA_AMD_QUEUE_PRIORITY_LOW)
		attach_helpers(job, helpers_wanted(job), cores_count() - 1);
	else
		attach_helpers(job, helpers_wanted(job), UINT32_MAX);
	return is_concurrent || atomic_load(&job->attached_count) < helpers_wanted(job);
}

static bool watch_jobs(void)
{
	bool is_needed = false;
	list_for_each (job, &jobs, struct job, link)
		is_needed |= watch_job(job);
	return is_needed;
}

static void *run_monitor(void *unused)
{
	uint32_t quiet_ticks = QUIET_TICKS;
	pthread_mutex_lock(&lock);
	while (!closing) {
		/* Before the look, and paired with crew_open_job(): it sees this, or we see its dispatch. */
		if (quiet_ticks == QUIET_TICKS)
			atomic_store(&monitor.awake, 0);
		quiet_ticks = watch_jobs() ? 0 : quiet_ticks + 1;
		bool sleeps = quiet_ticks > QUIET_TICKS;
		if (sleeps)
			quiet_ticks = 0;
		else
			atomic_store(&monitor.awake, 1);
		pthread_mutex_unlock(&lock);
		futex_wait(&monitor.awake, !sleeps, sleeps ? NO_DEADLINE : deadline_after_ns(MONITOR_TICK_NS));
		pthread_mutex_lock(&lock);
	}
	pthread_mutex_unlock(&lock);
	return unused;
}

hsa_status_t crew_start_monitor(void)
{
	pthread_mutex_lock(&lock);
	int error = monitor.started ? 0 : thread_start(&monitor.thread, "tandem-monitor", 0, run_monitor, NULL);
	monitor.started = !error;
	pthread_mutex_unlock(&lock);
	if (error)
		return fail(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "cannot start a thread for kernels: %s",
		            strerror(-error));
	return HSA_STATUS_SUCCESS;
}

static void wake_monitor(void)
{
	pthread_mutex_lock(&lock);
	atomic_store(&monitor.awake, 1);
	pthread_mutex_unlock(&lock);
	futex_wake(&monitor.awake, 1);
}

void crew_open_job(struct job *job)
{
	/* Relaxed: the store that opens the job publishes these, and the rest of it, to join(). */
	atomic_store_explicit(&job->next_group, 0, memory_order_relaxed);
	uint32_t serial = atomic_load_explicit(&job->serial, memory_order_relaxed);
	atomic_store_explicit(&job->serial, serial + 1, memory_order_relaxed);
	atomic_store(&job->members, JOB_OPEN);
	if (!atomic_load(&monitor.awake))
		wake_monitor();
}

void crew_close_job(struct job *job)
{
	uint32_t members = atomic_fetch_and(&job->members, ~JOB_OPEN) & JOB_MEMBER_MASK;
	struct spin spin = { .budget_ns = SPIN_NS };
	while (members && spin_again(&spin))
		members = atomic_load(&job->members);
	if (!members)
		return;
	guard_release_guest();
	atomic_fetch_or(&job->members, JOB_AWAITED);
	while ((members = atomic_load(&job->members)) != JOB_AWAITED)
		futex_wait(&job->members, members, NO_DEADLINE);
}

void crew_add_job(struct job *job)
{
	crew_set_cores(job, cores_all());
	pthread_mutex_lock(&lock);
	list_append(&jobs, &job->link);
	pthread_mutex_unlock(&lock);
}

void crew_set_cores(struct job *job, const cpu_set_t *cores)
{
	pthread_mutex_lock(&lock);
	job->cores = *cores;
	atomic_store(&job->core_count, MIN((uint32_t)MAX(CPU_COUNT(cores), 1), cores_count()));
	pthread_mutex_unlock(&lock);
}

void crew_interrupt(struct job *job)
{
	pthread_mutex_lock(&lock);
	list_for_each (helper, &helpers, struct helper, link)
		if (helper->job == job)
			guard_interrupt(&helper->runner.guard, helper->runner.thread);
	pthread_mutex_unlock(&lock);
}

void crew_remove_job(struct job *job)
{
	pthread_mutex_lock(&lock);
	list_remove(&job->link);
	while (atomic_load(&job->attached_count))
		pthread_cond_wait(&detached, &lock);
	pthread_mutex_unlock(&lock);
}

void crew_close(void)
{
	pthread_mutex_lock(&lock);
	closing = true;
	atomic_store(&monitor.awake, UINT32_MAX); /* neither of the values that it sleeps on */
	pthread_mutex_unlock(&lock);

	if (monitor.started) {
		futex_wake(&monitor.awake, 1);
		pthread_join(monitor.thread, NULL);
	}
	list_for_each_safe (helper, &helpers, struct helper, link) {
		pthread_cond_signal(&helper->called);
		pthread_join(helper->runner.thread, NULL);
		runner_finish(&helper->runner);
		free(helper);
	}
	list_init(&helpers);
	helper_count = 0;
	atomic_store(&monitor.awake, 0);
	monitor.started = closing = false;
}
