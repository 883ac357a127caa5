#include "clshim/commands/event.h"

#include "clshim/scheduler/scheduler.h"

typedef void(CL_CALLBACK *event_notify_fn)(cl_event event, cl_int status, void *user_data);

static void finalize_event(struct object *object)
{
	cl_event event = (cl_event)object;
	object_drop(event->failure.first);
	if (event->queue)
		object_drop(event->queue);
	else
		object_drop(event->context);
}

static struct object_class event_class = OBJECT_CLASS(struct _cl_event, "event", CL_INVALID_EVENT, finalize_event);

bool is_event(cl_event event)
{
	return object_is(&event_class, event);
}

static cl_int check_event(cl_event event)
{
	return object_check(&event_class, event);
}

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type)
{
	cl_event event = object_create(&event_class);
	if (!event)
		return NULL;
	event->queue = object_hold(queue);
	event->context = queue ? context : object_hold(context);
	event->type = type;
	event->ops = &marker_ops;
	atomic_init(&event->status, queue ? CL_QUEUED : CL_SUBMITTED);
	list_init(&event->dependents);
	list_init(&event->callbacks);
	list_init(&event->link);
	list_init(&event->queue_link);
	list_init(&event->failure.link);
	event->profiled = queue && queue->flags & CL_QUEUE_PROFILING_ENABLE;
	if (event->profiled)
		event->times.queued_ns = profiling_now_ns();
	return event;
}

static cl_int create_user_event(cl_context context, cl_event *out)
{
	TRY(check_context(context));
	/* The second reference is the scheduler's, until the status is set. */
	*out = object_hold(event_create(context, NULL, CL_COMMAND_USER));
	return *out ? CL_SUCCESS : out_of_host_memory();
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
	ENTER();
	cl_event event = NULL;
	cl_int error = create_user_event(context, &event);
	return object_publish(event, error, errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status)
{
	ENTER();
	TRY(check_event(event));
	if (event->queue)
		return refuse(CL_INVALID_EVENT, "the event is a command's, not a user event");
	if (execution_status > CL_COMPLETE)
		return refuse(CL_INVALID_VALUE, "execution_status %d is neither CL_COMPLETE nor negative",
		              execution_status);
	if (!scheduler_set_user_status(event, execution_status))
		return refuse(CL_INVALID_OPERATION, "the status of this user event was set before");
	return CL_SUCCESS;
}

cl_int clStopKernelTANDEM(cl_event event)
{
	ENTER();
	TRY(check_event(event));
	if (event->type != CL_COMMAND_NDRANGE_KERNEL && event->type != CL_COMMAND_TASK)
		return refuse(CL_INVALID_EVENT, "the event is not that of a kernel's launch");
	if (!scheduler_stop(event))
		return refuse(CL_INVALID_OPERATION, "stopping a kernel could reset %s", event->queue->device->name);
	return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
	ENTER();
	return object_retain(&event_class, event);
}

cl_int clReleaseEvent(cl_event event)
{
	ENTER();
	TRY(check_event(event));
	if (!event->queue)
		return object_release_with(&event_class, event, scheduler_forsake_user_event);
	return object_release(&event_class, event);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
	ENTER();
	if (!num_events || !event_list)
		return refuse(CL_INVALID_VALUE, "event_list is empty");
	for (cl_uint i = 0; i < num_events; i++) {
		TRY(check_event(event_list[i]));
		TRY(check_same_context(event_list[0]->context, event_list[i]->context, "event"));
	}

	/* A callback may release an event while we wait. */
	for (cl_uint i = 0; i < num_events; i++)
		object_hold(event_list[i]);
	/* The last one first: when it is done, most often all are. */
	cl_int error = CL_SUCCESS;
	for (cl_uint i = num_events; i--;) {
		cl_int status = scheduler_wait(event_list[i]);
		if (status < 0)
			error = refuse(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event %u has the status %d", i,
			               status);
		object_drop(event_list[i]);
	}
	return error;
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_event(event));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_EVENT_COMMAND_QUEUE:
		return info_value(out, cl_command_queue, event->queue);
	case CL_EVENT_CONTEXT:
		return info_value(out, cl_context, event->context);
	case CL_EVENT_COMMAND_TYPE:
		return info_value(out, cl_command_type, event->type);
	case CL_EVENT_COMMAND_EXECUTION_STATUS:
		return info_value(out, cl_int,
		                  scheduler_query(event, param_value && param_value_size >= sizeof(cl_int)));
	case CL_EVENT_REFERENCE_COUNT:
		return info_value(out, cl_uint, object_reference_count(event));
	default:
		return info_unknown(param_name);
	}
}

static const uint64_t *find_time(const struct command_times *times, cl_profiling_info param_name)
{
	switch (param_name) {
	case CL_PROFILING_COMMAND_QUEUED:
		return &times->queued_ns;
	case CL_PROFILING_COMMAND_SUBMIT:
		return &times->submit_ns;
	case CL_PROFILING_COMMAND_START:
		return &times->start_ns;
	case CL_PROFILING_COMMAND_END:
	case CL_PROFILING_COMMAND_COMPLETE:
		return &times->end_ns;
	default:
		return NULL;
	}
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_event(event));
	const uint64_t *time_ns = find_time(&event->times, param_name);
	if (!time_ns)
		return info_unknown(param_name);
	if (!event->profiled)
		return refuse(CL_PROFILING_INFO_NOT_AVAILABLE,
		              "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
	if (scheduler_query(event, false) != CL_COMPLETE)
		return refuse(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has not completed");
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	bool counts_children = param_name == CL_PROFILING_COMMAND_COMPLETE;
	return info_value(out, cl_ulong, MAX(*time_ns, counts_children ? event->times.children_end_ns : 0));
}

static void call_back(struct task *task)
{
	struct event_callback *callback = container_of(task, struct event_callback, task);
	callback->notify(callback->event, callback->status, callback->user_data);
	object_drop(callback->event);
	free(callback);
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type, event_notify_fn pfn_notify,
                          void *user_data)
{
	ENTER();
	TRY(check_event(event));
	cl_int trigger = command_exec_callback_type;
	if (!pfn_notify)
		return refuse(CL_INVALID_VALUE, "pfn_notify is NULL");
	if (trigger != CL_SUBMITTED && trigger != CL_RUNNING && trigger != CL_COMPLETE)
		return refuse(CL_INVALID_VALUE, "command_exec_callback_type %d is not a status to wait for", trigger);
	struct event_callback *callback = malloc(sizeof(*callback));
	if (!callback)
		return out_of_host_memory();
	*callback = (struct event_callback){
		.task.run = call_back,
		.crew = &callback_crew,
		.event = object_hold(event),
		.trigger = trigger,
		.notify = pfn_notify,
		.user_data = user_data,
	};
	if (!scheduler_add_callback(callback)) {
		cl_int status = event_status(event);
		callback->status = status < 0 ? status : trigger;
		call_back(&callback->task);
	}
	return CL_SUCCESS;
}
