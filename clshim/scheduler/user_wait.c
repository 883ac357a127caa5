/* Finds out whether a user event stands in a command's way. */
#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/scheduler.h"

/* A command's `walked` is the number of the last walk that reached it, or this for good: edges only ever go away. */
#define NOT_GATED UINT64_MAX

/* A breadth-first walk of the backlog, since a chain of commands may be a million long. */
struct walk {
	uint64_t number;
	cl_event *reached;
	size_t count, capacity;
};

/* False if out of memory. */
static bool reach(struct walk *walk, cl_event event)
{
	if (!event || event->walked == walk->number || event->walked == NOT_GATED)
		return true;
	if (walk->count == walk->capacity) {
		walk->capacity = 2 * walk->capacity + 16;
		cl_event *reached = (cl_event *)reallocarray((void *)walk->reached, walk->capacity, sizeof(cl_event));
		if (!reached)
			return false;
		walk->reached = reached;
	}
	event->walked = walk->number;
	walk->reached[walk->count++] = event;
	return true;
}

static cl_event closed_gate_of(cl_event event)
{
	cl_event gate = event->queue ? event->gate : event;
	return gate && gate->stage != STAGE_DONE ? gate : NULL;
}

/* With no memory to find out, it says yes: the caller then does not risk a wait without end. Either answer is kept, so
 * that the next walk ends where this one began. */
static bool reaches_user_event(struct walk *walk, cl_event command)
{
	if (!reach(walk, command))
		return true;
	for (size_t i = 0; i < walk->count; i++) {
		cl_event event = walk->reached[i];
		if (event->stage != STAGE_BACKLOG)
			continue;
		cl_event gate = closed_gate_of(event);
		if (gate) {
			engine_drop(command->gate);
			command->gate = object_hold(gate);
			return true;
		}
		command_for_each_edge (edge, event)
			if (!reach(walk, edge->from))
				return true;
	}
	for (size_t i = 0; i < walk->count; i++)
		walk->reached[i]->walked = NOT_GATED;
	return false;
}

bool scheduler_awaits_user_event(cl_event command)
{
	static uint64_t walk_count;
	engine_lock();
	struct walk walk = { .number = ++walk_count };
	bool awaits = reaches_user_event(&walk, command);
	engine_unlock();
	free((void *)walk.reached);
	return awaits;
}
