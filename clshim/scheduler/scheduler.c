#include "clshim/scheduler/scheduler.h"

#include "clshim/scheduler/completion.h"
#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/placement.h"
#include "clshim/scheduler/recycler.h"
#include "clshim/scheduler/watcher.h"
#include "util/clock.h"
#include "util/thread.h"

/* A stream of launches polls this rarely: a poll takes cache lines away from the packet processor. */
#define LAUNCHES_PER_POLL 64
/* How far back a waiter looks for something that it can wait on or run itself. */
#define MAX_HELP_DEPTH 8

cl_int scheduler_add_queue(cl_command_queue queue)
{
	list_init(&queue->state.pending);
	list_init(&queue->state.starved);
	engine_lock();
	cl_int error = watcher_start();
	engine_unlock();
	return error;
}

static cl_event pending_before(cl_command_queue queue, const struct list *link)
{
	return link->prev == &queue->state.pending ? NULL : container_of(link->prev, struct _cl_event, queue_link);
}

static cl_event last_pending(cl_command_queue queue)
{
	return pending_before(queue, &queue->state.pending);
}

/* Goes through what a new command must wait for because of its queue. `previous` is NULL at first. */
static cl_event next_by_queue_order(cl_event command, cl_event previous)
{
	cl_command_queue queue = command->queue;
	if (queue_is_in_order(queue))
		return previous ? NULL : last_pending(queue);
	if (!command->covers_earlier)
		return previous ? NULL : queue->state.barrier;
	if (!previous)
		return last_pending(queue);
	return previous->covers_earlier ? NULL : pending_before(queue, &previous->queue_link);
}

static void add_edge(cl_event from, cl_event to, bool by_queue_order)
{
	/* A queue stays usable: a failure that the application knew of passes only through a wait list. */
	bool passes_failure = !by_queue_order || !from->error;
	if (from->error && passes_failure)
		to->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	if (command_stage(from) == STAGE_DONE) {
		to->times.start_ns = MAX(to->times.start_ns, from->times.end_ns);
		return;
	}
	struct edge *edge = &to->edges[to->edge_count++];
	*edge = (struct edge){ .from = from,
		               .to = to,
		               .by_queue_order = by_queue_order,
		               .passes_failure = passes_failure,
		               .submitted = command_is_awaitable(from) };
	list_append(&from->dependents, &edge->link);
	to->unfinished++;
	to->unfinished_by_queue_order += by_queue_order;
	to->unsubmitted += !edge->submitted;
}

static cl_int add_edges(cl_event command, cl_uint wait_count, const cl_event *wait_list)
{
	command->edge_capacity = wait_count;
	for (cl_event from = NULL; (from = next_by_queue_order(command, from));)
		command->edge_capacity++;
	command->edges = command->edge_capacity <= 1 ? &command->only_edge
	                                             : recycler_take(command->edge_capacity * sizeof(struct edge));
	if (!command->edges)
		return out_of_host_memory();

	for (cl_event from = NULL; (from = next_by_queue_order(command, from));)
		add_edge(from, command, true);
	for (cl_uint i = 0; i < wait_count; i++)
		add_edge(wait_list[i], command, false);
	return CL_SUCCESS;
}

/* Whether the queue's order puts a new command behind a failure that has not been reported. */
static bool follows_failure(cl_event command)
{
	const struct queue_state *state = &command->queue->state;
	if (!state->has_unreported_failure)
		return false;
	return queue_is_in_order(command->queue) || command->covers_earlier ||
	       state->full_barrier_serial > state->failed_serial;
}

static void join_queue(cl_event command)
{
	struct queue_state *state = &command->queue->state;
	command->serial = state->next_serial++;
	list_append(&state->pending, &command->queue_link);
	if (command->type == CL_COMMAND_BARRIER)
		state->barrier = command;
	if (command->type == CL_COMMAND_BARRIER && command->covers_earlier)
		state->full_barrier_serial = command->serial;
	/* However soon the command before it failed, the outcome is the same. */
	if (follows_failure(command))
		command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	engine_reconsider(command);
}

/* What a new command waits for may be done already, but one that joins a chain need not know. */
static bool is_worth_polling_for(cl_event command)
{
	static uint32_t launch_count;
	if (++launch_count % LAUNCHES_PER_POLL == 0)
		return true;
	if (command->ops->run_on_host)
		return true;
	return !command->unsubmitted && !placement_find_chain(command);
}

cl_int scheduler_enqueue(cl_event command, cl_uint wait_count, const cl_event *wait_list, bool blocking)
{
	engine_lock();
	cl_int error = add_edges(command, wait_count, wait_list);
	if (error != CL_SUCCESS) {
		engine_finish(command, error);
		engine_unlock();
		return error;
	}
	join_queue(command);
	if (is_worth_polling_for(command))
		engine_poll();
	/* The caller of a blocking command drives it, and needs no other thread. */
	if (command->ops->run_on_host && command_stage(command) == STAGE_BACKLOG && !blocking)
		engine_hold(command);
	if (blocking && command_stage(command) == STAGE_HOST_READY)
		engine_run_on_host(command);
	engine_unlock();
	return CL_SUCCESS;
}

static cl_event only_awaited(cl_event command)
{
	if (command_stage(command) != STAGE_BACKLOG || command->unfinished != 1)
		return NULL;
	command_for_each_edge (edge, command)
		if (edge->from)
			return edge->from;
	return NULL;
}

/* Something that must move on before `event` can. */
static cl_event find_obstacle(cl_event event)
{
	cl_event earlier;
	for (int depth = 0; depth < MAX_HELP_DEPTH && (earlier = only_awaited(event)); depth++)
		event = earlier;
	return event;
}

static void sleep_on_signal(cl_event command)
{
	struct completion *completion = completion_pin(command->completion);
	engine_unlock();
	hsa_signal_wait_scacquire(completion->signal, HSA_SIGNAL_CONDITION_NE, COMPLETION_PENDING, UINT64_MAX,
	                          HSA_WAIT_STATE_BLOCKED);
	engine_lock();
	completion_unpin(completion);
}

static void sleep_on_stage(cl_event command)
{
	enum stage stage = command_stage(command);
	if (stage == STAGE_BACKLOG && command->ops->run_on_host)
		engine_hold(command);
	command->has_sleeper = true;
	object_hold(command);
	engine_unlock();
	futex_wait(&command->stage, stage, NO_DEADLINE);
	engine_lock();
	engine_drop(command);
}

static void wait_until_done(cl_event event)
{
	object_hold(event);
	while (command_stage(event) != STAGE_DONE) {
		cl_event obstacle = find_obstacle(event);
		if (command_stage(obstacle) == STAGE_ON_RING)
			sleep_on_signal(obstacle);
		else if (command_stage(obstacle) == STAGE_HOST_READY)
			engine_run_on_host(obstacle);
		else
			sleep_on_stage(obstacle);
		engine_poll();
	}
	engine_drop(event);
}

static cl_int report_status(cl_event event)
{
	cl_int status = event_status(event);
	if (status < 0 && event->queue && event->serial >= event->queue->state.failed_serial)
		event->queue->state.has_unreported_failure = false;
	return status;
}

cl_int scheduler_wait(cl_event event)
{
	if (event_status(event) == CL_COMPLETE)
		return CL_COMPLETE;
	engine_lock();
	wait_until_done(event);
	cl_int status = report_status(event);
	engine_unlock();
	return status;
}

cl_int scheduler_query(cl_event event)
{
	if (event_status(event) == CL_COMPLETE)
		return CL_COMPLETE;
	engine_lock();
	engine_poll();
	cl_int status = report_status(event);
	engine_unlock();
	return status;
}

bool scheduler_finish(cl_command_queue queue)
{
	struct queue_state *state = &queue->state;
	engine_lock();
	uint64_t end = state->next_serial;
	/* The last one first: when it is done, most often all are. */
	for (cl_event command = last_pending(queue); command && command->serial < end;
	     command = list_first(&state->pending, struct _cl_event, queue_link))
		wait_until_done(command);
	bool succeeded = !state->has_unreported_failure;
	state->has_unreported_failure = false;
	engine_unlock();
	return succeeded;
}

void scheduler_poll(void)
{
	engine_lock();
	engine_poll();
	engine_unlock();
}

void scheduler_watch_queue(cl_command_queue queue)
{
	engine_lock();
	engine_poll();
	list_for_each (command, &queue->state.pending, struct _cl_event, queue_link)
		watcher_watch(command);
	engine_unlock();
}

void scheduler_watch_users(struct object *object)
{
	engine_lock();
	object->end_is_awaited = true;
	engine_poll();
	list_for_each (ring, &busy_rings, struct ring, link)
		for (uint64_t position = ring->head; position < ring->tail; position++)
			watcher_note_on_ring(ring_command_at(ring, position));
	engine_unlock();
}

bool scheduler_set_user_status(cl_event event, cl_int status)
{
	engine_lock();
	bool first = command_stage(event) != STAGE_DONE;
	if (first) {
		engine_finish(event, status);
		engine_poll();
	}
	engine_unlock();
	return first;
}

void scheduler_forsake_user_event(cl_event event)
{
	engine_lock();
	if (command_stage(event) != STAGE_DONE && list_empty(&event->dependents))
		engine_finish(event, CL_INVALID_EVENT);
	engine_unlock();
}

bool scheduler_add_callback(struct event_callback *callback)
{
	cl_event event = callback->event;
	engine_lock();
	engine_poll();
	bool in_time = event_status(event) > callback->trigger;
	if (in_time) {
		list_append(&event->callbacks, &callback->task.link);
		watcher_watch(event);
		if (callback->trigger == CL_RUNNING)
			engine_watch_awaited(event);
	}
	engine_unlock();
	return in_time;
}
