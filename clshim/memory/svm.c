#include "clshim/memory/svm.h"

#include "clshim/memory/mem.h"
#include "clshim/platform/shared_memory.h"
#include "clshim/scheduler/scheduler.h"

#define SVM_FLAGS (MEM_DEVICE_ACCESS_FLAGS | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS)
#define MAX_ALIGNMENT (2u << 20)

void svm_free(cl_context context, void *pointer)
{
	if (pointer && !svm_table_free(&context->svm, pointer))
		log_refusal(CL_INVALID_VALUE, "%p is not from clSVMAlloc in this context, or was freed already",
		            pointer);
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

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	ENTER();
	if (check_context(context) != CL_SUCCESS || check_request(flags, size, alignment) != CL_SUCCESS)
		return NULL;
	scheduler_note_new_memory();
	enum grain grain = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? GRAIN_FINE : GRAIN_COARSE;
	return svm_table_allocate(&context->svm, grain, size, MAX(alignment, MEMORY_ALIGNMENT));
}

void clSVMFree(cl_context context, void *svm_pointer)
{
	ENTER();
	if (check_context(context) == CL_SUCCESS)
		svm_free(context, svm_pointer);
}
