/* A function of the application as a command. Memory is shared, so every device can offer it. */
#include <stdalign.h>

#include "clshim/commands/enqueue.h"
#include "clshim/memory/mem.h"

struct native_call {
	void(CL_CALLBACK *function)(void *arguments);
	bool has_arguments;
	alignas(max_align_t) char arguments[];
};

static cl_int run_native_call(void *work)
{
	struct native_call *call = work;
	call->function(call->has_arguments ? call->arguments : NULL);
	return CL_COMPLETE;
}

static const struct command_ops native_ops = { .run_on_host = run_native_call };

static cl_int check_buffers(cl_context context, const void *args, size_t cb_args, cl_uint count, const cl_mem *buffers,
                            const void **places)
{
	if (!count != !buffers || !count != !places)
		return refuse(CL_INVALID_VALUE, "mem_list and args_mem_loc do not agree with num_mem_objects");
	for (cl_uint i = 0; i < count; i++) {
		if (buffers[i])
			TRY(check_buffer_in(context, buffers[i]));
		if (!range_fits((uintptr_t)places[i] - (uintptr_t)args, sizeof(void *), cb_args))
			return refuse(CL_INVALID_VALUE, "args_mem_loc[%u] does not point into args", i);
	}
	return CL_SUCCESS;
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, void(CL_CALLBACK *user_func)(void *), void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list, const void **args_mem_loc,
                             cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_NATIVE_KERNEL, false);
	TRY(enqueue_check(&enqueue));
	if (!user_func)
		return refuse(CL_INVALID_VALUE, "user_func is NULL");
	if (!args != !cb_args || cb_args > SSIZE_MAX)
		return refuse(CL_INVALID_VALUE, "cb_args is %zu, but args is %p", cb_args, args);
	TRY(check_buffers(command_queue->context, args, cb_args, num_mem_objects, mem_list, args_mem_loc));

	cl_event command = command_create(&enqueue, &native_ops, sizeof(struct native_call) + cb_args, num_mem_objects);
	if (!command)
		return out_of_host_memory();
	struct native_call *call = command->work;
	call->function = user_func;
	call->has_arguments = args;
	if (args)
		memcpy(call->arguments, args, cb_args);
	for (cl_uint i = 0; i < num_mem_objects; i++) {
		void *address = mem_list[i] ? mem_list[i]->host : NULL;
		memcpy(call->arguments + ((uintptr_t)args_mem_loc[i] - (uintptr_t)args), &address, sizeof(address));
		command_keep(command, object_hold(mem_list[i]));
	}
	return command_enqueue(command, &enqueue);
}
