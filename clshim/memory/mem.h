/* What buffers, pipes and every other kind of memory object share. Each has one copy of its bytes, which the host and
 * all devices use directly. */
#pragma once

#include "clshim/platform/context.h"
#include "kernels/abi/image.h"
#include "util/table.h"

#define MEM_DEVICE_ACCESS_FLAGS (CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)
#define MEM_HOST_ACCESS_FLAGS (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
#define MEM_HOST_POINTER_FLAGS (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

enum storage {
	STORAGE_BORROWED, /* the parent's, an SVM allocation's, or the application's where no GPU needs it */
	STORAGE_OWNED,
	STORAGE_LOCKED, /* the application's, locked for the GPUs */
};

struct image_descriptors {
	struct image_descriptor for_cpu, for_gpu;
};

/* The open maps that returned one pointer. */
struct mapping {
	struct table_link link;
	cl_uint count;
};

struct _cl_mem {
	struct object object;
	cl_context context;
	cl_mem_object_type type;
	cl_mem_flags flags;
	bool has_property_list; /* an empty one: no property is defined */

	size_t size;
	char *host;     /* where the host and the CPU device find the bytes */
	char *gpu_side; /* where a GPU does */
	enum storage storage;
	void *block;        /* of STORAGE_OWNED */
	size_t block_bytes; /* 0 if it is not to be used again */
	bool uses_svm;
	cl_mem parent;
	size_t offset; /* in the parent */

	pthread_mutex_t map_lock;
	struct table mapped; /* by what the open maps returned */
	cl_uint map_count;

	struct destructors destructors;

	/* What a kind of object adds. `free_detail` runs before the storage goes. */
	void *detail;
	void (*free_detail)(cl_mem mem);
	struct image_descriptors *descriptors; /* of an image, in shared memory */

	struct gl_link *gl;     /* if it was made from a GL object */
	atomic_bool held_by_gl; /* no command may be enqueued for it before an acquire */
};

cl_int check_mem(cl_mem mem);

/* That neither it nor what it was made from is a GL object that awaits an acquire. */
cl_int check_acquired(cl_mem mem);

/* That a command in `context` may use it. */
cl_int check_mem_in(cl_context context, cl_mem mem);
cl_int check_buffer_in(cl_context context, cl_mem mem);

cl_int check_mem_flags(cl_mem_flags flags);

/* Checks the context, the flags and the properties. The caller gives the object storage, and then passes *out to
 * object_publish(), after a failure too. */
cl_int mem_create(cl_context context, cl_mem_object_type type, cl_mem_flags flags, const cl_mem_properties *properties,
                  cl_mem *out);

/* That `host_ptr` is given exactly when the flags call for one. */
cl_int check_host_pointer(cl_mem_flags flags, const void *host_ptr);
/* Only of an SVM allocation is the end known. */
cl_int check_host_bytes(cl_mem mem, const void *host_ptr, size_t size);

/* The three ways to storage: its own, the application's, or part of a parent's, whose flags it then inherits. */
cl_int mem_allocate(cl_mem mem, size_t size);
cl_int mem_use_host_memory(cl_mem mem, void *host_ptr, size_t size);
cl_int mem_use_parent(cl_mem mem, cl_mem parent, size_t offset, size_t size);

/* That the flags let the host read (CL_MAP_READ) or write (the other map flags). */
cl_int check_host_access(cl_mem mem, cl_map_flags access);

/* That the range lies inside the object. */
cl_int check_range(cl_mem mem, size_t offset, size_t size);

static inline bool range_fits(size_t offset, size_t size, size_t limit)
{
	return offset <= limit && size <= limit - offset;
}

/* What a kernel gets for it. */
static inline uint64_t mem_device_address(cl_mem mem, cl_device_id device)
{
	bool gpu = device->type == CL_DEVICE_TYPE_GPU;
	if (mem->descriptors)
		return (uintptr_t)(gpu ? &mem->descriptors->for_gpu : &mem->descriptors->for_cpu);
	return (uintptr_t)(gpu ? mem->gpu_side : mem->host);
}
