#include "clshim/memory/mem.h"

#include <sys/mman.h>
#include <unistd.h>

#include "clshim/platform/shared_memory.h"
#include "clshim/platform/spare_blocks.h"
#include "clshim/scheduler/scheduler.h"
#include "compiler/shared/check_names.h"

#define ALL_FLAGS                                                                                                      \
	(MEM_DEVICE_ACCESS_FLAGS | MEM_HOST_ACCESS_FLAGS | MEM_HOST_POINTER_FLAGS | CL_MEM_KERNEL_READ_AND_WRITE)

/* Large blocks of malloc() begin just after a page boundary, and copying to them from one is slow: see strided.c. So
 * large objects begin in the middle of a page. */
#define SKEWED_FROM_BYTES (128u << 10)
#define SKEW_BYTES 2048

static void free_mapping(struct table_link *link)
{
	free(container_of(link, struct mapping, link));
}

/* A callback may free the application's memory, so the GPUs let go of it first. */
static void finalize_mem(struct object *object)
{
	cl_mem mem = (cl_mem)object;
	if (mem->free_detail)
		mem->free_detail(mem);
	if (mem->storage == STORAGE_OWNED)
		spare_blocks_give(mem->context, mem->block, mem->block_bytes);
	else if (mem->storage == STORAGE_LOCKED)
		shared_memory_unlock(mem->host);
	struct destructor destructor;
	while (destructors_pop(&mem->destructors, &destructor))
		destructor.of_mem(mem, destructor.user_data);
	free(mem->gl);
	table_clear(&mem->mapped, free_mapping);
	pthread_mutex_destroy(&mem->map_lock);
	object_drop(mem->parent);
	object_drop(mem->context);
}

static struct object_class mem_class =
        OBJECT_CLASS(struct _cl_mem, "memory object", CL_INVALID_MEM_OBJECT, finalize_mem);

cl_int check_mem(cl_mem mem)
{
	return object_check(&mem_class, mem);
}

cl_int check_acquired(cl_mem mem)
{
	/* Relaxed, as are the stores in gl/handover.c: the application orders its own calls. */
	for (; mem; mem = mem->parent)
		if (unlikely(atomic_load_explicit(&mem->held_by_gl, memory_order_relaxed)))
			return refuse(CL_INVALID_OPERATION,
			              "%p is shared with GL, and clEnqueueAcquireGLObjects() must come first",
			              (void *)mem);
	return CL_SUCCESS;
}

cl_int check_mem_in(cl_context context, cl_mem mem)
{
	TRY(check_mem(mem));
	TRY(check_same_context(context, mem->context, "memory object"));
	return check_acquired(mem);
}

cl_int check_buffer_in(cl_context context, cl_mem mem)
{
	TRY(check_mem_in(context, mem));
	return mem->type == CL_MEM_OBJECT_BUFFER ? CL_SUCCESS
	                                         : refuse(CL_INVALID_MEM_OBJECT, "%p is not a buffer", (void *)mem);
}

static bool has_several(cl_mem_flags flags)
{
	return flags && !is_power_of_two(flags);
}

cl_int check_mem_flags(cl_mem_flags flags)
{
	if (flags & ~(cl_mem_flags)ALL_FLAGS)
		return refuse(CL_INVALID_VALUE, "flags 0x%lx has unknown bits", flags);
	if (has_several(flags & MEM_DEVICE_ACCESS_FLAGS) || has_several(flags & MEM_HOST_ACCESS_FLAGS))
		return refuse(CL_INVALID_VALUE, "flags 0x%lx names two kinds of access that exclude each other", flags);
	if (flags & CL_MEM_USE_HOST_PTR && has_several(flags & MEM_HOST_POINTER_FLAGS))
		return refuse(CL_INVALID_VALUE,
		              "CL_MEM_USE_HOST_PTR excludes CL_MEM_ALLOC_HOST_PTR and CL_MEM_COPY_HOST_PTR");
	return CL_SUCCESS;
}

cl_int mem_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, const cl_mem_properties *properties,
                  cl_mem *out)
{
	TRY(check_context(context));
	if (properties && properties[0])
		return refuse(CL_INVALID_PROPERTY, "the memory property 0x%lx is not known", properties[0]);
	TRY(check_mem_flags(flags));
	cl_mem mem = *out = object_create(&mem_class);
	if (!mem)
		return out_of_host_memory();
	mem->context = object_hold(context);
	mem->type = type;
	mem->flags = flags;
	mem->has_property_list = properties;
	pthread_mutex_init(&mem->map_lock, NULL);
	return CL_SUCCESS;
}

cl_int check_host_pointer(cl_mem_flags flags, const void *host_ptr)
{
	if (!host_ptr != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
		return refuse(CL_INVALID_HOST_PTR,
		              "host_ptr goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only so");
	return CL_SUCCESS;
}

cl_int check_host_bytes(cl_mem mem, const void *host_ptr, size_t size)
{
	size_t svm_bytes = host_ptr ? svm_table_bytes_from(&mem->context->svm, host_ptr) : 0;
	if (svm_bytes && size > svm_bytes)
		return refuse(mem->type == CL_MEM_OBJECT_BUFFER ? CL_INVALID_BUFFER_SIZE : CL_INVALID_IMAGE_SIZE,
		              "%zu bytes are needed, but the SVM allocation ends %zu after host_ptr", size, svm_bytes);
	return CL_SUCCESS;
}

cl_int mem_allocate(cl_mem mem, size_t size)
{
	scheduler_note_new_memory();
	size_t skew = size >= SKEWED_FROM_BYTES ? SKEW_BYTES : 0;
	mem->block_bytes = skew + size;
	if (mem->type != CL_MEM_OBJECT_PIPE) /* which counts on zeros */
		mem->block = spare_blocks_take(mem->context, mem->block_bytes);
	if (!mem->block)
		TRY(shared_memory_allocate(GRAIN_COARSE, mem->block_bytes, CL_MEM_OBJECT_ALLOCATION_FAILURE,
		                           &mem->block));
	mem->host = (char *)mem->block + skew;
	mem->storage = STORAGE_OWNED;
	mem->gpu_side = mem->host;
	mem->size = size;
	return CL_SUCCESS;
}

static bool page_allows(const char *address, int advice)
{
	size_t page_bytes = getpagesize();
	return !madvise((char *)address - (uintptr_t)address % page_bytes, page_bytes, advice);
}

static bool is_constant(const char *start, size_t size)
{
	const char *last = start + size - 1;
	return !page_allows(start, MADV_POPULATE_WRITE) && !page_allows(last, MADV_POPULATE_WRITE) &&
	       page_allows(start, MADV_POPULATE_READ) && page_allows(last, MADV_POPULATE_READ);
}

/* KFD locks only what can be written. Neither the host nor a kernel writes these bytes, so a copy stays right. */
static cl_int copy_for_gpus(cl_mem mem)
{
	TRY(shared_memory_allocate(GRAIN_COARSE, mem->size, CL_MEM_OBJECT_ALLOCATION_FAILURE, &mem->block));
	mem->gpu_side = memcpy(mem->block, mem->host, mem->size);
	mem->storage = STORAGE_OWNED;
	return CL_SUCCESS;
}

cl_int mem_use_host_memory(cl_mem mem, void *host_ptr, size_t size)
{
	mem->host = mem->gpu_side = host_ptr;
	mem->size = size;
	mem->uses_svm = svm_table_bytes_from(&mem->context->svm, host_ptr);
	if (mem->uses_svm || !mem->context->has_gpu)
		return CL_SUCCESS;
	scheduler_note_new_memory();
	if (mem->flags & CL_MEM_READ_ONLY && is_constant(host_ptr, size))
		return copy_for_gpus(mem);
	TRY(shared_memory_lock(host_ptr, size, (void **)&mem->gpu_side));
	mem->storage = STORAGE_LOCKED;
	return CL_SUCCESS;
}

static cl_int inherit_flags(cl_mem mem, cl_mem_flags parent_flags)
{
	if (mem->flags & MEM_HOST_POINTER_FLAGS)
		return refuse(CL_INVALID_VALUE, "the host pointer flags are the parent's, and cannot be given");
	cl_mem_flags device = mem->flags & MEM_DEVICE_ACCESS_FLAGS;
	cl_mem_flags host = mem->flags & MEM_HOST_ACCESS_FLAGS;
	cl_mem_flags parent_device = parent_flags & MEM_DEVICE_ACCESS_FLAGS;
	cl_mem_flags parent_host = parent_flags & MEM_HOST_ACCESS_FLAGS;
	bool widens_device = device && parent_device && device != parent_device && parent_device != CL_MEM_READ_WRITE;
	bool widens_host = host && parent_host && host != parent_host && host != CL_MEM_HOST_NO_ACCESS;
	if (widens_device || widens_host)
		return refuse(CL_INVALID_VALUE, "flags 0x%lx allows what the parent's 0x%lx forbids", mem->flags,
		              parent_flags);
	mem->flags |= (device ? 0 : parent_device) | (host ? 0 : parent_host) | (parent_flags & MEM_HOST_POINTER_FLAGS);
	return CL_SUCCESS;
}

cl_int mem_use_parent(cl_mem mem, cl_mem parent, size_t offset, size_t size)
{
	TRY(inherit_flags(mem, parent->flags));
	mem->parent = object_hold(parent);
	mem->object.whole = &parent->object;
	mem->offset = offset;
	mem->size = size;
	mem->host = parent->host + offset;
	mem->gpu_side = parent->gpu_side + offset;
	mem->uses_svm = parent->uses_svm;
	return CL_SUCCESS;
}

cl_int check_host_access(cl_mem mem, cl_map_flags access)
{
	if (access & CL_MAP_READ && mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
		return refuse(CL_INVALID_OPERATION, "the memory object's flags do not let the host read it");
	if (access & ~(cl_map_flags)CL_MAP_READ && mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
		return refuse(CL_INVALID_OPERATION, "the memory object's flags do not let the host write it");
	return CL_SUCCESS;
}

cl_int check_range(cl_mem mem, size_t offset, size_t size)
{
	if (!range_fits(offset, size, mem->size))
		return refuse(CL_INVALID_VALUE, "%zu bytes at offset %zu do not fit into the buffer's %zu", size,
		              offset, mem->size);
	return CL_SUCCESS;
}

cl_int clRetainMemObject(cl_mem memobj)
{
	ENTER();
	return object_retain(&mem_class, memobj);
}

/* The application may now wait for a destructor callback, and make no further call. */
static void forsake_mem(struct object *object)
{
	if (destructors_any(&((cl_mem)object)->destructors))
		scheduler_watch_users(object);
}

cl_int clReleaseMemObject(cl_mem memobj)
{
	ENTER();
	return object_release_with(&mem_class, memobj, forsake_mem);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, void(CL_CALLBACK *pfn_notify)(cl_mem, void *), void *user_data)
{
	ENTER();
	TRY(check_mem(memobj));
	if (!pfn_notify)
		return refuse(CL_INVALID_VALUE, "pfn_notify is NULL");
	scheduler_note_destructor(&memobj->object);
	return destructors_push(&memobj->destructors,
	                        (struct destructor){ .of_mem = pfn_notify, .user_data = user_data });
}

static cl_uint map_count(cl_mem mem)
{
	pthread_mutex_lock(&mem->map_lock);
	cl_uint count = mem->map_count;
	pthread_mutex_unlock(&mem->map_lock);
	return count;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size, void *param_value,
                          size_t *param_value_size_ret)
{
	static const cl_mem_properties end_of_list = 0;
	ENTER();
	TRY(check_mem(memobj));
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_MEM_TYPE:
		return info_value(out, cl_mem_object_type, memobj->type);
	case CL_MEM_FLAGS:
		return info_value(out, cl_mem_flags, memobj->flags);
	case CL_MEM_SIZE:
		return info_value(out, size_t, memobj->size);
	case CL_MEM_HOST_PTR:
		return info_value(out, void *, memobj->flags &CL_MEM_USE_HOST_PTR ? memobj->host : NULL);
	case CHECK_MEM_ADDRESS:
		return info_value(out, void *, memobj->host);
	case CL_MEM_MAP_COUNT:
		return info_value(out, cl_uint, map_count(memobj));
	case CL_MEM_REFERENCE_COUNT:
		return info_value(out, cl_uint, object_reference_count(memobj));
	case CL_MEM_CONTEXT:
		return info_value(out, cl_context, memobj->context);
	case CL_MEM_ASSOCIATED_MEMOBJECT:
		return info_value(out, cl_mem, memobj->parent);
	case CL_MEM_OFFSET:
		return info_value(out, size_t, memobj->offset);
	case CL_MEM_USES_SVM_POINTER:
		return info_value(out, cl_bool, memobj->uses_svm);
	case CL_MEM_PROPERTIES:
		return info_bytes(out, &end_of_list, memobj->has_property_list ? sizeof(end_of_list) : 0);
	default:
		return info_unknown(param_name);
	}
}
