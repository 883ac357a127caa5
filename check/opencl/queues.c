/* Queues, events and the waits for them. A record stays until the driver uses its handle again. */
#include <pthread.h>
#include <stdlib.h>

#include "check/opencl/enqueue.h"

struct queue {
	struct table_link link;
	bool is_out_of_order;
	struct command *fence; /* the last command that all later ones wait for */
	struct list unfinished;
	struct clock *finished_know;
};

struct event {
	struct table_link link;
	struct command *command;
};

struct event_callback {
	struct list link;
	void(CL_CALLBACK *function)(cl_event event, cl_int status, void *data);
	void *data;
	struct command *command; /* NULL unless it awaits the end */
	struct clock *knows;
};

static struct table queues, events;
static struct list callbacks = LIST_INITIALIZER(callbacks);
/* Recursive, since a destructor that runs inside one call may make another. */
static pthread_mutex_t order = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static struct queue *queue_of(cl_command_queue handle)
{
	struct queue *queue = find_handle(&queues, handle);
	if (!queue) {
		table_insert(&queues, &(queue = NEW(struct queue))->link, (uintptr_t)handle);
		list_init(&queue->unfinished);
	}
	return queue;
}

static cl_command_queue made_queue(cl_command_queue handle)
{
	cl_command_queue_properties properties = 0;
	if (!handle)
		return NULL;
	DRIVER(clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof(properties), &properties, NULL));
	model_lock();
	struct queue *queue = queue_of(handle);
	queue->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
	command_drop(queue->fence);
	queue->fence = NULL;
	clock_assign(&queue->finished_know, NULL);
	list_for_each_safe (command, &queue->unfinished, struct command, link)
		list_remove(&command->link);
	model_unlock();
	return handle;
}

static cl_command_queue wrap_clCreateCommandQueue(cl_context context, cl_device_id device,
                                                  cl_command_queue_properties properties, cl_int *error)
{
	return made_queue(DRIVER(clCreateCommandQueue(context, device, properties, error)));
}

static cl_command_queue wrap_clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                                const cl_queue_properties *properties, cl_int *error)
{
	return made_queue(DRIVER(clCreateCommandQueueWithProperties(context, device, properties, error)));
}

static struct command *command_of(cl_event handle)
{
	const struct event *event = find_handle(&events, handle);
	return event ? event->command : NULL;
}

static void set_event(cl_event handle, struct command *command)
{
	struct event *event = find_handle(&events, handle);
	if (!event)
		table_insert(&events, &(event = NEW(struct event))->link, (uintptr_t)handle);
	command_drop(event->command);
	event->command = command_hold(command);
}

static void wait_for_events(struct command *command, cl_uint count, const cl_event *list)
{
	for (cl_uint i = 0; list && i < count; i++)
		if (command_of(list[i]))
			command_wait_for(command, command_of(list[i]));
}

/* It stands in for them from now on, or each further marker would go through them all again. */
static void wait_for_queue(struct command *command, struct queue *queue)
{
	party_learn(&command->party, queue->finished_know);
	list_for_each_safe (earlier, &queue->unfinished, struct command, link) {
		command_wait_for(command, earlier);
		list_remove(&earlier->link);
	}
}

static void send_in(struct command *command, struct queue *queue)
{
	list_append(&queue->unfinished, &command->link);
	command->queue_knows = &queue->finished_know;
	command_send(command);
}

static void begin_wait(struct command *command, uint32_t site)
{
	if (this_thread)
		this_thread->wait = (struct wait){ true, site, command };
}

static void learn_from(struct command *command)
{
	command_settle(command);
	party_learn(calling_party(), command->party.knows[SPACE_GLOBAL]);
}

/* Takes the reference. After most errors the driver has not waited. */
static cl_int end_wait(struct command *command, cl_int error)
{
	model_lock();
	if (this_thread)
		this_thread->wait = (struct wait){ 0 };
	if (error == CL_SUCCESS || error == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ||
	    error == CL_OUT_OF_RESOURCES)
		learn_from(command);
	command_drop(command);
	model_unlock();
	return error;
}

struct enqueue enqueue_begin(struct enqueue enqueue)
{
	uint32_t site = site_of_call(enqueue.call);
	inside_checker++;
	pthread_mutex_lock(&order);
	model_lock();
	enqueue.command = command_create(calling_party(), site);
	model_unlock();
	return enqueue;
}

cl_event *enqueue_event(struct enqueue *enqueue)
{
	return enqueue->event ? enqueue->event : enqueue->blocks ? &enqueue->own_event : NULL;
}

static void add_touch(struct enqueue *enqueue, struct touch touch)
{
	if (!touch.address)
		return;
	model_lock();
	command_add_touch(enqueue->command, touch);
	/* Until the command has ended, the application must keep off its own memory too. */
	if (!enqueue->blocks && touch.kind <= TOUCH_COPY_TO && touch.region[0])
		shadow_watch(touch.address, touch_extent(&touch));
	model_unlock();
}

static void enter(struct enqueue *enqueue)
{
	struct command *command = enqueue->command;
	struct queue *queue = queue_of(enqueue->queue);
	wait_for_events(command, enqueue->wait_count, enqueue->wait_list);
	if (queue->fence)
		command_wait_for(command, queue->fence);
	if (enqueue->awaits_all && !enqueue->wait_count)
		wait_for_queue(command, queue);
	if (enqueue->is_barrier || !queue->is_out_of_order) {
		command_drop(queue->fence);
		queue->fence = command_hold(command);
	}
	if (enqueue->event)
		set_event(*enqueue->event, command);
	send_in(command, queue);
}

cl_int enqueue_end(struct enqueue *enqueue, cl_int error)
{
	bool waits = error == CL_SUCCESS && enqueue->blocks;
	model_lock();
	if (error == CL_SUCCESS)
		enter(enqueue);
	if (waits)
		begin_wait(enqueue->command, enqueue->command->role.site);
	else
		command_drop(enqueue->command);
	model_unlock();
	pthread_mutex_unlock(&order);
	inside_checker--;
	if (!waits)
		return error;
	error = end_wait(enqueue->command, DRIVER(clWaitForEvents(1, enqueue_event(enqueue))));
	if (enqueue->own_event)
		DRIVER(clReleaseEvent(enqueue->own_event));
	return error;
}

cl_int enqueue_end_with(struct enqueue *enqueue, cl_int error, struct touch first, struct touch second)
{
	if (error == CL_SUCCESS) {
		add_touch(enqueue, first);
		add_touch(enqueue, second);
	}
	return enqueue_end(enqueue, error);
}

/* A wait is a marker that nothing else waits for. It knows nothing of the thread, which has enqueued nothing. */
static struct command *new_wait(uint32_t site)
{
	struct command *command = command_create(NULL, site);
	begin_wait(command, site);
	return command;
}

static cl_int wrap_clFinish(cl_command_queue handle)
{
	uint32_t site = site_of_call("clFinish");
	model_lock();
	struct command *command = new_wait(site);
	struct queue *queue = queue_of(handle);
	wait_for_queue(command, queue);
	send_in(command, queue);
	model_unlock();
	return end_wait(command, DRIVER(clFinish(handle)));
}

static cl_int wrap_clWaitForEvents(cl_uint count, const cl_event *list)
{
	uint32_t site = site_of_call("clWaitForEvents");
	model_lock();
	struct command *command = new_wait(site);
	wait_for_events(command, count, list);
	command_send(command);
	model_unlock();
	return end_wait(command, DRIVER(clWaitForEvents(count, list)));
}

static cl_int wrap_clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *size)
{
	cl_int error = DRIVER(clGetEventInfo(event, name, room, value, size));
	if (error || name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value)
		return error;
	bool has_ended = *(cl_int *)value <= CL_COMPLETE;
	uint32_t site = has_ended ? 0 : site_of_call("clGetEventInfo");
	model_lock();
	struct command *command = command_of(event);
	if (command && has_ended)
		learn_from(command);
	else if (command && command->state != COMMAND_FINISHED && this_thread)
		thread_note_poll(this_thread, record_of(calling_party(), site), 0, 0);
	model_unlock();
	return error;
}

static cl_event wrap_clCreateUserEvent(cl_context context, cl_int *error)
{
	cl_event event = DRIVER(clCreateUserEvent(context, error));
	if (!event)
		return NULL;
	uint32_t site = site_of_call("clCreateUserEvent");
	model_lock();
	struct command *command = command_create(NULL, site);
	command->finishes_itself = command->is_user_event = true;
	set_event(event, command);
	command_send(command);
	command_drop(command);
	model_unlock();
	return event;
}

static cl_int wrap_clSetUserEventStatus(cl_event event, cl_int status)
{
	model_lock();
	struct command *command = command_of(event);
	if (command && status <= CL_COMPLETE)
		command_set_by_user(command, calling_party(), status < CL_COMPLETE);
	model_unlock();
	return DRIVER(clSetUserEventStatus(event, status));
}

bool callback_is_due(void)
{
	list_for_each (callback, &callbacks, struct event_callback, link)
		if (!callback->command || callback->command->state == COMMAND_FINISHED)
			return true;
	return false;
}

static void free_callback(struct event_callback *callback)
{
	list_remove(&callback->link);
	command_drop(callback->command);
	clock_assign(&callback->knows, NULL);
	free(callback);
}

static void CL_CALLBACK run_callback(cl_event event, cl_int status, void *record)
{
	struct event_callback *callback = record;
	model_lock();
	list_remove(&callback->link);
	if (callback->command) {
		command_settle(callback->command);
		clock_join(&callback->knows, callback->command->party.knows[SPACE_GLOBAL]);
	}
	struct callback scope = callback_begin(callback->knows);
	callback->function(event, status, callback->data);
	callback_end(scope);
	free_callback(callback);
	model_unlock();
}

static cl_int wrap_clSetEventCallback(cl_event event, cl_int status,
                                      void(CL_CALLBACK *function)(cl_event, cl_int, void *), void *data)
{
	struct event_callback *callback = NEW(struct event_callback);
	*callback = (struct event_callback){ .function = function, .data = data };
	model_lock();
	list_append(&callbacks, &callback->link);
	clock_assign(&callback->knows, party_publish(calling_party(), SPACE_GLOBAL));
	if (status == CL_COMPLETE && command_of(event))
		callback->command = command_hold(command_of(event));
	model_unlock();
	cl_int error = DRIVER(clSetEventCallback(event, status, function ? run_callback : NULL, callback));
	if (error) {
		model_lock();
		free_callback(callback);
		model_unlock();
	}
	return error;
}

static cl_int wrap_clEnqueueMarkerWithWaitList(cl_command_queue queue, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	enqueue.awaits_all = true;
	return enqueue_end(&enqueue, driver.clEnqueueMarkerWithWaitList(queue, PASS_WAIT_LIST(enqueue)));
}

static cl_int wrap_clEnqueueBarrierWithWaitList(cl_command_queue queue, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	enqueue.awaits_all = enqueue.is_barrier = true;
	return enqueue_end(&enqueue, driver.clEnqueueBarrierWithWaitList(queue, PASS_WAIT_LIST(enqueue)));
}

static cl_int wrap_clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
	return event ? wrap_clEnqueueMarkerWithWaitList(queue, 0, NULL, event) : DRIVER(clEnqueueMarker(queue, NULL));
}

static cl_int wrap_clEnqueueBarrier(cl_command_queue queue)
{
	return wrap_clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

static cl_int wrap_clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *list)
{
	return count && list ? wrap_clEnqueueBarrierWithWaitList(queue, count, list, NULL)
	                     : DRIVER(clEnqueueWaitForEvents(queue, count, list));
}

void wrap_queues(cl_icd_dispatch *table)
{
	WRAP(table, clCreateCommandQueue);
	WRAP(table, clCreateCommandQueueWithProperties);
	WRAP(table, clFinish);
	WRAP(table, clWaitForEvents);
	WRAP(table, clGetEventInfo);
	WRAP(table, clCreateUserEvent);
	WRAP(table, clSetUserEventStatus);
	WRAP(table, clSetEventCallback);
	WRAP(table, clEnqueueMarkerWithWaitList);
	WRAP(table, clEnqueueBarrierWithWaitList);
	WRAP(table, clEnqueueMarker);
	WRAP(table, clEnqueueBarrier);
	WRAP(table, clEnqueueWaitForEvents);
}
