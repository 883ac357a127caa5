/* Making buffers and sub-buffers. */
#include "clshim/memory/mem.h"
#include "clshim/platform/shared_memory.h"
#include "clshim/scheduler/crews.h"
#include "util/strided.h"

static cl_int create_buffer(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                            void *host_ptr, cl_mem *out)
{
	TRY(mem_create(context, CL_MEM_OBJECT_BUFFER, flags ? flags : CL_MEM_READ_WRITE, properties, out));
	if (!size || size > shared_memory_max_allocation_bytes())
		return refuse(CL_INVALID_BUFFER_SIZE, "size is %zu, not from 1 to %lu", size,
		              shared_memory_max_allocation_bytes());
	TRY(check_host_pointer(flags, host_ptr));
	TRY(check_host_bytes(*out, host_ptr, size));
	if (flags & CL_MEM_USE_HOST_PTR)
		return mem_use_host_memory(*out, host_ptr, size);
	TRY(mem_allocate(*out, size));
	if (host_ptr)
		strided_copy(&host_crew, strided_linear((*out)->host), strided_linear(host_ptr), extent_linear(size));
	return CL_SUCCESS;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret)
{
	ENTER();
	cl_mem buffer = NULL;
	cl_int error = create_buffer(context, NULL, flags, size, host_ptr, &buffer);
	return object_publish(buffer, error, errcode_ret);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host_ptr, cl_int *errcode_ret)
{
	ENTER();
	cl_mem buffer = NULL;
	cl_int error = create_buffer(context, properties, flags, size, host_ptr, &buffer);
	return object_publish(buffer, error, errcode_ret);
}

static cl_int create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const cl_buffer_region *region, cl_mem *out)
{
	TRY(check_mem(parent));
	if (parent->type != CL_MEM_OBJECT_BUFFER || parent->parent)
		return refuse(CL_INVALID_MEM_OBJECT, "the parent is not a buffer, or is a sub-buffer itself");
	if (type != CL_BUFFER_CREATE_TYPE_REGION || !region)
		return refuse(CL_INVALID_VALUE, "buffer_create_type and buffer_create_info do not give a region");
	if (!region->size)
		return refuse(CL_INVALID_BUFFER_SIZE, "the region's size is 0");
	TRY(check_range(parent, region->origin, region->size));
	TRY(mem_create(parent->context, CL_MEM_OBJECT_BUFFER, flags, NULL, out));
	TRY(mem_use_parent(*out, parent, region->origin, region->size));
	if (region->origin % MEMORY_ALIGNMENT)
		return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin %zu is not a multiple of %d", region->origin,
		              MEMORY_ALIGNMENT);
	return CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type buffer_create_type,
                         const void *buffer_create_info, cl_int *errcode_ret)
{
	ENTER();
	cl_mem sub_buffer = NULL;
	cl_int error = create_sub_buffer(buffer, flags, buffer_create_type, buffer_create_info, &sub_buffer);
	return object_publish(sub_buffer, error, errcode_ret);
}
