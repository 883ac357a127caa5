#include "clshim/scheduler/watcher.h"

#include <hsa/hsa_ext_amd.h>

#include "clshim/scheduler/batch.h"
#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/keeper.h"
#include "clshim/scheduler/placement.h"
#include "util/clock.h"
#include "util/thread.h"

#define MAX_SIGNALS (MAX_DEVICES * MAX_RINGS_PER_DEVICE + 1)
#define TRIM_NS (200 * NS_PER_MS)
#define THREAD_RETRY_NS (10 * NS_PER_MS)

/* The alarm comes first, then a signal for each ring that has something to watch. */
struct watch_set {
	uint32_t count;
	struct completion *pinned[MAX_SIGNALS];
	hsa_signal_t signals[MAX_SIGNALS];
	hsa_signal_condition_t conditions[MAX_SIGNALS];
	hsa_signal_value_t values[MAX_SIGNALS];
};

static struct completion alarm_completion = { .pins = 1 };

void watcher_wake(void)
{
	hsa_signal_store_screlease(alarm_completion.signal, COMPLETION_DONE);
}

void watcher_note_on_ring(cl_event command)
{
	if (command->watched && command->ring_position < command->ring->watched_position) {
		command->ring->watched_position = command->ring_position;
		watcher_wake();
	}
}

void watcher_watch(cl_event command)
{
	command->watched = true;
	if (command->ring) {
		engine_expose(command);
		watcher_note_on_ring(command);
	}
}

void watcher_watch_all(void)
{
	list_for_each (ring, &busy_rings, struct ring, link) {
		ring->all_watched_end = ring->tail;
		ring_expose(ring_command_at(ring, ring->tail - 1));
	}
	if (!list_empty(&busy_rings))
		watcher_wake();
}

static cl_event first_watched(struct ring *ring)
{
	if (placement_any_starved() || ring->head < ring->all_watched_end)
		return ring_command_at(ring, ring->head);
	for (uint64_t position = MAX(ring->watched_position, ring->head); position < ring->tail; position++) {
		if (ring_command_at(ring, position)->watched) {
			ring->watched_position = position;
			return ring_command_at(ring, position);
		}
	}
	ring->watched_position = RING_UNWATCHED;
	return NULL;
}

static void add(struct watch_set *set, struct completion *completion)
{
	set->pinned[set->count] = completion_pin(completion);
	set->signals[set->count] = completion->signal;
	set->conditions[set->count] = HSA_SIGNAL_CONDITION_LT;
	set->values[set->count++] = COMPLETION_PENDING;
}

static void choose_signals(struct watch_set *set)
{
	while (set->count)
		completion_unpin(set->pinned[--set->count]);
	add(set, &alarm_completion);
	list_for_each (ring, &busy_rings, struct ring, link) {
		cl_event command = ring->lane->is_closing ? NULL : first_watched(ring);
		if (command)
			add(set, ring_expose(command));
	}
}

/* Does what is due, and returns how long the next thing has. */
static uint64_t keep_timers(void)
{
	static uint64_t trim_ns = NO_DEADLINE;
	uint64_t batch_ns = batch_relieve(); /* first, since what it takes back may starve */
	uint64_t next_ns = placement_relieve();
	if (!keeper_has_surplus()) {
		trim_ns = NO_DEADLINE;
	} else if (trim_ns == NO_DEADLINE || clock_now_ns() >= trim_ns) {
		keeper_trim();
		trim_ns = deadline_after_ns(TRIM_NS);
	}
	next_ns = MIN(next_ns, MIN(batch_ns, trim_ns));
	if (!crews_retry())
		return THREAD_RETRY_NS;
	if (next_ns == NO_DEADLINE)
		return UINT64_MAX;
	uint64_t now_ns = clock_now_ns();
	return next_ns - MIN(next_ns, now_ns);
}

static void *watch(void *unused)
{
	(void)unused;
	static struct watch_set set;
	for (;;) {
		engine_lock();
		/* An exchange, so that what follows sees the cause of each wake-up that this undoes. */
		hsa_signal_exchange_scacq_screl(alarm_completion.signal, COMPLETION_PENDING);
		engine_poll();
		uint64_t timeout_ns = keep_timers();
		choose_signals(&set);
		engine_unlock();
		hsa_signal_value_t value;
		hsa_amd_signal_wait_any(set.count, set.signals, set.conditions, set.values, timeout_ns,
		                        HSA_WAIT_STATE_BLOCKED, &value);
	}
	return NULL;
}

static cl_int start(void)
{
	if (!alarm_completion.signal.handle)
		TRY(check_hsa(hsa_signal_create(COMPLETION_PENDING, 0, NULL, &alarm_completion.signal),
		              CL_OUT_OF_RESOURCES));
	pthread_t thread;
	int error = thread_start(&thread, "tandem-cl-watch", 0, watch, NULL);
	if (error)
		return refuse(CL_OUT_OF_RESOURCES, "cannot start a thread: %s", strerror(-error));
	pthread_detach(thread);
	return CL_SUCCESS;
}

cl_int watcher_start(void)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool started;
	pthread_mutex_lock(&lock);
	cl_int error = started ? CL_SUCCESS : start();
	started = error == CL_SUCCESS;
	pthread_mutex_unlock(&lock);
	return error;
}
