#include "clshim/scheduler/placement.h"

#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/watcher.h"

/* So many independent commands of one out-of-order queue run at once, and leave rings for other queues. */
#define MAX_RINGS_OPENED_PER_QUEUE 16
/* A ring that begins with a barrier packet only waits. With this many in use, the rest are kept for real work. */
#define MAX_BUSY_RINGS_FOR_BARRIER 8

static struct list starved_of_device = LIST_INITIALIZER(starved_of_device);
static size_t starved_count;

struct ring *placement_find_chain(cl_event command)
{
	command_for_each_edge (edge, command) {
		struct ring *ring = edge->from ? edge->from->ring : NULL;
		if (ring && edge->from->ring_position + 1 == ring->tail && ring->device == command->queue->device &&
		    ring->profiled == command->profiled && !ring_has_failed(ring))
			return ring;
	}
	return NULL;
}

/* While a command is starved the watcher waits for every busy ring, and so must hear of a new one. */
static struct ring *acquire_ring(cl_event command)
{
	struct ring *ring = ring_acquire(command->queue->device, command->profiled);
	if (ring && starved_count)
		watcher_wake();
	return ring;
}

struct ring *placement_behind_others(cl_event command)
{
	command_for_each_edge (edge, command)
		if (edge->from && !edge->from->ring) /* its ring was abandoned */
			return NULL;

	struct ring *ring = placement_find_chain(command);
	if (!ring && rings_busy_on(command->queue->device) < MAX_BUSY_RINGS_FOR_BARRIER)
		ring = acquire_ring(command);
	if (!ring || ring_has_room(ring, command))
		return ring;
	if (ring_is_empty(ring))
		placement_release_ring(ring);
	return NULL;
}

static void starve(cl_event command, struct list *list)
{
	list_append(list, &command->link);
	if (!starved_count++)
		watcher_wake();
}

static void feed(cl_event command)
{
	starved_count--;
	engine_reconsider(command);
}

cl_int placement_on_empty_ring(cl_event command, struct ring **out)
{
	*out = NULL;
	cl_command_queue queue = command->queue;
	if (!command->opens_ring) {
		if (queue->state.opened_rings == MAX_RINGS_OPENED_PER_QUEUE) {
			starve(command, &queue->state.starved);
			return CL_SUCCESS;
		}
		command->opens_ring = true;
		queue->state.opened_rings++;
	}
	if ((*out = acquire_ring(command)))
		return CL_SUCCESS;
	if (!rings_busy_on(queue->device))
		return CL_OUT_OF_RESOURCES;
	starve(command, &starved_of_device);
	return CL_SUCCESS;
}

bool placement_any_starved(void)
{
	return starved_count;
}

static void feed_one_of_device(cl_device_id device)
{
	list_for_each (command, &starved_of_device, struct _cl_event, link) {
		if (command->queue->device == device) {
			feed(command);
			return;
		}
	}
}

void placement_release_ring(struct ring *ring)
{
	cl_device_id device = ring->device;
	ring_release(ring);
	feed_one_of_device(device);
}

void placement_note_done(cl_event command)
{
	if (!command->opens_ring)
		return;
	cl_command_queue queue = command->queue;
	queue->state.opened_rings--;
	cl_event next = list_first(&queue->state.starved, struct _cl_event, link);
	if (next) {
		next->opens_ring = true;
		queue->state.opened_rings++;
		feed(next);
	}
	/* No ring will be released to feed the next, if the device could not give this one any. */
	if (!rings_busy_on(queue->device))
		feed_one_of_device(queue->device);
}
