#include "clshim/commands/queue.h"

#include "clshim/scheduler/scheduler.h"
#include "clshim/scheduler/waits.h"

#define DEVICE_QUEUE_PROPERTIES (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

static void finalize_queue(struct object *object)
{
	waits_remove_queue((cl_command_queue)object);
	object_drop(((cl_command_queue)object)->context);
}

static struct object_class queue_class =
        OBJECT_CLASS(struct _cl_command_queue, "command queue", CL_INVALID_COMMAND_QUEUE, finalize_queue);

cl_int check_queue(cl_command_queue queue)
{
	return object_check(&queue_class, queue);
}

static cl_int check_flags(cl_command_queue_properties flags)
{
	if (flags & ~(cl_command_queue_properties)(HOST_QUEUE_PROPERTIES | DEVICE_QUEUE_PROPERTIES))
		return refuse(CL_INVALID_VALUE, "the queue properties 0x%lx have unknown bits", flags);
	if (flags & DEVICE_QUEUE_PROPERTIES)
		return refuse(CL_INVALID_QUEUE_PROPERTIES, "device-side queues are not supported");
	return CL_SUCCESS;
}

static cl_int read_properties(cl_command_queue queue, const cl_queue_properties *properties)
{
	TRY(properties_copy(&queue->properties, properties, CL_INVALID_VALUE));
	bool has_size = false;
	properties_for_each (pair, &queue->properties) {
		if (pair[0] == CL_QUEUE_PROPERTIES)
			queue->flags = pair[1];
		else if (pair[0] == CL_QUEUE_SIZE)
			has_size = true;
		else
			return refuse(CL_INVALID_VALUE, "the queue property 0x%lx is not known", pair[0]);
	}
	TRY(check_flags(queue->flags));
	return has_size ? refuse(CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for device-side queues") : CL_SUCCESS;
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
	return scheduler_add_queue(queue);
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

/* Never waits. The queue goes when its last command is done. */
cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
	ENTER();
	return object_release_with(&queue_class, command_queue, scheduler_forsake_queue);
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
		return info_value(out, cl_command_queue, NULL);
	case CL_QUEUE_SIZE:
		return refuse(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size");
	default:
		return info_unknown(param_name);
	}
}

/* OpenCL 1.0's. The pending commands were ordered by the old properties, so they finish first. */
cl_int clSetCommandQueueProperty(cl_command_queue command_queue, cl_command_queue_properties properties, cl_bool enable,
                                 cl_command_queue_properties *old_properties)
{
	ENTER();
	TRY(check_queue(command_queue));
	TRY(check_flags(properties));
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
	return check_queue(command_queue);
}

cl_int clFinish(cl_command_queue command_queue)
{
	ENTER();
	TRY(check_queue(command_queue));
	object_hold(command_queue);
	bool succeeded = scheduler_finish(command_queue);
	object_drop(command_queue);
	return succeeded ? CL_SUCCESS
	                 : refuse(CL_OUT_OF_RESOURCES,
	                          "a command of this queue failed, or never ran because another had");
}
