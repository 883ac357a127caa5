#include "check/opencl/memory.h"

#include <stdlib.h>

#include "check/host/heap.h"
#include "check/model/access.h"
#include "check/opencl/enqueue.h"

#define MAX_KEPT_BYTES ((size_t)64 << 20)
#define BYTES_OF_KEEPING 4096 /* what even the smallest allocation is taken to cost */
#define WATCHED_STACK_BYTES ((size_t)64 << 10)

struct buffer {
	struct table_link link;
	struct argument argument;
	bool owns_allocation;
};

/* The driver frees a context's SVM with it. */
struct context {
	struct table_link link;
	struct list live;
};

static struct table buffers, contexts;
static struct list kept = LIST_INITIALIZER(kept);
static size_t kept_bytes;

struct argument argument_of_buffer(cl_mem handle)
{
	const struct buffer *buffer = find_handle(&buffers, handle);
	return buffer ? buffer->argument : (struct argument){ .kind = ARGUMENT_UNKNOWN };
}

struct argument argument_of_pointer(const void *pointer)
{
	uintptr_t address = (uintptr_t)pointer;
	if (!address)
		return (struct argument){ .kind = ARGUMENT_UNKNOWN };
	struct allocation *allocation = allocation_at(address);
	if (!allocation || allocation->kind == MEMORY_HEAP || allocation->kind == MEMORY_HOST_POINTER) {
		watches_everything = host_is_seen;
		allocation = allocation ? allocation : heap_adopt(address);
	}
	if (allocation && allocation->kind != MEMORY_HOST_POINTER)
		return (struct argument){ ARGUMENT_GLOBAL, allocation->start, allocation->bytes,
			                  .allocation = allocation };
	/* A thread's own stack is left out of everything, but for where a kernel is pointed. */
	if (is_on_own_stack(address))
		shadow_watch(address, WATCHED_STACK_BYTES);
	return (struct argument){ .kind = ARGUMENT_UNKNOWN };
}

uintptr_t buffer_address(cl_mem buffer, size_t offset)
{
	model_lock();
	uintptr_t start = argument_of_buffer(buffer).start;
	model_unlock();
	return start ? start + offset : 0;
}

struct touch in_buffer(enum touch_kind kind, cl_mem buffer, size_t offset, size_t bytes)
{
	struct touch touch = touch_bytes(kind, buffer_address(buffer, offset), bytes);
	touch.is_of_object = true;
	return touch;
}

static void CL_CALLBACK forget_buffer(cl_mem handle, void *record)
{
	(void)handle;
	struct buffer *buffer = record;
	model_lock();
	table_remove(&buffers, &buffer->link);
	if (buffer->owns_allocation)
		allocation_remove(buffer->argument.allocation);
	allocation_drop(buffer->argument.allocation);
	free(buffer);
	model_unlock();
}

cl_mem made_object(cl_mem handle, const char *call, cl_mem parent, const void *contents)
{
	if (!handle)
		return NULL;
	void *start;
	size_t bytes;
	cl_mem_flags flags;
	cl_mem_object_type type;
	DRIVER(clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof(type), &type, NULL));
	DRIVER(clGetMemObjectInfo(handle, CHECK_MEM_ADDRESS, sizeof(start), (void *)&start, NULL));
	DRIVER(clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof(bytes), &bytes, NULL));
	DRIVER(clGetMemObjectInfo(handle, CL_MEM_FLAGS, sizeof(flags), &flags, NULL));
	uint32_t site = site_of_call(call);
	if (type == CL_MEM_OBJECT_BUFFER && contents && flags & CL_MEM_COPY_HOST_PTR)
		note_access(CALLER, contents, bytes, OPERATION_READ, SITE_IN_BULK);

	model_lock();
	struct buffer *buffer = NEW(struct buffer);
	struct allocation *allocation =
	        parent ? argument_of_buffer(parent).allocation : allocation_at((uintptr_t)start);
	buffer->owns_allocation = !parent && !(flags & CL_MEM_USE_HOST_PTR && allocation_is_svm(allocation));
	if (buffer->owns_allocation)
		allocation = allocation_add(flags & CL_MEM_USE_HOST_PTR ? MEMORY_HOST_POINTER : MEMORY_BUFFER, start,
		                            bytes, site);
	if (type == CL_MEM_OBJECT_BUFFER && !parent && !contents)
		poison(allocation);
	buffer->argument = (struct argument){
		.kind = ARGUMENT_GLOBAL,
		.start = (uintptr_t)start,
		.bytes = bytes,
		.allocation = allocation_hold(allocation),
		.is_read_only = flags & CL_MEM_READ_ONLY,
		.is_write_only = flags & CL_MEM_WRITE_ONLY,
	};
	table_insert(&buffers, &buffer->link, (uintptr_t)handle);
	model_unlock();
	DRIVER(clSetMemObjectDestructorCallback(handle, forget_buffer, buffer));
	return handle;
}

static cl_mem wrap_clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *contents, cl_int *error)
{
	return made_object(DRIVER(clCreateBuffer(context, flags, bytes, contents, error)), "clCreateBuffer", NULL,
	                   contents);
}

static cl_mem wrap_clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                                cl_mem_flags flags, size_t bytes, void *contents, cl_int *error)
{
	return made_object(DRIVER(clCreateBufferWithProperties(context, properties, flags, bytes, contents, error)),
	                   "clCreateBufferWithProperties", NULL, contents);
}

static cl_mem wrap_clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                                     cl_int *error)
{
	return made_object(DRIVER(clCreateSubBuffer(parent, flags, type, region, error)), "clCreateSubBuffer", parent,
	                   NULL);
}

struct callback callback_after_everything(void)
{
	model_lock();
	clock_join(&all_finished, everything_of_host());
	return callback_begin(all_finished);
}

struct destructor {
	void(CL_CALLBACK *function)(cl_mem memory, void *data);
	void *data;
};

static void CL_CALLBACK run_destructor(cl_mem memory, void *record)
{
	struct destructor *destructor = record;
	struct callback scope = callback_after_everything();
	destructor->function(memory, destructor->data);
	callback_end(scope);
	free(destructor);
	model_unlock();
}

static cl_int wrap_clSetMemObjectDestructorCallback(cl_mem memory, void(CL_CALLBACK *function)(cl_mem, void *),
                                                    void *data)
{
	struct destructor *destructor = NEW(struct destructor);
	*destructor = (struct destructor){ function, data };
	cl_int error = DRIVER(clSetMemObjectDestructorCallback(memory, function ? run_destructor : NULL, destructor));
	if (error)
		free(destructor);
	return error;
}

static void stop_keeping(struct allocation *allocation)
{
	kept_bytes -= allocation->bytes + BYTES_OF_KEEPING;
	allocation_remove(allocation);
}

static void CL_CALLBACK forget_context(cl_context handle, void *record)
{
	struct context *context = record;
	model_lock();
	list_for_each_safe (allocation, &context->live, struct allocation, link)
		allocation_remove(allocation);
	list_for_each_safe (allocation, &kept, struct allocation, link)
		if (allocation->owner == handle)
			stop_keeping(allocation);
	table_remove(&contexts, &context->link);
	free(context);
	model_unlock();
}

bool svm_keep(uintptr_t address)
{
	struct allocation *allocation = allocation_at(address);
	if (!allocation_is_svm(allocation) || allocation->start != address)
		return false;
	if (!allocation->is_kept)
		kept_bytes += allocation->bytes + BYTES_OF_KEEPING;
	allocation->is_kept = true;
	list_remove(&allocation->link);
	list_append(&kept, &allocation->link);
	return true;
}

/* One whose free is still in a queue must stay. */
static void free_oldest(void)
{
	model_lock();
	for (struct allocation *oldest;
	     kept_bytes > MAX_KEPT_BYTES && (oldest = list_first(&kept, struct allocation, link))->freed.time;) {
		cl_context context = oldest->owner;
		void *memory = (void *)oldest->start;
		stop_keeping(oldest);
		inside_checker++;
		model_unlock();
		driver.clSVMFree(context, memory);
		model_lock();
		inside_checker--;
	}
	model_unlock();
}

static enum memory_kind kind_of_svm(cl_svm_mem_flags flags)
{
	return flags & CL_MEM_SVM_ATOMICS             ? MEMORY_ATOMIC_SVM
	       : flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? MEMORY_FINE_SVM
	                                              : MEMORY_COARSE_SVM;
}

static void *wrap_clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment)
{
	free_oldest();
	size_t padded = bytes && bytes < SIZE_MAX / 2 ? bytes + RED_ZONE_BYTES : bytes;
	void *memory = DRIVER(clSVMAlloc(handle, flags, padded, alignment));
	if (!memory) /* it may be the largest that there is */
		memory = DRIVER(clSVMAlloc(handle, flags, bytes, alignment));
	if (!memory)
		return NULL;
	uint32_t site = site_of_call("clSVMAlloc");
	model_lock();
	struct context *context = find_handle(&contexts, handle);
	bool is_new = !context;
	if (is_new) {
		table_insert(&contexts, &(context = NEW(struct context))->link, (uintptr_t)handle);
		list_init(&context->live);
	}
	struct allocation *allocation = allocation_add(kind_of_svm(flags), memory, bytes, site);
	allocation->owner = handle;
	list_append(&context->live, &allocation->link);
	poison(allocation);
	model_unlock();
	if (is_new)
		DRIVER(clSetContextDestructorCallback(handle, forget_context, context));
	return memory;
}

static void wrap_clSVMFree(cl_context context, void *memory)
{
	uint32_t site = site_of_call("clSVMFree");
	model_lock();
	bool is_kept = svm_keep((uintptr_t)memory);
	if (is_kept)
		access_free(calling_party(), site, allocation_at((uintptr_t)memory));
	model_unlock();
	inside_checker++;
	if (!is_kept)
		driver.clSVMFree(context, memory);
	inside_checker--;
}

void wrap_memory(cl_icd_dispatch *table)
{
	WRAP(table, clCreateBuffer);
	WRAP(table, clCreateBufferWithProperties);
	WRAP(table, clCreateSubBuffer);
	WRAP(table, clSetMemObjectDestructorCallback);
	WRAP(table, clSVMAlloc);
	WRAP(table, clSVMFree);
}
