#include "clshim/scheduler/scheduler.h"

#include "clshim/scheduler/batch.h"
#include "clshim/scheduler/engine.h"
#include "clshim/scheduler/failures.h"
#include "clshim/scheduler/keeper.h"
#include "clshim/scheduler/placement.h"
#include "clshim/scheduler/recycler.h"
#include "clshim/scheduler/waits.h"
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
	list_init(&queue->state.unreported);
	TRY(watcher_start());
	keeper_prepare(queue->device);
	waits_add_queue(queue);
	return CL_SUCCESS;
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
		failure_pass(from, to);
	if (from->stage == STAGE_DONE) {
		to->times.ready_ns = MAX(to->times.ready_ns, from->times.end_ns);
		return;
	}
	struct edge *edge = &to->edges[to->edge_count++];
	*edge = (struct edge){ .from = from,
		               .to = to,
		               .by_queue_order = by_queue_order,
		               .passes_failure = passes_failure,
		               .submitted = command_is_awaitable(from) };
	list_append(&from->dependents, &edge->link);
	to->awaits_batch |= from->is_batched;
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

	command->serial = command->queue->state.next_serial++;
	failure_check_queue(command); /* however soon the command before it failed, the outcome is the same */
	for (cl_event from = NULL; (from = next_by_queue_order(command, from));)
		add_edge(from, command, true);
	for (cl_uint i = 0; i < wait_count; i++)
		add_edge(wait_list[i], command, false);
	return CL_SUCCESS;
}

static void join_queue(cl_event command)
{
	struct queue_state *state = &command->queue->state;
	list_append(&state->pending, &command->queue_link);
	if (command->type == CL_COMMAND_BARRIER)
		state->barrier = command;
	if (command->type == CL_COMMAND_BARRIER && command->covers_earlier)
		state->full_barrier_serial = command->serial;
	engine_reconsider(command);
}

/* What a new command waits for may be done already, but one that joins a chain or a batch need not know. */
static bool is_worth_polling_for(cl_event command)
{
	static uint32_t launch_count;
	if (++launch_count % LAUNCHES_PER_POLL == 0)
		return true;
	if (command->ops->run_on_host)
		return true;
	return !command->unsubmitted && !placement_find_chain(command) && !batch_find_ring(command);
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
	cl_event on_host = command->ops->run_on_host ? object_hold(command) : NULL;
	if (is_worth_polling_for(command))
		engine_poll();
	/* The caller of a blocking command drives it, and needs no other thread. */
	if (on_host && on_host->stage == STAGE_BACKLOG && !blocking)
		engine_hold(on_host);
	if (on_host && on_host->stage == STAGE_HOST_READY && blocking)
		engine_run_on_host(on_host);
	engine_drop(on_host);
	engine_unlock();
	return CL_SUCCESS;
}

void scheduler_resume(cl_event command)
{
	engine_lock();
	engine_reconsider(command);
	engine_unlock();
}

void scheduler_end_children(cl_event command, cl_int status)
{
	engine_lock();
	command->times.children_end_ns = command->profiled ? profiling_now_ns() : 0;
	engine_finish_on_host(command, status);
	engine_unlock();
}

static void stop_children(struct children *children)
{
	if (children->is_stopping)
		return;
	children->is_stopping = true;
	object_hold(children);
	crews_post(&children_crew, &children->stop);
}

bool scheduler_stop(cl_event command)
{
	engine_lock();
	engine_poll();
	bool is_past_ring = command->stage > STAGE_ON_RING && command->stage < STAGE_DONE;
	bool has_children = command->children && command->claimed && is_past_ring;
	bool can_stop = (!command->ring && !has_children) || command->queue->device->can_stop_kernels;
	if (can_stop && has_children)
		stop_children(command->children);
	else if (can_stop)
		engine_stop(command);
	engine_unlock();
	return can_stop;
}

static bool is_on_ring_of(cl_event command, cl_device_id device)
{
	return command && command_is_awaitable(command) && command->ring->device == device;
}

bool scheduler_would_chain(cl_command_queue queue, cl_uint wait_count, const cl_event *wait_list)
{
	if (queue->device->type != CL_DEVICE_TYPE_GPU)
		return false;
	engine_lock();
	bool chains =
	        is_on_ring_of(queue_is_in_order(queue) ? last_pending(queue) : queue->state.barrier, queue->device);
	for (cl_uint i = 0; i < wait_count; i++)
		chains |= is_on_ring_of(wait_list[i], queue->device);
	engine_unlock();
	return chains;
}

static cl_event only_awaited(cl_event command)
{
	if (command->stage != STAGE_BACKLOG || command->unfinished != 1)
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
	struct completion *completion = completion_pin(engine_expose(command));
	engine_unlock();
	hsa_signal_wait_scacquire(completion->signal, HSA_SIGNAL_CONDITION_LT, COMPLETION_PENDING, UINT64_MAX,
	                          HSA_WAIT_STATE_BLOCKED);
	engine_lock();
	completion_unpin(completion);
}

static void sleep_on_stage(cl_event command)
{
	if (command->stage == STAGE_BACKLOG && command->ops->run_on_host)
		engine_hold(command);
	command->has_sleeper = command->awaited = true;
	uint32_t seen = atomic_load_explicit(&command->stage_count, memory_order_relaxed); /* under the lock */
	object_hold(command);
	engine_unlock();
	futex_wait(&command->stage_count, seen, NO_DEADLINE);
	engine_lock();
	engine_drop(command);
}

static void wait_until_done(cl_event event)
{
	object_hold(event);
	struct waiter waiter;
	waits_begin(&waiter, event);
	event->awaited = true;
	while (event->stage != STAGE_DONE) {
		cl_event obstacle = find_obstacle(event);
		if (obstacle->stage == STAGE_ON_RING && !obstacle->ring->lane->is_closing)
			sleep_on_signal(obstacle);
		else if (obstacle->stage == STAGE_HOST_READY)
			engine_run_on_host(obstacle);
		else
			sleep_on_stage(obstacle);
		engine_poll();
	}
	waits_end(&waiter);
	engine_drop(event);
}

cl_int scheduler_wait(cl_event event)
{
	if (event_status(event) == CL_COMPLETE)
		return CL_COMPLETE;
	engine_lock();
	wait_until_done(event);
	failure_report(event);
	engine_unlock();
	return event_status(event);
}

cl_int scheduler_query(cl_event event, bool reports)
{
	if (event_status(event) == CL_COMPLETE)
		return CL_COMPLETE;
	engine_lock();
	engine_poll();
	cl_int status = event_status(event);
	if (status < 0 && reports)
		failure_report(event);
	engine_unlock();
	return status;
}

/* The last one if we may: when it is done, most often all are. */
static cl_event pending_before_serial(cl_command_queue queue, uint64_t end)
{
	cl_event command = last_pending(queue);
	if (command && command->serial >= end)
		command = list_first(&queue->state.pending, struct _cl_event, queue_link);
	return command && command->serial < end ? command : NULL;
}

bool scheduler_finish(cl_command_queue queue)
{
	struct queue_state *state = &queue->state;
	engine_lock();
	uint64_t end = state->next_serial, report_count = state->report_count;
	for (cl_event command; (command = pending_before_serial(queue, end));)
		wait_until_done(command);
	failure_report_before(queue, end);
	bool succeeded = state->report_count == report_count; /* another thread's report meanwhile counts too */
	engine_unlock();
	return succeeded;
}

void scheduler_note_new_memory(void)
{
	engine_lock();
	engine_poll();
	rings_note_host_access();
	list_for_each (ring, &busy_rings, struct ring, link) {
		ring->must_publish = true;
		ring_seal_if_drained(ring);
	}
	engine_unlock();
}

void scheduler_forsake_queue(struct object *object)
{
	cl_command_queue queue = (cl_command_queue)object;
	engine_lock();
	engine_poll();
	list_for_each (command, &queue->state.pending, struct _cl_event, queue_link)
		watcher_watch(command);
	queue->state.is_forsaken = true;
	failure_report_before(queue, UINT64_MAX);
	engine_unlock();
}

/* Finding its users would take a walk of every ring. */
void scheduler_watch_users(struct object *object)
{
	engine_lock();
	object->end_is_awaited = true;
	engine_poll();
	if (object_is_in_use(object))
		watcher_watch_all();
	engine_unlock();
}

void scheduler_note_destructor(struct object *object)
{
	engine_lock();
	object->has_destructor = true;
	list_for_each (ring, &busy_rings, struct ring, link)
		ring_expose(ring_command_at(ring, ring->tail - 1)); /* it may be a user */
	engine_unlock();
}

bool scheduler_set_user_status(cl_event event, cl_int status)
{
	engine_lock();
	bool first = event->stage != STAGE_DONE;
	if (first) {
		engine_finish(event, status);
		engine_poll();
	}
	engine_unlock();
	return first;
}

void scheduler_forsake_user_event(struct object *object)
{
	cl_event event = (cl_event)object;
	engine_lock();
	if (event->stage != STAGE_DONE && list_empty(&event->dependents))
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
