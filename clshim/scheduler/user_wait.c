/* Finds out whether a user event stands in a command's way. */
#include <search.h>

#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/scheduler.h"

/* A depth-first walk of the backlog. Its own stack, since a chain of commands may be a million long. */
struct walk {
	void *seen; /* a tsearch() tree */
	cl_event *stack;
	size_t depth, capacity;
};

static int compare_addresses(const void *a, const void *b)
{
	return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void keep_node(void *node)
{
	(void)node;
}

/* False if out of memory. */
static bool visit_later(struct walk *walk, cl_event event)
{
	if (!event || tfind(event, &walk->seen, compare_addresses))
		return true;
	if (walk->depth == walk->capacity) {
		walk->capacity = 2 * walk->capacity + 16;
		cl_event *stack = (cl_event *)reallocarray((void *)walk->stack, walk->capacity, sizeof(cl_event));
		if (!stack)
			return false;
		walk->stack = stack;
	}
	walk->stack[walk->depth++] = event;
	return tsearch(event, &walk->seen, compare_addresses);
}

/* With no memory to find out, it says yes: the caller then does not risk a wait without end. */
static bool reaches_user_event(struct walk *walk, cl_event command)
{
	if (!visit_later(walk, command))
		return true;
	while (walk->depth) {
		cl_event event = walk->stack[--walk->depth];
		if (!event->queue)
			return true;
		if (command_stage(event) != STAGE_BACKLOG)
			continue;
		command_for_each_edge (edge, event)
			if (!visit_later(walk, edge->from))
				return true;
	}
	return false;
}

bool scheduler_awaits_user_event(cl_event command)
{
	struct walk walk = { 0 };
	engine_lock();
	bool awaits = reaches_user_event(&walk, command);
	engine_unlock();
	tdestroy(walk.seen, keep_node);
	free((void *)walk.stack);
	return awaits;
}
