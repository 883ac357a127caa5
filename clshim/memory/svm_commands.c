/* The clEnqueueSVM* calls. */
#include "clshim/memory/map.h"
#include "clshim/memory/svm.h"
#include "clshim/memory/transfer.h"

typedef void(CL_CALLBACK *svm_free_fn)(cl_command_queue queue, cl_uint count, void *pointers[], void *user_data);

struct svm_free_work {
	cl_command_queue queue;
	svm_free_fn function;
	void *user_data;
	cl_uint count;
	void *pointers[];
};

/* Any pointer of the application will do, but one into an allocation must stay within it. */
static cl_int check_span(cl_context context, const char *name, const void *pointer, size_t size)
{
	if (!pointer)
		return refuse(CL_INVALID_VALUE, "%s is NULL", name);
	size_t available = svm_table_bytes_from(&context->svm, pointer);
	if (available && size > available)
		return refuse(CL_INVALID_VALUE, "size is %zu, but the allocation ends %zu bytes after %s", size,
		              available, name);
	return CL_SUCCESS;
}

static cl_int run_svm_free(void *data)
{
	struct svm_free_work *work = data;
	if (work->function) {
		work->function(work->queue, work->count, work->pointers, work->user_data);
		return CL_COMPLETE;
	}
	current_call = "clEnqueueSVMFree";
	for (cl_uint i = 0; i < work->count; i++)
		svm_free(work->queue->context, work->pointers[i]);
	return CL_COMPLETE;
}

static const struct command_ops svm_free_ops = { .run_on_host = run_svm_free };

cl_int clEnqueueSVMFree(cl_command_queue command_queue, cl_uint num_svm_pointers, void *svm_pointers[],
                        svm_free_fn pfn_free_func, void *user_data, cl_uint num_events_in_wait_list,
                        const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_SVM_FREE, false);
	TRY(enqueue_check(&enqueue));
	if (!num_svm_pointers != !svm_pointers)
		return refuse(CL_INVALID_VALUE, "num_svm_pointers is %u, but svm_pointers is %p", num_svm_pointers,
		              (void *)svm_pointers);
	size_t list_bytes = num_svm_pointers * sizeof(void *);
	cl_event command = command_create(&enqueue, &svm_free_ops, sizeof(struct svm_free_work) + list_bytes, 0);
	if (!command)
		return out_of_host_memory();
	struct svm_free_work *work = command->work;
	*work = (struct svm_free_work){ command_queue, pfn_free_func, user_data, num_svm_pointers };
	if (svm_pointers)
		memcpy((void *)work->pointers, (void *)svm_pointers, list_bytes);
	return command_enqueue(command, &enqueue);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue command_queue, cl_bool blocking_copy, void *dst_ptr, const void *src_ptr,
                          size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_SVM_MEMCPY, blocking_copy);
	TRY(enqueue_check(&enqueue));
	TRY(check_span(command_queue->context, "dst_ptr", dst_ptr, size));
	TRY(check_span(command_queue->context, "src_ptr", src_ptr, size));
	TRY(check_no_overlap(place_at(dst_ptr), place_at(src_ptr), extent_linear(size)));
	return enqueue_copy(&enqueue, place_at(dst_ptr), place_at(src_ptr), extent_linear(size));
}

cl_int clEnqueueSVMMemFill(cl_command_queue command_queue, void *svm_ptr, const void *pattern, size_t pattern_size,
                           size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_SVM_MEMFILL, false);
	TRY(enqueue_check(&enqueue));
	TRY(check_span(command_queue->context, "svm_ptr", svm_ptr, size));
	TRY(check_pattern(pattern, pattern_size, (uintptr_t)svm_ptr, size));
	return enqueue_fill(&enqueue, place_at(svm_ptr), extent_linear(size), pattern, pattern_size);
}

cl_int clEnqueueSVMMap(cl_command_queue command_queue, cl_bool blocking_map, cl_map_flags flags, void *svm_ptr,
                       size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_SVM_MAP, blocking_map);
	TRY(enqueue_check(&enqueue));
	if (!size)
		return refuse(CL_INVALID_VALUE, "size is 0");
	TRY(check_span(command_queue->context, "svm_ptr", svm_ptr, size));
	TRY(check_map_flags(flags));
	return enqueue_marker(&enqueue);
}

cl_int clEnqueueSVMUnmap(cl_command_queue command_queue, void *svm_ptr, cl_uint num_events_in_wait_list,
                         const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_SVM_UNMAP, false);
	TRY(enqueue_check(&enqueue));
	TRY(check_span(command_queue->context, "svm_ptr", svm_ptr, 0));
	return enqueue_marker(&enqueue);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue command_queue, cl_uint num_svm_pointers, const void **svm_pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
	ENTER();
	struct enqueue enqueue = ENQUEUE(CL_COMMAND_SVM_MIGRATE_MEM, false);
	TRY(enqueue_check(&enqueue));
	if (!num_svm_pointers || !svm_pointers)
		return refuse(CL_INVALID_VALUE, "svm_pointers is empty");
	for (cl_uint i = 0; i < num_svm_pointers; i++) {
		size_t available = svm_table_bytes_from(&command_queue->context->svm, svm_pointers[i]);
		if (!available || (sizes && sizes[i] > available))
			return refuse(CL_INVALID_VALUE, "range %u does not lie within an allocation of clSVMAlloc", i);
	}
	TRY(check_migration_flags(flags));
	return enqueue_marker(&enqueue);
}
