#include "clshim/scheduler/watcher.h"

#include <hsa/hsa_ext_amd.h>

#include "clshim/scheduler/completion.h"
#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/placement.h"
#include "clshim/scheduler/ring.h"
#include "util/thread.h"

#define MAX_SIGNALS (MAX_DEVICES * MAX_RINGS_PER_DEVICE + 1)

/* The alarm comes first, then a signal for each ring that has something to watch. */
struct watch_set {
	uint32_t count;
	struct completion *pinned[MAX_SIGNALS];
	hsa_signal_t signals[MAX_SIGNALS];
	hsa_signal_condition_t conditions[MAX_SIGNALS];
	hsa_signal_value_t values[MAX_SIGNALS];
};

static struct completion *alarm_completion;

void watcher_wake(void)
{
	hsa_signal_store_screlease(alarm_completion->signal, COMPLETION_DONE);
}

void watcher_note_on_ring(cl_event command)
{
	for (uint32_t i = 0; i < command->hold_count; i++)
		for (const struct object *object = command->holds[i]; object; object = object->whole)
			command->watched |= object->end_is_awaited;
	if (command->watched && command->ring_position < command->ring->watched_position) {
		command->ring->watched_position = command->ring_position;
		watcher_wake();
	}
}

void watcher_watch(cl_event command)
{
	command->watched = true;
	if (command->ring)
		watcher_note_on_ring(command);
}

static cl_event first_watched(struct ring *ring)
{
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
	set->conditions[set->count] = HSA_SIGNAL_CONDITION_NE;
	set->values[set->count++] = COMPLETION_PENDING;
}

static void choose_signals(struct watch_set *set)
{
	while (set->count)
		completion_unpin(set->pinned[--set->count]);
	add(set, alarm_completion);
	list_for_each (ring, &busy_rings, struct ring, link) {
		cl_event command = placement_any_starved() ? ring_command_at(ring, ring->head) : first_watched(ring);
		if (command)
			add(set, command->completion);
	}
}

static void *watch(void *unused)
{
	(void)unused;
	static struct watch_set set;
	for (;;) {
		engine_lock();
		/* An exchange, so that the poll sees the failure behind each wake-up that this undoes. */
		hsa_signal_exchange_scacq_screl(alarm_completion->signal, COMPLETION_PENDING);
		engine_poll();
		choose_signals(&set);
		engine_unlock();
		hsa_signal_value_t value;
		hsa_amd_signal_wait_any(set.count, set.signals, set.conditions, set.values, UINT64_MAX,
		                        HSA_WAIT_STATE_BLOCKED, &value);
	}
	return NULL;
}

cl_int watcher_start(void)
{
	static bool started;
	if (started)
		return CL_SUCCESS;
	if (!alarm_completion && !(alarm_completion = completion_take()))
		return refuse(CL_OUT_OF_RESOURCES, "the runtime has no signal left");
	pthread_t thread;
	int error = thread_start(&thread, "tandem-cl-watch", 0, watch, NULL);
	if (error)
		return refuse(CL_OUT_OF_RESOURCES, "cannot start a thread: %s", strerror(-error));
	pthread_detach(thread);
	started = true;
	return CL_SUCCESS;
}
