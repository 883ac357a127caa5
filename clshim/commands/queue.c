#include "clshim/commands/queue.h"

#include "clshim/api/limits.h"
#include "clshim/commands/slot_pool.h"
#include "clshim/platform/shared_memory.h"
#include "clshim/scheduler/scheduler.h"
#include "clshim/scheduler/waits.h"
#include "kernels/abi/device_enqueue.h"

#define DEVICE_QUEUE_PROPERTIES (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

/* For each context's default queues. It has no reference to them: one is forgotten when the application lets it go. */
static pthread_mutex_t defaults_lock = PTHREAD_MUTEX_INITIALIZER;

static void finalize_queue(struct object *object)
{
	waits_remove_queue((cl_command_queue)object);
	shared_memory_free(((cl_command_queue)object)->cells);
	object_drop(((cl_command_queue)object)->context);
}

static struct object_class queue_class =
        OBJECT_CLASS(struct _cl_command_queue, "command queue", CL_INVALID_COMMAND_QUEUE, finalize_queue);

cl_int check_queue(cl_command_queue queue)
{
	return object_check(&queue_class, queue);
}

cl_int check_host_queue(cl_command_queue queue)
{
	TRY(check_queue(queue));
	return queue->cells ? refuse(CL_INVALID_COMMAND_QUEUE, "only kernels can use a device queue") : CL_SUCCESS;
}

bool is_device_queue(cl_command_queue queue)
{
	return object_is(&queue_class, queue) && queue->cells;
}

static cl_int check_flags(cl_command_queue_properties flags, cl_command_queue_properties known)
{
	if (flags & ~known)
		return refuse(CL_INVALID_VALUE, "the queue properties 0x%lx have bits that this call does not take",
		              flags);
	if (flags & CL_QUEUE_ON_DEVICE && !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
		return refuse(CL_INVALID_VALUE, "CL_QUEUE_ON_DEVICE needs CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
	if (flags & CL_QUEUE_ON_DEVICE_DEFAULT && !(flags & CL_QUEUE_ON_DEVICE))
		return refuse(CL_INVALID_VALUE, "CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE");
	return CL_SUCCESS;
}

static cl_int read_properties(cl_command_queue queue, const cl_queue_properties *properties)
{
	TRY(properties_copy(&queue->properties, properties, CL_INVALID_VALUE));
	const cl_properties *size = NULL;
	properties_for_each (pair, &queue->properties) {
		if (pair[0] == CL_QUEUE_PROPERTIES)
			queue->flags = pair[1];
		else if (pair[0] == CL_QUEUE_SIZE)
			size = &pair[1];
		else
			return refuse(CL_INVALID_VALUE, "the queue property 0x%lx is not known", pair[0]);
	}
	TRY(check_flags(queue->flags, HOST_QUEUE_PROPERTIES | (properties ? DEVICE_QUEUE_PROPERTIES : 0)));
	if (size && !(queue->flags & CL_QUEUE_ON_DEVICE))
		return refuse(CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for device queues");
	if (size && *size > DEVICE_QUEUE_MAX_BYTES)
		return refuse(CL_INVALID_VALUE, "CL_QUEUE_SIZE is %lu; the limit is %u", *size, DEVICE_QUEUE_MAX_BYTES);
	queue->size_bytes = size && *size ? *size : DEVICE_QUEUE_PREFERRED_BYTES;
	return CL_SUCCESS;
}

static cl_int open_device_queue(cl_command_queue queue)
{
	/* A child's failure is reported through its parent. */
	queue->state.is_forsaken = true;
	TRY(slot_pool_create(divide_up(queue->size_bytes, sizeof(struct queue_cell)), sizeof(struct queue_cell),
	                     &queue->cells));
	return scheduler_add_queue(queue);
}

cl_command_queue queue_hold_default(cl_context context, cl_device_id device)
{
	pthread_mutex_lock(&defaults_lock);
	cl_command_queue queue = object_hold(context->default_queues[device->index]);
	pthread_mutex_unlock(&defaults_lock);
	return queue;
}

/* If there is one already, that takes the place of *queue. */
static cl_int open_default_queue(cl_command_queue *queue)
{
	cl_command_queue made = *queue, *place = &made->context->default_queues[made->device->index];
	TRY(open_device_queue(made));
	pthread_mutex_lock(&defaults_lock);
	if (!*place)
		*place = made;
	*queue = object_hold(*place);
	pthread_mutex_unlock(&defaults_lock);
	object_drop(made);
	return CL_SUCCESS;
}

static cl_int create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                           const cl_queue_properties *properties, cl_command_queue *out)
{
	TRY(check_context(context));
	TRY(check_device_among(device, context->devices, context->device_count));
	cl_command_queue queue = *out = object_create(&queue_class);
	if (!queue)
		return out_of_host_memory();
	queue->context = object_hold(context);
	queue->device = device;
	queue->flags = flags;
	TRY(read_properties(queue, properties));
	if (queue->flags & CL_QUEUE_ON_DEVICE_DEFAULT)
		return open_default_queue(out);
	return queue->flags & CL_QUEUE_ON_DEVICE ? open_device_queue(queue) : scheduler_add_queue(queue);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *errcode_ret)
{
	ENTER();
	cl_command_queue queue = NULL;
	cl_int error = create_queue(context, device, properties, NULL, &queue);
	return object_publish(queue, error, errcode_ret);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *errcode_ret)
{
	ENTER();
	cl_command_queue queue = NULL;
	cl_int error = create_queue(context, device, 0, properties, &queue);
	return object_publish(queue, error, errcode_ret);
}

cl_int clRetainCommandQueue(cl_command_queue command_queue)
{
	ENTER();
	return object_retain(&queue_class, command_queue);
}

static void forsake_queue(struct object *object)
{
	cl_command_queue queue = (cl_command_queue)object;
	pthread_mutex_lock(&defaults_lock);
	if (queue->context->default_queues[queue->device->index] == queue)
		queue->context->default_queues[queue->device->index] = NULL;
	pthread_mutex_unlock(&defaults_lock);
	scheduler_forsake_queue(object);
}

/* Never waits. The queue goes when its last command is done. */
cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
	ENTER();
	return object_release_with(&queue_class, command_queue, forsake_queue);
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue command_queue)
{
	ENTER();
	TRY(check_context(context));
	TRY(check_device_among(device, context->devices, context->device_count));
	TRY(check_queue(command_queue));
	if (!command_queue->cells || command_queue->context != context || command_queue->device != device)
		return refuse(CL_INVALID_COMMAND_QUEUE, "it is not a device queue of this context and device");
	pthread_mutex_lock(&defaults_lock);
	context->default_queues[device->index] = command_queue;
	pthread_mutex_unlock(&defaults_lock);
	return CL_SUCCESS;
}

static cl_int info_default_queue(cl_command_queue queue, struct info_out out)
{
	cl_command_queue found = queue_hold_default(queue->context, queue->device);
	cl_int error = info_value(out, cl_command_queue, found);
	object_drop(found);
	return error;
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_queue(command_queue));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_QUEUE_CONTEXT:
		return info_value(out, cl_context, command_queue->context);
	case CL_QUEUE_DEVICE:
		return info_value(out, cl_device_id, command_queue->device);
	case CL_QUEUE_REFERENCE_COUNT:
		return info_value(out, cl_uint, object_reference_count(command_queue));
	case CL_QUEUE_PROPERTIES:
		return info_value(out, cl_command_queue_properties, command_queue->flags);
	case CL_QUEUE_PROPERTIES_ARRAY:
		return info_properties(out, &command_queue->properties);
	case CL_QUEUE_DEVICE_DEFAULT:
		return info_default_queue(command_queue, out);
	case CL_QUEUE_SIZE:
		if (!command_queue->cells)
			return refuse(CL_INVALID_COMMAND_QUEUE, "only a device queue has a size");
		return info_value(out, cl_uint, command_queue->size_bytes);
	default:
		return info_unknown(param_name);
	}
}

/* OpenCL 1.0's. The pending commands were ordered by the old properties, so they finish first. */
cl_int clSetCommandQueueProperty(cl_command_queue command_queue, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old_properties)
{
	ENTER();
	TRY(check_host_queue(command_queue));
	TRY(check_flags(properties, HOST_QUEUE_PROPERTIES));
	cl_command_queue_properties old = command_queue->flags;
	cl_command_queue_properties wanted = enable ? old | properties : old & ~properties;
	if (old_properties)
		*old_properties = old;
	if ((old ^ wanted) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
		TRY(clFinish(command_queue));
	command_queue->flags = wanted;
	return CL_SUCCESS;
}

/* Every command is submitted as soon as it can be. */
cl_int clFlush(cl_command_queue command_queue)
{
	ENTER();
	return check_host_queue(command_queue);
}

cl_int clFinish(cl_command_queue command_queue)
{
	ENTER();
	TRY(check_host_queue(command_queue));
	object_hold(command_queue);
	bool succeeded = scheduler_finish(command_queue);
	object_drop(command_queue);
	return succeeded ? CL_SUCCESS
	                 : refuse(CL_OUT_OF_RESOURCES,
	                          "a command of this queue failed, or never ran because another had");
}
