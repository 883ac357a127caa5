#include "clshim/scheduler/failures.h"

#include "clshim/scheduler/engine.h"

static cl_event oldest_debt(cl_command_queue queue)
{
	return list_first(&queue->state.unreported, struct _cl_event, failure.link);
}

static bool is_debt(cl_event command)
{
	return !list_empty(&command->failure.link);
}

static cl_event first_of(cl_event command)
{
	return command->failure.first ? command->failure.first : command;
}

static void become_fault(cl_event command, uint64_t follows_serial)
{
	bool follows_all = queue_is_in_order(command->queue) || command->covers_earlier;
	command->failure.is_fault = true;
	command->failure.follows_serial = follows_all ? command->serial : follows_serial;
	cl_event first = first_of(command);
	if (command->type == CL_COMMAND_BARRIER && is_debt(first) && !first->failure.has_cancelled_barrier) {
		first->failure.has_cancelled_barrier = true;
		command->queue->state.cancelled_barriers++;
	}
}

static void add_debt(cl_event command)
{
	struct queue_state *state = &command->queue->state;
	struct list *later = &state->unreported;
	while (later->prev != &state->unreported &&
	       container_of(later->prev, struct _cl_event, failure.link)->serial > command->serial)
		later = later->prev;
	if (!state->is_forsaken) /* nobody could report it */
		list_append(later, &((cl_event)object_hold(command))->failure.link);
	become_fault(command, 0);
}

void failure_begin(cl_event command, cl_int error)
{
	command->error = error;
	add_debt(command);
}

static cl_event debt_before(cl_event command)
{
	const struct queue_state *state = &command->queue->state;
	cl_event oldest = oldest_debt(command->queue);
	if (!oldest || queue_is_in_order(command->queue) || command->covers_earlier ||
	    state->full_barrier_serial > oldest->serial)
		return oldest;
	if (state->cancelled_barriers)
		list_for_each (debt, &state->unreported, struct _cl_event, failure.link)
			if (debt->failure.has_cancelled_barrier)
				return debt;
	return NULL;
}

void failure_check_queue(cl_event command)
{
	cl_event debt = debt_before(command);
	if (!debt)
		return;
	command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	command->failure.first = object_hold(debt);
	become_fault(command, command->queue->state.full_barrier_serial);
}

bool failure_binds(cl_event from, cl_event to)
{
	cl_event first = first_of(from);
	return from->failure.is_fault && (is_debt(first) || to->serial < first->failure.reported_serial);
}

void failure_pass(cl_event from, cl_event to)
{
	if (!to->error)
		to->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	if (!from->failure.is_fault || to->failure.is_fault)
		return;
	if (from->queue == to->queue && failure_binds(from, to)) {
		to->failure.first = object_hold(first_of(from));
		become_fault(to, from->failure.follows_serial);
	} else {
		add_debt(to);
	}
}

static void settle(cl_event command)
{
	if (!is_debt(command))
		return;
	struct queue_state *state = &command->queue->state;
	list_remove(&command->failure.link);
	command->failure.reported_serial = state->next_serial;
	state->cancelled_barriers -= command->failure.has_cancelled_barrier;
	state->report_count++;
	engine_drop(command);
}

void failure_report_before(cl_command_queue queue, uint64_t serial)
{
	for (cl_event debt; (debt = oldest_debt(queue)) && debt->serial < serial;)
		settle(debt);
}

void failure_report(cl_event command)
{
	if (!command->failure.is_fault)
		return;
	settle(first_of(command));
	failure_report_before(command->queue, command->failure.follows_serial);
}
