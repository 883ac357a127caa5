#include "clshim/scheduler/engine.h"

#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <tandem/hsa_ext.h>

#include "clshim/scheduler/batch.h"
#include "clshim/scheduler/failures.h"
#include "clshim/scheduler/keeper.h"
#include "clshim/scheduler/placement.h"
#include "clshim/scheduler/recycler.h"
#include "clshim/scheduler/watcher.h"
#include "util/thread.h"

#define TIMES_PER_READING 32
#define STOPPED "the application stopped it"

const struct command_ops marker_ops = { 0 };

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct list due = LIST_INITIALIZER(due);
/* Not yet posted to the crew, so that a waiter can run one itself and wake nobody. */
static struct list host_ready = LIST_INITIALIZER(host_ready);
static struct object *dead;

static void set_stage(cl_event command, enum stage stage)
{
	command->stage = stage;
	if (!command->has_sleeper)
		return;
	command->has_sleeper = false;
	atomic_fetch_add_explicit(&command->stage_count, 1, memory_order_relaxed); /* the sleeper takes the lock */
	futex_wake(&command->stage_count, INT_MAX);
}

static void set_status(cl_event command, cl_int status)
{
	atomic_store_explicit(&command->status, status, memory_order_release); /* see event_status() */
	list_for_each_safe (callback, &command->callbacks, struct event_callback, task.link) {
		if (status > callback->trigger)
			continue;
		callback->status = status < 0 ? status : callback->trigger;
		list_remove(&callback->task.link);
		crews_post(callback->crew, &callback->task);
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
	if (command->watches_awaited)
		return;
	command->watches_awaited = true;
	command_for_each_edge (edge, command)
		if (edge->from)
			watcher_watch(edge->from);
}

void engine_hold(cl_event command)
{
	engine_watch_awaited(command);
	command->held = true;
}

struct completion *engine_expose(cl_event command)
{
	struct completion *completion = ring_expose(command);
	command->queue->state.is_streaming = false;
	command->queue->state.was_awaited_midway |= completion->kind == COMPLETION_QUIET && command->has_event;
	return completion;
}

/* A packet cannot be cancelled. Its ring is closed once the commands before it are done. */
static void close_ring_at(cl_event command)
{
	struct ring *ring = command->ring;
	if (command->ring_position > ring->head)
		watcher_watch(ring_command_at(ring, command->ring_position - 1));
	else
		keeper_close(ring->lane);
}

static bool is_doomed(cl_event command)
{
	return command->error || command->is_stopped;
}

static void pass_failure(cl_event from, cl_event to)
{
	bool closes_ring = to->ring && !to->error;
	failure_pass(from, to);
	if (closes_ring)
		close_ring_at(to);
}

static void resolve(struct edge *edge, cl_int status)
{
	cl_event from = edge->from, to = edge->to;
	to->times.ready_ns = MAX(to->times.ready_ns, from->times.end_ns);
	list_remove(&edge->link);
	edge->from = NULL;
	to->unfinished--;
	to->unfinished_by_queue_order -= edge->by_queue_order;
	to->unsubmitted -= !edge->submitted;
	if (status < 0 && (edge->passes_failure || failure_binds(from, to)))
		pass_failure(from, to);

	if (to->stage == STAGE_BACKLOG)
		engine_reconsider(to);
	else if (!to->unfinished && !to->error)
		set_status(to, CL_RUNNING);
}

static void release_signals(cl_event command)
{
	command_for_each_edge (edge, command) {
		completion_unpin(edge->pinned);
		edge->pinned = NULL;
	}
	completion_unpin(command->completion);
	completion_unpin(command->seal);
	command->completion = command->seal = NULL;
}

static void release_resources(cl_event command)
{
	release_signals(command);
	command_for_each_edge (edge, command)
		list_remove(&edge->link);
	if (command->edges != &command->only_edge)
		recycler_give(command->edges, command->edge_capacity * sizeof(struct edge));
	command->edge_count = 0;
	engine_drop(command->gate);
	for (uint32_t i = 0; i < command->hold_count; i++)
		engine_drop(command->holds[i]);
	recycler_give(command->work, command->block_bytes);
}

static void leave_queue(cl_event command)
{
	list_remove(&command->queue_link);
	if (command->queue->state.barrier == command)
		command->queue->state.barrier = NULL;
	if (command->queue->state.last_of_batch == command)
		command->queue->state.last_of_batch = NULL;
	placement_note_done(command);
}

/* Two clocks and several threads took these times, and the specification promises their order. A GPU's stamps may all
 * be a little early, so the interval moves as a whole, but not into the future. */
static void put_times_in_order(struct command_times *times)
{
	times->submit_ns = MAX(times->submit_ns, times->queued_ns);
	uint64_t duration_ns = times->end_ns - MIN(times->start_ns, times->end_ns);
	uint64_t earliest_ns = MAX(times->submit_ns, times->ready_ns);
	if (times->start_ns >= earliest_ns)
		return;
	times->start_ns = earliest_ns;
	times->end_ns = MAX(earliest_ns, MIN(earliest_ns + duration_ns, profiling_now_ns()));
}

void engine_finish(cl_event command, cl_int status)
{
	if (command->profiled)
		put_times_in_order(&command->times);
	else
		command->times.end_ns = command->times.ready_ns;
	rings_note_host_access();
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

/* The application hears of the cause, on the host, before it can see that the command has failed. A command that only
 * lacks its fence is no culprit. */
void engine_fail(cl_event command, const char *cause)
{
	failure_begin(command, CL_OUT_OF_RESOURCES);
	if (!command->awaits_fence)
		command->cause = describe_failure(command, cause && *cause ? cause : "the device cannot take it");
	engine_reconsider(command);
}

void engine_stop(cl_event command)
{
	if (is_doomed(command) || (command->stage != STAGE_BACKLOG && command->stage != STAGE_ON_RING))
		return;
	command->is_stopped = true;
	if (command->ring)
		close_ring_at(command);
	else if (command->unfinished) /* any other waits for a ring or a claim, and is looked at when it has that */
		engine_reconsider(command);
}

/* Touches only what no other thread does while the command runs. */
static cl_int run_host_function(cl_event command)
{
	const struct command_ops *ops = command->ops;
	if (!ops->run_on_host)
		return CL_COMPLETE;
	if (ops->write_dispatch)
		return command->claimed ? ops->run_on_host(command->work) : CL_COMPLETE;
	command->times.start_ns = now_if_profiled(command);
	cl_int status = ops->run_on_host(command->work);
	command->times.end_ns = now_if_profiled(command);
	return status;
}

void engine_finish_on_host(cl_event command, cl_int status)
{
	if (status < 0 && !command->error)
		failure_begin(command, status);
	if (!command->children || !command->claimed || command->stage == STAGE_AWAITS_CHILDREN) {
		engine_finish(command, command->error);
		return;
	}
	set_stage(command, STAGE_AWAITS_CHILDREN);
	object_hold(command->children);
	crews_post(&children_crew, &command->children->begin);
}

void engine_run_on_host(cl_event command)
{
	list_remove(&command->link);
	set_stage(command, STAGE_HOST_RUNNING);
	set_status(command, CL_RUNNING);
	bool has_failed = command->error;
	engine_unlock();
	cl_int status = run_host_function(command);
	if (command->cause)
		context_report_failure(command->context, command->cause);
	free(command->cause);
	if (has_failed && command->on_failure)
		command->on_failure(command->work);
	engine_lock();
	engine_finish_on_host(command, status);
}

static void start_on_host(cl_event command)
{
	command->times.submit_ns = now_if_profiled(command);
	if (command->quick) {
		engine_finish_on_host(command, run_host_function(command));
		return;
	}
	set_status(command, CL_SUBMITTED);
	make_host_ready(command);
}

static bool holds_what_is_awaited(cl_event command)
{
	for (uint32_t i = 0; i < command->hold_count; i++)
		for (const struct object *object = command->holds[i]; object; object = object->whole)
			if (object->end_is_awaited)
				return true;
	return false;
}

static void tell_dependents_of_batch(cl_event command)
{
	list_for_each (edge, &command->dependents, struct edge, link) {
		edge->to->awaits_batch = true;
		if (edge->to->stage == STAGE_BACKLOG && !edge->to->held)
			engine_reconsider(edge->to);
	}
}

static void submit(cl_event command, struct ring *ring)
{
	command->times.submit_ns = now_if_profiled(command);
	command->watched |= holds_what_is_awaited(command);
	if (ring_submit(ring, command) != CL_SUCCESS) {
		command->is_batched = false;
		if (ring_is_empty(ring))
			placement_release_ring(ring);
		engine_fail(command, "there is no memory for what it needs");
		return;
	}
	set_stage(command, STAGE_ON_RING);
	set_status(command, command->unfinished ? CL_SUBMITTED : CL_RUNNING);
	watcher_note_on_ring(command);
	if (command->is_batched)
		tell_dependents_of_batch(command);
	if (!command_is_awaitable(command))
		return;
	list_for_each (edge, &command->dependents, struct edge, link) {
		if (!edge->submitted && !--edge->to->unsubmitted)
			engine_reconsider(edge->to);
		edge->submitted = true;
	}
}

static void offer_batch(cl_event command)
{
	if (!command->ring)
		return;
	batch_note_submitted(command);
	placement_feed_batch(command->queue);
}

/* One that follows the last of an ordinary chain only extends that. */
static bool join_batch(cl_event command)
{
	struct ring *ring = batch_find_ring(command);
	if (!ring)
		return false;
	command->is_batched = command->queue->state.last_of_batch->is_batched || placement_find_chain(command) != ring;
	submit(command, ring);
	offer_batch(command);
	return true;
}

static void start_on_device(cl_event command)
{
	if (join_batch(command))
		return;
	struct ring *ring = placement_on_empty_ring(command);
	if (!ring)
		return;
	bool has_all = !command->ops->claim || command->claimed || command->ops->claim(command);
	command->claimed = command->ops->claim;
	if (has_all)
		submit(command, ring);
	else
		placement_release_ring(ring);
	if (batch_takes(command))
		offer_batch(command);
}

static void submit_early(cl_event command)
{
	if (join_batch(command))
		return;
	struct ring *ring = command->unsubmitted ? NULL : placement_behind_others(command);
	if (ring)
		submit(command, ring);
	else
		engine_hold(command);
}

static void consider(cl_event command)
{
	if (command->is_stopped && !command->error)
		engine_fail(command, STOPPED);
	else if (command->error && command->unfinished_by_queue_order)
		engine_hold(command); /* so that a queue's last command is done only when all are */
	else if (command->error && (command->cause || command->claimed || command->on_failure))
		make_host_ready(command);
	else if (command->error)
		engine_finish(command, command->error);
	else if (!command->unfinished && (command->ops->write_dispatch || command->awaits_fence))
		start_on_device(command);
	else if (!command->unfinished)
		start_on_host(command);
	else if (!command->held && (!command->unsubmitted || command->awaits_batch) && !command->ops->run_on_host)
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

void engine_return_to_backlog(cl_event command)
{
	command->is_batched = false;
	release_signals(command);
	set_stage(command, STAGE_BACKLOG);
	engine_hold(command);
	engine_reconsider(command);
}

/* All return to the backlog. The failure reaches the later ones there, and the earlier ones only wait for a fence. */
void engine_take_back(struct ring *ring, const char *cause)
{
	for (bool is_first = true, has_culprit = false; !ring_is_empty(ring); is_first = false) {
		cl_event command = ring_remove_head(ring);
		if (completion_is_done(command->completion) && !has_culprit && !command->is_stopped) {
			command->ops = &marker_ops;
			command->quick = command->watched = true;
			command->awaits_fence = is_first;
		} else if (!has_culprit) {
			has_culprit = true;
			if (!command->error)
				engine_fail(command, command->is_stopped ? STOPPED : cause);
		}
		engine_return_to_backlog(command);
	}
}

static void note_times(cl_event command, hsa_amd_profiling_dispatch_time_t time)
{
	command->times.start_ns = time.start;
	command->times.end_ns = MAX(time.start, time.end);
	command->is_timed = true;
}

static hsa_amd_profiling_dispatch_time_t read_times(cl_device_id device, const struct completion *completion)
{
	hsa_amd_profiling_dispatch_time_t time;
	if (hsa_amd_profiling_get_dispatch_time(device->agent, completion->signal, &time) != HSA_STATUS_SUCCESS)
		return (hsa_amd_profiling_dispatch_time_t){ 0 };
	return time;
}

static bool lacks_times(cl_event command)
{
	return command->profiled && command->has_event && !command->is_timed;
}

/* Reading a GPU's clock goes through the driver, so the lock is dropped. The ring may be gone afterwards. */
static void read_times_on_gpu(const struct ring *ring)
{
	struct {
		cl_event command;
		struct completion *completion;
		hsa_amd_profiling_dispatch_time_t time;
	} readings[TIMES_PER_READING];
	cl_device_id device = ring->device;
	uint64_t count = MIN(ring_count_finished(ring), TIMES_PER_READING);
	for (uint64_t i = 0; i < count; i++) {
		readings[i].command = object_hold(ring_command_at(ring, ring->head + i));
		readings[i].completion = completion_pin(readings[i].command->completion);
	}
	pthread_mutex_unlock(&lock);
	for (uint64_t i = 0; i < count; i++)
		readings[i].time = read_times(device, readings[i].completion);
	pthread_mutex_lock(&lock);
	for (uint64_t i = 0; i < count; i++) {
		if (readings[i].command->ring && lacks_times(readings[i].command))
			note_times(readings[i].command, readings[i].time);
		completion_unpin(readings[i].completion);
		engine_drop(readings[i].command);
	}
}

/* Returns whether anything changed. Sets *untimed to the ring if that holds it up. */
static bool poll_ring(struct ring *ring, struct ring **untimed)
{
	uint64_t old_head = ring->head;
	for (uint64_t finished = ring_count_finished(ring); finished; finished--) {
		cl_event command = ring_command_at(ring, ring->head);
		if (command->unfinished || command->is_stopped) /* it is not complete before those on other rings are */
			break;
		if (lacks_times(command) && ring->device->type == CL_DEVICE_TYPE_GPU) {
			*untimed = ring;
			break;
		}
		if (lacks_times(command))
			note_times(command, read_times(ring->device, command->completion));
		if (queue_batches(command->queue))
			batch_note_finished(command);
		ring_remove_head(ring);
		placement_pass_share(command, ring);
		if (command->ops->run_on_host)
			make_host_ready(command);
		else
			engine_finish(command, CL_COMPLETE);
	}
	if (ring_is_empty(ring))
		placement_release_ring(ring);
	else if (is_doomed(ring_command_at(ring, ring->head)))
		keeper_close(ring->lane);
	return ring->head != old_head;
}

void engine_poll(void)
{
	bool again;
	do {
		bool several = busy_rings.next != busy_rings.prev;
		struct ring *untimed = NULL;
		again = false;
		list_for_each_safe (ring, &busy_rings, struct ring, link)
			again |= poll_ring(ring, &untimed) && several;
		advance();
		if (untimed)
			read_times_on_gpu(untimed);
		again |= untimed != NULL;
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
	for (cl_event command = posted; command && command->stage == STAGE_HOST_READY;) {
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
		crews_post(&host_crew, &command->task);
	}
	struct object *died = dead;
	dead = NULL;
	pthread_mutex_unlock(&lock);
	objects_bury(died);
}
