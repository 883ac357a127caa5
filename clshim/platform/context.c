#include "clshim/platform/context.h"

#include "clshim/gl_context/share_group.h"
#include "clshim/platform/spare_blocks.h"
#include "util/log.h"

static void finalize_context(struct object *object)
{
	cl_context context = (cl_context)object;
	share_group_close(context->share_group);
	svm_table_destroy(&context->svm);
	spare_blocks_free(context);
	struct destructor destructor;
	while (destructors_pop(&context->destructors, &destructor))
		destructor.of_context(context, destructor.user_data);
}

static struct object_class context_class =
        OBJECT_CLASS(struct _cl_context, "context", CL_INVALID_CONTEXT, finalize_context);

cl_int check_context(cl_context context)
{
	return object_check(&context_class, context);
}

static bool is_among(cl_device_id device, const cl_device_id *devices, cl_uint count)
{
	for (cl_uint i = 0; i < count; i++)
		if (devices[i] == device)
			return true;
	return false;
}

cl_int check_device_among(cl_device_id device, const cl_device_id *devices, cl_uint count)
{
	if (!is_among(device, devices, count))
		return refuse(CL_INVALID_DEVICE, "%p is not a device of this context or program", (void *)device);
	return CL_SUCCESS;
}

cl_int check_same_context(cl_context expected, cl_context actual, const char *noun)
{
	if (unlikely(expected != actual))
		return refuse(CL_INVALID_CONTEXT, "the %s belongs to another context", noun);
	return CL_SUCCESS;
}

void context_report_failure(cl_context context, const char *cause)
{
	log_error("%s", cause);
	if (context->notify)
		context->notify(cause, NULL, 0, context->notify_data);
}

static cl_int check_property(cl_properties name, cl_properties value)
{
	switch (name) {
	case CL_CONTEXT_PLATFORM:
		if (!value)
			return refuse(CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is NULL");
		return check_platform((cl_platform_id)value);
	case CL_CONTEXT_INTEROP_USER_SYNC:
		if (value != CL_TRUE && value != CL_FALSE)
			return refuse(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is neither true nor false");
		return CL_SUCCESS;
	default:
		if (is_gl_property(name))
			return CL_SUCCESS;
		return refuse(CL_INVALID_PROPERTY, "the context property 0x%lx is not known", name);
	}
}

static cl_int add_devices(cl_context context, cl_uint count, const cl_device_id *devices)
{
	if (!devices || !count)
		return refuse(CL_INVALID_VALUE, "devices is empty");
	for (cl_uint i = 0; i < count; i++) {
		TRY(check_device(devices[i]));
		const char *obstacle = device_take(devices[i]);
		if (obstacle) {
			context_report_failure(context, obstacle);
			return CL_DEVICE_NOT_AVAILABLE;
		}
		if (!is_among(devices[i], context->devices, context->device_count))
			context->devices[context->device_count++] = devices[i];
		context->has_gpu |= devices[i]->type == CL_DEVICE_TYPE_GPU;
	}
	return CL_SUCCESS;
}

static cl_int add_devices_of_type(cl_context context, cl_device_type type)
{
	cl_device_id devices[MAX_DEVICES];
	cl_uint count;
	TRY(devices_take(type, devices, &count));
	return add_devices(context, count, devices);
}

static cl_int create_context(const cl_context_properties *properties, context_notify_fn notify, void *user_data,
                             cl_context *out)
{
	TRY(check_not_forked());
	if (!notify && user_data)
		return refuse(CL_INVALID_VALUE, "user_data is given without pfn_notify");
	cl_context context = *out = object_create(&context_class);
	if (!context)
		return out_of_host_memory();
	svm_table_init(&context->svm);
	static _Atomic uint64_t context_count;
	context->serial = ++context_count;
	context->notify = notify;
	context->notify_data = user_data;

	TRY(properties_copy(&context->properties, (const cl_properties *)properties, CL_INVALID_PROPERTY));
	properties_for_each (pair, &context->properties)
		TRY(check_property(pair[0], pair[1]));
	return share_group_open(&context->properties, &context->share_group);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
                           context_notify_fn pfn_notify, void *user_data, cl_int *errcode_ret)
{
	ENTER();
	cl_context context = NULL;
	cl_int error = create_context(properties, pfn_notify, user_data, &context);
	if (error == CL_SUCCESS)
		error = add_devices(context, num_devices, devices);
	return object_publish(context, error, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type device_type,
                                   context_notify_fn pfn_notify, void *user_data, cl_int *errcode_ret)
{
	ENTER();
	cl_context context = NULL;
	cl_int error = create_context(properties, pfn_notify, user_data, &context);
	if (error == CL_SUCCESS)
		error = add_devices_of_type(context, device_type);
	return object_publish(context, error, errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
	ENTER();
	return object_retain(&context_class, context);
}

cl_int clReleaseContext(cl_context context)
{
	ENTER();
	return object_release(&context_class, context);
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK *pfn_notify)(cl_context, void *),
                                      void *user_data)
{
	ENTER();
	TRY(check_context(context));
	if (!pfn_notify)
		return refuse(CL_INVALID_VALUE, "pfn_notify is NULL");
	return destructors_push(&context->destructors,
	                        (struct destructor){ .of_context = pfn_notify, .user_data = user_data });
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_context(context));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_CONTEXT_REFERENCE_COUNT:
		return info_value(out, cl_uint, object_reference_count(context));
	case CL_CONTEXT_NUM_DEVICES:
		return info_value(out, cl_uint, context->device_count);
	case CL_CONTEXT_DEVICES:
		return info_bytes(out, (void *)context->devices, context->device_count * sizeof(cl_device_id));
	case CL_CONTEXT_PROPERTIES:
		return info_properties(out, &context->properties);
	default:
		return info_unknown(param_name);
	}
}
