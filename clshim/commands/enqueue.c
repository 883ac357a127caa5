#include "clshim/commands/enqueue.h"

#include "clshim/commands/event.h"
#include "clshim/scheduler/recycler.h"
#include "clshim/scheduler/scheduler.h"

/* Copying this much takes about a microsecond; waking a thread takes several. */
#define QUICK_BYTES (16u << 10)

cl_int enqueue_check(const struct enqueue *enqueue)
{
	TRY(check_host_queue(enqueue->queue));
	if (!enqueue->wait_list != !enqueue->wait_count)
		return refuse(CL_INVALID_EVENT_WAIT_LIST, "num_events_in_wait_list is %u, but event_wait_list is %p",
		              enqueue->wait_count, (void *)enqueue->wait_list);
	for (cl_uint i = 0; i < enqueue->wait_count; i++) {
		if (!is_event(enqueue->wait_list[i]))
			return refuse(CL_INVALID_EVENT_WAIT_LIST, "event_wait_list[%u] is not a live event", i);
		TRY(check_same_context(enqueue->queue->context, enqueue->wait_list[i]->context, "event"));
	}
	return CL_SUCCESS;
}

cl_event command_create(const struct enqueue *enqueue, const struct command_ops *ops, size_t work_bytes,
                        size_t max_holds)
{
	cl_event command = event_create(enqueue->queue->context, enqueue->queue, enqueue->type);
	if (!command)
		return NULL;
	command->ops = ops;
	command->has_event = enqueue->event_ret;
	command->has_wait_list = enqueue->wait_count;
	command->awaited = enqueue->blocking;
	size_t holds_offset = align_up(work_bytes, sizeof(void *));
	command->block_bytes = holds_offset + max_holds * sizeof(void *);
	if (!command->block_bytes)
		return command;
	if (!(command->work = recycler_take(command->block_bytes))) {
		object_drop(command);
		return NULL;
	}
	command->holds = (struct object **)((char *)command->work + holds_offset);
	return command;
}

void command_keep(cl_event command, void *object)
{
	if (object)
		command->holds[command->hold_count++] = object;
}

void command_discard(cl_event command)
{
	while (command->hold_count)
		object_drop(command->holds[--command->hold_count]);
	recycler_give(command->work, command->block_bytes);
	object_drop(command);
}

static cl_int wait_for_blocking(cl_event command)
{
	cl_int status = scheduler_wait(command);
	if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
		return refuse(status, "a command or user event that this one waited for has failed");
	return status;
}

cl_int command_enqueue(cl_event command, const struct enqueue *enqueue)
{
	if (!enqueue->blocking && !enqueue->event_ret)
		return scheduler_enqueue(command, enqueue->wait_count, enqueue->wait_list, false);

	object_hold(command);
	cl_int error = scheduler_enqueue(command, enqueue->wait_count, enqueue->wait_list, enqueue->blocking);
	if (error == CL_SUCCESS && enqueue->blocking)
		error = wait_for_blocking(command);
	if (error == CL_SUCCESS && enqueue->event_ret)
		*enqueue->event_ret = object_publish(command, error, NULL);
	else
		object_drop(command);
	return error;
}

cl_int enqueue_on_host(const struct enqueue *enqueue, const struct host_work *work)
{
	cl_event command = command_create(enqueue, work->ops, work->data_bytes, HOST_WORK_OBJECTS);
	if (!command)
		return out_of_host_memory();
	memcpy(command->work, work->data, work->data_bytes);
	for (size_t i = 0; i < HOST_WORK_OBJECTS; i++)
		command_keep(command, object_hold(work->objects[i]));
	command->quick = work->touched_bytes <= QUICK_BYTES;
	return command_enqueue(command, enqueue);
}

cl_int enqueue_marker(const struct enqueue *enqueue)
{
	cl_event command = command_create(enqueue, &marker_ops, 0, 0);
	if (!command)
		return out_of_host_memory();
	command->quick = true;
	command->covers_earlier =
	        !enqueue->wait_count && (enqueue->type == CL_COMMAND_MARKER || enqueue->type == CL_COMMAND_BARRIER);
	return command_enqueue(command, enqueue);
}
