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
	struct {
		cl_mem mem;
		uint64_t acquire; /* the number of this acquire, or of the one that this release ends */
	} objects[];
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

/* An acquire may have failed, or been cancelled by any failure before it. The memory then holds nothing of GL's. */
static bool has_contents(const struct handover *handover, cl_uint i)
{
	return atomic_load(&handover->objects[i].mem->gl->finished_acquire) == handover->objects[i].acquire;
}

/* One object that fails does not cost the others their results. */
static cl_int copy_objects(const struct gl *gl, void *argument)
{
	const struct handover *handover = argument;
	cl_int first_error = CL_SUCCESS;
	for (cl_uint i = 0; i < handover->count; i++) {
		cl_int error =
		        handover->direction == TO_GL && !has_contents(handover, i)
		                ? refuse(CL_INVALID_GL_OBJECT, "the acquire of mem_objects[%u] has not succeeded", i)
		                : copy_object(gl, handover->objects[i].mem, handover->direction);
		first_error = first_error ? first_error : error;
	}
	return first_error;
}

static const char *failure_cause(const struct handover *handover)
{
	for (cl_uint i = 0; i < handover->count; i++)
		if (handover->direction == TO_GL && !has_contents(handover, i))
			return "a shared GL object was released although its acquire had not succeeded; GL keeps what "
			       "it had";
	return "a shared GL object could not be copied: it was deleted, redefined or mapped, or its display is closed";
}

static cl_int run_handover(void *work)
{
	struct handover *handover = work;
	current_call = handover->direction == FROM_GL ? "clEnqueueAcquireGLObjects" : "clEnqueueReleaseGLObjects";
	cl_int error = share_group_run(handover->context->share_group, copy_objects, handover);
	if (error != CL_SUCCESS)
		context_report_failure(handover->context, failure_cause(handover));
	for (cl_uint i = 0; error == CL_SUCCESS && handover->direction == FROM_GL && i < handover->count; i++)
		atomic_store(&handover->objects[i].mem->gl->finished_acquire, handover->objects[i].acquire);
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
	struct handover *handover;
	cl_event command = command_create(enqueue, &handover_ops,
	                                  sizeof(struct handover) + count * sizeof(handover->objects[0]), count);
	if (!command)
		return out_of_host_memory();
	handover = command->work;
	*handover = (struct handover){ enqueue->queue->context, direction, count };
	/* All are counted first, since the list may name an object twice. */
	for (cl_uint i = 0; i < count && direction == FROM_GL; i++)
		objects[i]->gl->acquire_count++;
	for (cl_uint i = 0; i < count; i++) {
		handover->objects[i].mem = objects[i];
		handover->objects[i].acquire = objects[i]->gl->acquire_count;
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
