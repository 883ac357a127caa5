/* Acquiring and releasing GL objects.
 *
 * Programs rely on implicit synchronisation when their GL context is current in the calling thread: an acquire comes
 * after the GL commands before it, and the GL commands after a release come after that. */
#include "clshim/commands/enqueue.h"
#include "clshim/gl/shared_mem.h"
#include "clshim/gl_context/share_group.h"
#include "clshim/scheduler/scheduler.h"

struct handover {
	cl_context context;
	enum gl_direction direction;
	cl_uint count;
	cl_mem objects[];
};

static cl_int copy_object(const struct gl *gl, cl_mem mem, enum gl_direction direction)
{
	if (direction == TO_GL && XXH128_isEqual(XXH3_128bits(mem->host, mem->size), mem->gl->acquired_contents))
		return CL_SUCCESS;
	TRY(gl_object_copy(gl, &mem->gl->object, direction, mem->host));
	if (direction == FROM_GL)
		mem->gl->acquired_contents = XXH3_128bits(mem->host, mem->size);
	return CL_SUCCESS;
}

static cl_int copy_objects(const struct gl *gl, void *argument)
{
	const struct handover *handover = argument;
	for (cl_uint i = 0; i < handover->count; i++)
		TRY(copy_object(gl, handover->objects[i], handover->direction));
	return CL_SUCCESS;
}

static cl_int run_handover(void *work)
{
	struct handover *handover = work;
	current_call = handover->direction == FROM_GL ? "clEnqueueAcquireGLObjects" : "clEnqueueReleaseGLObjects";
	cl_int error = share_group_run(handover->context->share_group, copy_objects, handover);
	if (error != CL_SUCCESS)
		context_report_failure(handover->context, "a shared GL object could not be copied: it was deleted, "
		                                          "redefined or mapped, or its display is closed");
	return error;
}

static const struct command_ops handover_ops = { .run_on_host = run_handover };

/* Relaxed, as is the load in check_acquired(): the application orders its own calls. */
static void set_held_by_gl(cl_uint count, const cl_mem *objects, bool held)
{
	for (cl_uint i = 0; i < count; i++)
		atomic_store_explicit(&objects[i]->held_by_gl, held, memory_order_relaxed);
}

static cl_int check_objects(const struct enqueue *enqueue, cl_uint count, const cl_mem *objects)
{
	TRY(enqueue_check(enqueue));
	if (!count != !objects)
		return refuse(CL_INVALID_VALUE, "num_objects is %u, but mem_objects is %p", count, (void *)objects);
	TRY(check_sharing_context(enqueue->queue->context));
	for (cl_uint i = 0; i < count; i++) {
		TRY(check_from_gl(objects[i]));
		TRY(check_same_context(enqueue->queue->context, objects[i]->context, "memory object"));
		/* A second acquire would overwrite what kernels have written since the first. */
		if (enqueue->type == CL_COMMAND_RELEASE_GL_OBJECTS)
			TRY(check_acquired(objects[i]));
		else if (!atomic_load_explicit(&objects[i]->held_by_gl, memory_order_relaxed))
			return refuse(CL_INVALID_OPERATION, "mem_objects[%u] is acquired already", i);
	}
	return CL_SUCCESS;
}

static cl_int enqueue_handover(const struct enqueue *enqueue, enum gl_direction direction, cl_uint count,
                               const cl_mem *objects)
{
	cl_event command =
	        command_create(enqueue, &handover_ops, sizeof(struct handover) + count * sizeof(cl_mem), count);
	if (!command)
		return out_of_host_memory();
	struct handover *handover = command->work;
	*handover = (struct handover){ enqueue->queue->context, direction, count };
	for (cl_uint i = 0; i < count; i++) {
		handover->objects[i] = objects[i];
		command_keep(command, object_hold(objects[i]));
	}
	TRY(command_enqueue(command, enqueue));
	set_held_by_gl(count, objects, direction == TO_GL);
	return CL_SUCCESS;
}

static bool synchronises_implicitly(cl_context context)
{
	properties_for_each (pair, &context->properties)
		if (pair[0] == CL_CONTEXT_INTEROP_USER_SYNC && pair[1])
			return false;
	return share_group_is_current(context->share_group);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_ACQUIRE_GL_OBJECTS, false);
	TRY(check_objects(&enqueue, num_objects, mem_objects));
	if (synchronises_implicitly(command_queue->context))
		share_group_finish_theirs(command_queue->context->share_group);
	return enqueue_handover(&enqueue, FROM_GL, num_objects, mem_objects);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue command_queue, cl_uint num_objects, const cl_mem *mem_objects,
                                 cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_RELEASE_GL_OBJECTS, false);
	TRY(check_objects(&enqueue, num_objects, mem_objects));
	cl_event release;
	enqueue.event_ret = &release;
	TRY(enqueue_handover(&enqueue, TO_GL, num_objects, mem_objects));

	/* The caller may be the one who sets the user event, so that wait could last for ever. */
	bool waits = synchronises_implicitly(command_queue->context) && !scheduler_awaits_user_event(release);
	cl_int status = waits ? scheduler_wait(release) : CL_SUCCESS;
	if (event && status == CL_SUCCESS)
		*event = release;
	else
		clReleaseEvent(release);
	return status;
}
