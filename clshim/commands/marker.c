/* Markers and barriers, in their present and their OpenCL 1.1 forms. */
#include "clshim/commands/enqueue.h"
#include "clshim/commands/event.h"

static cl_int check_and_enqueue(const struct enqueue *enqueue)
{
	TRY(enqueue_check(enqueue));
	return enqueue_marker(enqueue);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	return check_and_enqueue(&(struct enqueue)ENQUEUE(CL_COMMAND_MARKER, false));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	return check_and_enqueue(&(struct enqueue)ENQUEUE(CL_COMMAND_BARRIER, false));
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
	ENTER();
	TRY(check_queue(command_queue));
	if (!event)
		return refuse(CL_INVALID_VALUE, "event is NULL");
	return enqueue_marker(
	        &(struct enqueue){ .queue = command_queue, .type = CL_COMMAND_MARKER, .event_ret = event });
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
	ENTER();
	return check_and_enqueue(&(struct enqueue){ .queue = command_queue, .type = CL_COMMAND_BARRIER });
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events, const cl_event *event_list)
{
	ENTER();
	TRY(check_queue(command_queue));
	if (!num_events || !event_list)
		return refuse(CL_INVALID_VALUE, "event_list is empty");
	for (cl_uint i = 0; i < num_events; i++)
		if (!is_event(event_list[i]))
			return refuse(CL_INVALID_EVENT, "event_list[%u] is not a live event", i);
	return check_and_enqueue(&(struct enqueue){ .queue = command_queue,
	                                            .type = CL_COMMAND_BARRIER,
	                                            .wait_count = num_events,
	                                            .wait_list = event_list });
}
