/* Kernels' arguments, and launches. */
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "check/model/pace.h"
#include "check/model/report.h"
#include "check/opencl/enqueue.h"
#include "check/opencl/memory.h"

struct kernel {
	struct table_link link;
	const char *name; /* for ever, since reports may come later */
	bool is_checked;
	cl_uint argument_count;
	struct argument *arguments; /* with references */
};

struct name {
	struct table_link link;
	char text[];
};

static struct table kernels, names;

static const char *kept_name(const char *text)
{
	uint64_t hash = 0;
	for (const char *letter = text; *letter; letter++)
		hash = hash * 31 + *letter;
	for (struct table_link *link = table_find(&names, hash); link; link = table_find_next(link))
		if (!strcmp(((struct name *)link)->text, text))
			return ((struct name *)link)->text;
	struct name *name = zeroed(1, sizeof(*name) + strlen(text) + 1);
	table_insert(&names, &name->link, hash);
	return memcpy(name->text, text, strlen(text));
}

static void set_argument(struct kernel *kernel, cl_uint index, struct argument argument)
{
	if (!kernel || index >= kernel->argument_count)
		return;
	allocation_hold(argument.allocation);
	allocation_drop(kernel->arguments[index].allocation);
	kernel->arguments[index] = argument;
}

static cl_kernel made_kernel(cl_kernel handle, cl_kernel original)
{
	if (!handle)
		return NULL;
	size_t name_bytes = 0;
	cl_uint count = 0;
	DRIVER(clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL));
	DRIVER(clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &name_bytes));
	char *name = zeroed(name_bytes, 1);
	DRIVER(clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, name_bytes, name, NULL));
	bool is_checked = kernel_is_checked(handle);

	model_lock();
	struct kernel *kernel = find_handle(&kernels, handle);
	if (!kernel)
		table_insert(&kernels, &(kernel = NEW(struct kernel))->link, (uintptr_t)handle);
	for (cl_uint i = 0; i < kernel->argument_count; i++)
		allocation_drop(kernel->arguments[i].allocation);
	free(kernel->arguments);
	*kernel = (struct kernel){ kernel->link, kept_name(name), is_checked, count,
		                   zeroed(count, sizeof(struct argument)) };
	const struct kernel *model = find_handle(&kernels, original);
	for (cl_uint i = 0; model && i < count; i++)
		set_argument(kernel, i, model->arguments[i]);
	free(name);
	model_unlock();
	return handle;
}

static cl_kernel wrap_clCreateKernel(cl_program program, const char *name, cl_int *error)
{
	return made_kernel(DRIVER(clCreateKernel(program, name, error)), NULL);
}

static cl_kernel wrap_clCloneKernel(cl_kernel original, cl_int *error)
{
	return made_kernel(DRIVER(clCloneKernel(original, error)), original);
}

static cl_int wrap_clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *made, cl_uint *count_out)
{
	cl_uint count = 0;
	cl_int error = DRIVER(clCreateKernelsInProgram(program, room, made, &count));
	for (cl_uint i = 0; !error && made && i < count; i++)
		made_kernel(made[i], NULL);
	if (!error && count_out)
		*count_out = count;
	return error;
}

static struct argument argument_of_value(size_t bytes, const void *value)
{
	cl_mem buffer = NULL;
	if (value && bytes == sizeof(buffer))
		memcpy((void *)&buffer, value, sizeof(buffer));
	if (!value) /* or a null buffer, which the kernel's pointer then shows */
		return (struct argument){ ARGUMENT_LOCAL, .bytes = bytes };
	struct argument argument = argument_of_buffer(buffer);
	/* A buffer in SVM gives the kernel an SVM pointer, which is good for the whole allocation. */
	if (allocation_is_svm(argument.allocation)) {
		argument.start = argument.allocation->start;
		argument.bytes = argument.allocation->bytes;
	}
	return argument;
}

static cl_int wrap_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
	cl_int error = DRIVER(clSetKernelArg(kernel, index, bytes, value));
	model_lock();
	if (!error)
		set_argument(find_handle(&kernels, kernel), index, argument_of_value(bytes, value));
	model_unlock();
	return error;
}

static cl_int wrap_clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
	cl_int error = DRIVER(clSetKernelArgSVMPointer(kernel, index, pointer));
	model_lock();
	if (!error)
		set_argument(find_handle(&kernels, kernel), index, argument_of_pointer(pointer));
	model_unlock();
	return error;
}

static cl_int wrap_clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t bytes, const void *value)
{
	cl_int error = DRIVER(clSetKernelExecInfo(kernel, name, bytes, value));
	if (!error && name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && *(const cl_bool *)value)
		watches_everything = host_is_seen;
	return error;
}

static void warn_unchecked(const struct kernel *kernel, uint32_t site)
{
	has_unseen_kernels = true;
	if (!report_is_new("unchecked", site, site))
		return;
	report_begin(TAG_WARNING, "unchecked", "kernel '%s' comes from stored machine code, and is not checked",
	             kernel->name);
	report_text(TAG_ACCESS, site, "it is enqueued here");
	report_end("Build it from source, or delete the stored binary: one that is stored under the checker can be "
	           "checked.");
}

/* NULL if the kernel is to run as it would without the checker. */
static struct launch *prepare_launch(struct command *command, cl_kernel handle, cl_uint dimensions,
                                     const size_t *offset, const size_t *size)
{
	const struct kernel *kernel = find_handle(&kernels, handle);
	if (!kernel || !size || dimensions < 1 || dimensions > 3)
		return NULL;
	for (cl_uint d = 0; d < dimensions; d++) {
		command->role.offset[d] = offset ? offset[d] : 0;
		if (!size[d] || command->role.offset[d] > SIZE_MAX - size[d])
			return NULL;
	}
	if (!kernel->is_checked) {
		warn_unchecked(kernel, command->role.site);
		return NULL;
	}
	command->role.kernel = kernel->name;
	command->finishes_itself = true;
	return launch_create(command_hold(command), kernel->arguments, kernel->argument_count);
}

static cl_int wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *size, const size_t *group_size, WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	model_lock();
	struct command *command = command_hold(enqueue.command);
	struct launch *launch = prepare_launch(command, kernel, dimensions, offset, size);
	model_unlock();
	const size_t record[3] = { (uintptr_t)launch };
	cl_int error = driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, launch ? record : offset, size,
	                                             group_size, PASS_WAIT_LIST(enqueue));
	if (error && launch) {
		model_lock();
		launch_free(launch);
		model_unlock();
	}
	error = enqueue_end(&enqueue, error);
	pace_await_launch(command);
	model_lock();
	command_drop(command);
	model_unlock();
	return error;
}

static cl_int wrap_clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAIT_LIST)
{
	size_t one = 1;
	return wrap_clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, wait_count, wait_list, event);
}

struct native_call {
	void(CL_CALLBACK *function)(void *arguments);
	struct command *command;
	bool has_arguments;
	alignas(max_align_t) char arguments[];
};

static void CL_CALLBACK run_native_call(void *record)
{
	struct native_call *call = record;
	struct party *party = &call->command->party;
	command_start(call->command);
	struct callback scope = callback_begin(party->knows[SPACE_GLOBAL]);
	this_thread->is_in_command = true;
	call->function(call->has_arguments ? call->arguments : NULL);
	this_thread->is_in_command = false;
	party_learn(party, party_publish(callback_end(scope), SPACE_GLOBAL));
	command_finish(call->command);
	command_drop(call->command);
	model_unlock();
}

static cl_int wrap_clEnqueueNativeKernel(cl_command_queue queue, void(CL_CALLBACK *function)(void *), void *arguments,
                                         size_t bytes, cl_uint count, const cl_mem *buffers, const void **places,
                                         WAIT_LIST)
{
	struct enqueue enqueue = ENQUEUE(false);
	if (!function || !arguments != !bytes || bytes > SIZE_MAX / 2 || !count != !places)
		return enqueue_end(&enqueue, CL_INVALID_VALUE);
	struct native_call *call = zeroed(1, sizeof(*call) + bytes);
	*call = (struct native_call){ function, command_hold(enqueue.command), arguments };
	enqueue.command->finishes_itself = true;
	if (arguments)
		memcpy(call->arguments, arguments, bytes);
	const void **moved = (const void **)zeroed(count, sizeof(*moved));
	for (cl_uint i = 0; i < count; i++)
		moved[i] = (void *)((uintptr_t)call->arguments + ((uintptr_t)places[i] - (uintptr_t)arguments));
	cl_int error = driver.clEnqueueNativeKernel(queue, run_native_call, call, sizeof(*call) + bytes, count, buffers,
	                                            count ? moved : NULL, PASS_WAIT_LIST(enqueue));
	if (error)
		command_drop(enqueue.command);
	free((void *)moved);
	free(call);
	return enqueue_end(&enqueue, error);
}

void wrap_kernels(cl_icd_dispatch *table)
{
	WRAP(table, clCreateKernel);
	WRAP(table, clCloneKernel);
	WRAP(table, clCreateKernelsInProgram);
	WRAP(table, clSetKernelArg);
	WRAP(table, clSetKernelArgSVMPointer);
	WRAP(table, clSetKernelExecInfo);
	WRAP(table, clEnqueueNDRangeKernel);
	WRAP(table, clEnqueueTask);
	WRAP(table, clEnqueueNativeKernel);
}
