#include "sim/cp/gpu.h"

#include <sys/prctl.h>

#include "sim/cp/bus.h"
#include "sim/cp/interrupts.h"
#include "sim/cp/packet.h"
#include "sim/cp/preemption.h"
#include "sim/cp/scheduler.h"
#include "sim/cp/stalls.h"
#include "util/clock.h"
#include "util/thread.h"

/* With nothing to do, the thread spins for a moment and then pauses for a share of the time it has been idle. */
#define SPIN_NS (20 * NS_PER_US)
#define PAUSE_DIVISOR 8
#define SHORTEST_PAUSE_NS (20 * NS_PER_US)
#define LONGEST_PAUSE_NS (16 * NS_PER_MS)
#define LONGEST_PAUSE_WITH_WAVES_NS NS_PER_MS
#define TIMER_SLACK_NS 1000

struct idleness {
	uint64_t since_ns; /* 0 while there is progress */
	uint64_t awake_until_ns;
	uint32_t steps; /* since the last pause */
	bool diagnosed;
};

/* In static storage: its first use may come from inside an allocator, which must not be called again. */
static _Thread_local bool entered __attribute__((tls_model("initial-exec")));

void gpu_init(struct gpu *gpu, struct events *events, page_resolver *resolve, void *context)
{
	pthread_mutex_init(&gpu->lock, NULL);
	pthread_mutex_init(&gpu->loading, NULL);
	pthread_condattr_t attributes;
	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(&gpu->wake, &attributes);
	pthread_condattr_destroy(&attributes);

	gpu->events = events;
	gpu->random.state = session.settings.seed;
	gpu_clock_init(&gpu->clock);
	memory_init(&gpu->memory, resolve, context);
	icache_init(&gpu->icache);
	list_init(&gpu->queues);
	list_init(&gpu->groups);
	list_init(&gpu->late_interrupts);
	gpu_invalidate(gpu, ISA_CACHE_VECTOR);
}

void gpu_lock(struct gpu *gpu)
{
	entered = true;
	gpu->lock_waiters++;
	pthread_mutex_lock(&gpu->lock);
	gpu->lock_waiters--;
}

void gpu_unlock(struct gpu *gpu)
{
	pthread_mutex_unlock(&gpu->lock);
	gpu_nudge(gpu);
	entered = false;
}

bool gpu_is_entered(void)
{
	return entered;
}

void gpu_nudge(struct gpu *gpu)
{
	pthread_cond_signal(&gpu->wake);
}

void gpu_freeze(struct gpu *gpu)
{
	pthread_mutex_lock(&gpu->loading);
	gpu_lock(gpu);
}

void gpu_thaw(struct gpu *gpu)
{
	gpu_unlock(gpu);
	pthread_mutex_unlock(&gpu->loading);
}

void gpu_abandon_in_child(struct gpu *gpu)
{
	pthread_mutex_unlock(&gpu->lock);
	pthread_mutex_unlock(&gpu->loading);
	entered = false;
}

/* Without the lock: another thread may be inside the dynamic loader, and waiting for it. */
static void load_core(struct gpu *gpu)
{
	pthread_mutex_unlock(&gpu->lock);
	pthread_mutex_lock(&gpu->loading);
	char problem[sizeof(gpu->core_problem)] = "";
	struct isa_core *core = isa_core_create(session.chip->name, &shader_bus, problem, sizeof(problem));
	pthread_mutex_lock(&gpu->lock);
	pthread_mutex_unlock(&gpu->loading);
	gpu->core = core;
	gpu->wants_core = false;
	host_copy(gpu->core_problem, problem, sizeof(problem));
}

/* True if anything came of it. */
static bool step(struct gpu *gpu, uint64_t now)
{
	bool progress = interrupts_deliver_late(gpu, now);
	if (preempt_by_injection(gpu, now))
		return true;
	list_for_each (queue, &gpu->queues, struct queue, link)
		if (!gpu->stopped)
			progress |= packets_process(queue, now);
	if (!gpu->stopped)
		progress |= scheduler_take_turn(gpu);
	return progress;
}

static void pause_until(struct gpu *gpu, uint64_t deadline_ns)
{
	struct timespec deadline = timespec_from_ns(deadline_ns);
	if (deadline_ns == NO_DEADLINE)
		pthread_cond_wait(&gpu->wake, &gpu->lock);
	else
		pthread_cond_timedwait(&gpu->wake, &gpu->lock, &deadline);
}

static void rest(struct gpu *gpu, struct idleness *idle, uint64_t now)
{
	if (!idle->since_ns)
		*idle = (struct idleness){ .since_ns = now, .awake_until_ns = now + SPIN_NS };
	bool has_waves = gpu->group_count && !gpu->stopped;
	if (now < idle->awake_until_ns || (has_waves && ++idle->steps < gpu->group_count))
		return;
	if (now - idle->since_ns > STUCK_NS && !idle->diagnosed && !gpu->stopped) {
		idle->diagnosed = true;
		stalls_explain(gpu);
	}

	uint64_t longest = has_waves ? LONGEST_PAUSE_WITH_WAVES_NS : LONGEST_PAUSE_NS;
	uint64_t pause = MIN(MAX((now - idle->since_ns) / PAUSE_DIVISOR, SHORTEST_PAUSE_NS), longest);
	bool may_get_work = !list_empty(&gpu->queues) && !gpu->stopped;
	if (may_get_work && pause == longest)
		stalls_watch_doorbells(gpu, now);
	pause_until(gpu, MIN(may_get_work ? now + pause : NO_DEADLINE, interrupts_next_due(gpu)));
	idle->steps = 0;
	/* A loop that looks like polling may be counting towards a limit, so it keeps a share of the time. */
	if (has_waves)
		idle->awake_until_ns = clock_now_ns() + pause / PAUSE_DIVISOR;
}

static void *run(void *argument)
{
	struct gpu *gpu = argument;
	prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
	gpu_lock(gpu);
	for (struct idleness idle = { 0 };;) {
		uint64_t now = clock_now_ns();
		if (step(gpu, now))
			idle.since_ns = 0;
		else
			rest(gpu, &idle, now);
		if (gpu->wants_core)
			load_core(gpu);
		/* A mutex is not fair. The waiter's gpu_unlock() ends this pause. */
		if (gpu->lock_waiters)
			pause_until(gpu, NO_DEADLINE);
	}
	return NULL;
}

int gpu_start(struct gpu *gpu)
{
	if (gpu->has_thread)
		return 0;
	pthread_t thread;
	int error = thread_start(&thread, "tandem-sim", 0, run, gpu);
	if (!error)
		pthread_detach(thread);
	gpu->has_thread = !error;
	return error;
}
