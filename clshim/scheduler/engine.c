#include "clshim/scheduler/engine.h"

#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "clshim/scheduler/completion.h"
#include "clshim/scheduler/placement.h"
#include "clshim/scheduler/recycler.h"
#include "clshim/scheduler/watcher.h"
#include "util/thread.h"

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct list due = LIST_INITIALIZER(due);
/* Not yet posted to the crew, so that a waiter can run one itself and wake nobody. */
static struct list host_ready = LIST_INITIALIZER(host_ready);
static struct object *dead;

static void set_stage(cl_event command, enum stage stage)
{
	atomic_store_explicit(&command->stage, stage, memory_order_relaxed);
	if (command->has_sleeper)
		futex_wake(&command->stage, INT_MAX);
	command->has_sleeper = false;
}

static void set_status(cl_event command, cl_int status)
{
	atomic_store_explicit(&command->status, status, memory_order_release); /* see event_status() */
	list_for_each_safe (callback, &command->callbacks, struct event_callback, task.link) {
		if (status > callback->trigger)
			continue;
		callback->status = status < 0 ? status : callback->trigger;
		list_remove(&callback->task.link);
		crew_post(&callback_crew, &callback->task);
	}
}

static uint64_t now_if_profiled(cl_event command)
{
	return command->profiled ? profiling_now_ns() : 0;
}

void engine_drop(void *object)
{
	object_drop_later(object, &dead);
}

void engine_reconsider(cl_event command)
{
	list_remove(&command->link);
	list_append(&due, &command->link);
}

void engine_watch_awaited(cl_event command)
{
	command_for_each_edge (edge, command)
		if (edge->from)
			watcher_watch(edge->from);
}

void engine_hold(cl_event command)
{
	if (!command->held)
		engine_watch_awaited(command);
	command->held = true;
}

/* A packet cannot be cancelled. Its ring is abandoned once the commands before it are done. */
static void doom(cl_event command)
{
	command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	struct ring *ring = command->ring;
	if (ring && command->ring_position > ring->head)
		watcher_watch(ring_command_at(ring, command->ring_position - 1));
	if (ring)
		watcher_wake();
}

static void resolve(struct edge *edge, cl_int status)
{
	cl_event to = edge->to;
	to->times.start_ns = MAX(to->times.start_ns, edge->from->times.end_ns);
	list_remove(&edge->link);
	edge->from = NULL;
	to->unfinished--;
	to->unfinished_by_queue_order -= edge->by_queue_order;
	to->unsubmitted -= !edge->submitted;
	if (status < 0 && edge->passes_failure && !to->error)
		doom(to);

	if (command_stage(to) == STAGE_BACKLOG)
		engine_reconsider(to);
	else if (!to->unfinished && !to->error)
		set_status(to, CL_RUNNING);
}

static void release_resources(cl_event command)
{
	command_for_each_edge (edge, command) {
		list_remove(&edge->link);
		completion_unpin(edge->pinned);
	}
	if (command->edges != &command->only_edge)
		recycler_give(command->edges, command->edge_capacity * sizeof(struct edge));
	command->edge_count = 0;
	completion_unpin(command->completion);
	for (uint32_t i = 0; i < command->hold_count; i++)
		engine_drop(command->holds[i]);
	recycler_give(command->work, command->block_bytes);
}

static void leave_queue(cl_event command)
{
	list_remove(&command->queue_link);
	if (command->queue->state.barrier == command)
		command->queue->state.barrier = NULL;
	placement_note_done(command);
}

/* Two clocks and several threads took these times, and the specification promises their order. */
static void put_times_in_order(struct command_times *times)
{
	times->submit_ns = MAX(times->submit_ns, times->queued_ns);
	times->start_ns = MAX(times->start_ns, times->submit_ns);
	times->end_ns = MAX(times->end_ns, times->start_ns);
}

void engine_finish(cl_event command, cl_int status)
{
	put_times_in_order(&command->times);
	list_remove(&command->link);
	release_resources(command);
	if (command->queue)
		leave_queue(command);
	command->error = status;
	set_status(command, status);
	set_stage(command, STAGE_DONE);
	list_for_each_safe (edge, &command->dependents, struct edge, link)
		resolve(edge, status);
	engine_drop(command);
}

static void make_host_ready(cl_event command)
{
	set_stage(command, STAGE_HOST_READY);
	list_append(&host_ready, &command->link);
}

/* A GPU does not always tell which kernel it was. NULL if out of memory. */
static char *describe_failure(cl_event command, const char *cause)
{
	char *text;
	int length = command->kernel_name ? asprintf(&text, "the launch of %s failed: %s", command->kernel_name, cause)
	                                  : asprintf(&text, "a command failed: %s", cause);
	return length < 0 ? NULL : text;
}

static void note_failure(cl_event command, cl_int error)
{
	struct queue_state *state = &command->queue->state;
	if (!state->has_unreported_failure || command->serial < state->failed_serial)
		state->failed_serial = command->serial;
	state->has_unreported_failure = true;
	command->error = error;
}

/* The application hears of the cause, on the host, before it can see that the command has failed. */
static void fail_on_device(cl_event command, const char *cause)
{
	note_failure(command, CL_OUT_OF_RESOURCES);
	command->cause = describe_failure(command, cause && *cause ? cause : "the device cannot take it");
	make_host_ready(command);
}

/* Touches only what no other thread does while the command runs. */
static cl_int run_host_function(cl_event command)
{
	const struct command_ops *ops = command->ops;
	if (!ops->run_on_host)
		return CL_COMPLETE;
	if (ops->write_dispatch)
		return command->dispatched ? ops->run_on_host(command->work) : CL_COMPLETE;
	command->times.start_ns = now_if_profiled(command);
	cl_int status = ops->run_on_host(command->work);
	command->times.end_ns = now_if_profiled(command);
	return status;
}

void engine_run_on_host(cl_event command)
{
	list_remove(&command->link);
	set_stage(command, STAGE_HOST_RUNNING);
	set_status(command, CL_RUNNING);
	engine_unlock();
	cl_int status = run_host_function(command);
	if (command->cause)
		context_report_failure(command->context, command->cause);
	free(command->cause);
	engine_lock();
	if (status < 0 && !command->error)
		note_failure(command, status);
	engine_finish(command, command->error);
}

static void start_on_host(cl_event command)
{
	command->times.submit_ns = now_if_profiled(command);
	if (command->quick) {
		engine_finish(command, run_host_function(command));
		return;
	}
	set_status(command, CL_SUBMITTED);
	make_host_ready(command);
}

static void submit(cl_event command, struct ring *ring)
{
	command->times.submit_ns = now_if_profiled(command);
	if (ring_submit(ring, command) != CL_SUCCESS) {
		if (ring_is_empty(ring))
			placement_release_ring(ring);
		if (command->unfinished)
			engine_hold(command); /* what finishes meanwhile may free enough */
		else
			fail_on_device(command, tandem_last_error());
		completion_unpin(command->completion);
		command->completion = NULL;
		return;
	}
	set_stage(command, STAGE_ON_RING);
	set_status(command, command->unfinished ? CL_SUBMITTED : CL_RUNNING);
	watcher_note_on_ring(command);
	if (!command_is_awaitable(command))
		return;
	list_for_each (edge, &command->dependents, struct edge, link) {
		edge->submitted = true;
		if (!--edge->to->unsubmitted)
			engine_reconsider(edge->to);
	}
}

static void start(cl_event command)
{
	struct ring *ring;
	if (!command->ops->write_dispatch)
		start_on_host(command);
	else if (placement_on_empty_ring(command, &ring) != CL_SUCCESS)
		fail_on_device(command, tandem_last_error());
	else if (ring)
		submit(command, ring);
}

static void submit_early(cl_event command)
{
	struct ring *ring = placement_behind_others(command);
	if (ring)
		submit(command, ring);
	else
		engine_hold(command);
}

static void consider(cl_event command)
{
	if (command->error && command->unfinished_by_queue_order)
		engine_hold(command); /* so that a queue's last command is done only when all are */
	else if (command->error)
		engine_finish(command, command->error);
	else if (!command->unfinished)
		start(command);
	else if (!command->held && !command->unsubmitted && !command->ops->run_on_host)
		submit_early(command);
}

static void advance(void)
{
	while (!list_empty(&due)) {
		cl_event command = container_of(due.next, struct _cl_event, link);
		list_remove(&command->link);
		consider(command);
	}
}

static void retire_head(struct ring *ring)
{
	cl_event command = ring_remove_head(ring);
	hsa_amd_profiling_dispatch_time_t time;
	if (command->profiled && hsa_amd_profiling_get_dispatch_time(ring->device->agent, command->completion->signal,
	                                                             &time) == HSA_STATUS_SUCCESS) {
		uint64_t now_ns = profiling_now_ns();
		command->times.start_ns = MAX(command->times.start_ns, MIN(time.start, now_ns));
		command->times.end_ns = MIN(time.end, now_ns);
	}
	if (command->ops->run_on_host)
		make_host_ready(command);
	else
		engine_finish(command, CL_COMPLETE);
}

/* The head has failed or is doomed. The others return to the backlog, where its failure reaches them. */
static void abandon(struct ring *ring)
{
	cl_event head = ring_command_at(ring, ring->head);
	if (!head->error)
		fail_on_device(head, tandem_queue_error(ring->queue));
	ring_stop(ring);
	while (!ring_is_empty(ring)) {
		cl_event command = ring_remove_head(ring);
		if (command_stage(command) != STAGE_ON_RING)
			continue;
		set_stage(command, STAGE_BACKLOG);
		engine_hold(command);
		engine_reconsider(command);
	}
}

/* Returns whether anything changed. */
static bool poll_ring(struct ring *ring)
{
	uint64_t old_head = ring->head;
	bool failed = ring_has_failed(ring); /* read first: nothing finishes after a failure */
	uint64_t finished = ring_count_finished(ring);
	/* A command is not complete before those that it waited for on other rings are. */
	for (; finished && !ring_command_at(ring, ring->head)->unfinished; finished--)
		retire_head(ring);
	if (!finished && !ring_is_empty(ring) && (failed || ring_command_at(ring, ring->head)->error))
		abandon(ring);

	bool changed = ring->head != old_head;
	if (ring_is_empty(ring))
		placement_release_ring(ring);
	return changed;
}

void engine_poll(void)
{
	bool again;
	do {
		bool several = busy_rings.next != busy_rings.prev;
		again = false;
		list_for_each_safe (ring, &busy_rings, struct ring, link)
			again |= poll_ring(ring) && several;
		advance();
	} while (again);
}

void engine_lock(void)
{
	pthread_mutex_lock(&lock);
}

/* A waiter may have run the command meanwhile. The thread goes on with what that makes ready. */
static void run_posted(struct task *task)
{
	cl_event posted = container_of(task, struct _cl_event, task);
	engine_lock();
	for (cl_event command = posted; command && command_stage(command) == STAGE_HOST_READY;) {
		engine_run_on_host(command);
		advance();
		command = list_first(&host_ready, struct _cl_event, link);
	}
	engine_drop(posted);
	engine_unlock();
}

void engine_unlock(void)
{
	advance();
	list_for_each_safe (command, &host_ready, struct _cl_event, link) {
		list_remove(&command->link);
		task_init(&command->task, run_posted);
		object_hold(command);
		crew_post(&host_crew, &command->task);
	}
	struct object *died = dead;
	dead = NULL;
	pthread_mutex_unlock(&lock);
	objects_bury(died);
}
