#include "clshim/memory/svm.h"

#include <search.h>

#include "clshim/memory/mem.h"
#include "clshim/platform/shared_memory.h"

#define SVM_FLAGS (MEM_DEVICE_ACCESS_FLAGS | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)
#define MAX_ALIGNMENT (2u << 20)

struct allocation {
	char *start;
	size_t size;
	void *block; /* what the runtime gave, which may begin earlier for the sake of alignment */
};

/* Ranges that overlap are equal, so that a range of one byte finds the allocation around it. */
static int compare_ranges(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;
	if ((uintptr_t)a->start + a->size <= (uintptr_t)b->start)
		return -1;
	return (uintptr_t)b->start + b->size <= (uintptr_t)a->start;
}

static struct allocation *find(cl_context context, const void *pointer)
{
	struct allocation byte = { .start = (char *)pointer, .size = 1 };
	struct allocation **node = (struct allocation **)tfind(&byte, &context->svm_allocations, compare_ranges);
	return node ? *node : NULL;
}

size_t svm_bytes_from(cl_context context, const void *pointer)
{
	pthread_mutex_lock(&context->svm_lock);
	const struct allocation *allocation = find(context, pointer);
	size_t bytes = allocation ? allocation->start + allocation->size - (const char *)pointer : 0;
	pthread_mutex_unlock(&context->svm_lock);
	return bytes;
}

static void destroy(void *data)
{
	struct allocation *allocation = data;
	shared_memory_free(allocation->block);
	free(allocation);
}

void svm_free(cl_context context, void *pointer)
{
	if (!pointer)
		return;
	pthread_mutex_lock(&context->svm_lock);
	struct allocation *allocation = find(context, pointer);
	bool known = allocation && allocation->start == pointer;
	if (known)
		tdelete(allocation, &context->svm_allocations, compare_ranges);
	pthread_mutex_unlock(&context->svm_lock);
	if (known)
		destroy(allocation);
	else
		log_refusal(CL_INVALID_VALUE, "%p is not from clSVMAlloc in this context, or was freed already",
		            pointer);
}

void svm_free_all(cl_context context)
{
	tdestroy(context->svm_allocations, destroy);
}

static cl_int check_request(cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	cl_svm_mem_flags access = flags & MEM_DEVICE_ACCESS_FLAGS;
	if (flags & ~(cl_svm_mem_flags)SVM_FLAGS || (access && !is_power_of_two(access)))
		return refuse(CL_INVALID_VALUE, "flags 0x%lx has unknown bits, or ones that exclude each other", flags);
	if (flags & CL_MEM_SVM_ATOMICS && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
		return refuse(CL_INVALID_VALUE, "CL_MEM_SVM_ATOMICS needs CL_MEM_SVM_FINE_GRAIN_BUFFER");
	if (!size || size > shared_memory_max_allocation_bytes())
		return refuse(CL_INVALID_VALUE, "size is %zu, not from 1 to %lu", size,
		              shared_memory_max_allocation_bytes());
	if (alignment && (!is_power_of_two(alignment) || alignment > MAX_ALIGNMENT))
		return refuse(CL_INVALID_VALUE, "alignment is %u, not a power of two up to %u", alignment,
		              MAX_ALIGNMENT);
	return CL_SUCCESS;
}

static cl_int allocate(cl_context context, enum grain grain, size_t alignment, struct allocation *allocation)
{
	size_t padded = allocation->size + alignment - MEMORY_ALIGNMENT;
	TRY(shared_memory_allocate(grain, padded, CL_MEM_OBJECT_ALLOCATION_FAILURE, &allocation->block));
	allocation->start = (char *)align_up((uintptr_t)allocation->block, alignment);
	pthread_mutex_lock(&context->svm_lock);
	bool added = tsearch(allocation, &context->svm_allocations, compare_ranges);
	pthread_mutex_unlock(&context->svm_lock);
	return added ? CL_SUCCESS : out_of_host_memory();
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	ENTER();
	if (check_context(context) != CL_SUCCESS || check_request(flags, size, alignment) != CL_SUCCESS)
		return NULL;
	struct allocation *allocation = calloc(1, sizeof(*allocation));
	if (!allocation)
		return NULL;
	allocation->size = size;
	enum grain grain = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? GRAIN_FINE : GRAIN_COARSE;
	if (allocate(context, grain, MAX(alignment, MEMORY_ALIGNMENT), allocation) == CL_SUCCESS)
		return allocation->start;
	destroy(allocation);
	return NULL;
}

void clSVMFree(cl_context context, void *svm_pointer)
{
	ENTER();
	if (check_context(context) == CL_SUCCESS)
		svm_free(context, svm_pointer);
}
