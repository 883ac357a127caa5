/* Barriers, fences and the generic address space.
 *
 * One thread runs a whole work-group, so ordering within a group needs no instruction. And x86 gives every access
 * acquire and release order: only sequential consistency costs one. */
#include "kernels/host/host.h"

/* A function that calls nothing may keep variables this far below the stack pointer. */
#define RED_ZONE_BYTES 128

void *stack_pointer(void) __asm("llvm.stacksave.p0");

OVERLOAD void barrier(cl_mem_fence_flags flags)
{
	(void)flags;
	__tandem_barrier();
}

OVERLOAD void work_group_barrier(cl_mem_fence_flags flags)
{
	barrier(flags);
}

OVERLOAD void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
	atomic_work_item_fence(flags, memory_order_release, scope);
	barrier(flags);
	atomic_work_item_fence(flags, memory_order_acquire, scope);
}

OVERLOAD void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
	bool leaves_group = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
	if (leaves_group && (flags & ~CLK_LOCAL_MEM_FENCE))
		__atomic_thread_fence(order);
	else
		__atomic_signal_fence(order);
}

/* Programs from before the C11 atomics use these three between work-groups and with the host. */
OVERLOAD void mem_fence(cl_mem_fence_flags flags)
{
	atomic_work_item_fence(flags, memory_order_seq_cst, memory_scope_all_svm_devices);
}

OVERLOAD void read_mem_fence(cl_mem_fence_flags flags)
{
	atomic_work_item_fence(flags, memory_order_acquire, memory_scope_all_svm_devices);
}

OVERLOAD void write_mem_fence(cl_mem_fence_flags flags)
{
	atomic_work_item_fence(flags, memory_order_release, memory_scope_all_svm_devices);
}

static bool lies_within(const void *pointer, const void *start, size_t bytes)
{
	return (uintptr_t)pointer - (uintptr_t)start < bytes;
}

static bool is_local(const void *pointer)
{
	return lies_within(pointer, __tandem_item_group_segment(), HOST_GROUP_SEGMENT_BYTES);
}

static bool is_private(const void *pointer)
{
	const char *stack = (const char *)stack_pointer() - RED_ZONE_BYTES;
	return lies_within(pointer, stack, (uintptr_t)__tandem_item_stack_top() - (uintptr_t)stack) ||
	       lies_within(pointer, __tandem_item_private_segment(), __tandem_item_private_segment_bytes());
}

global void *__to_global(void *pointer)
{
	return is_local(pointer) || is_private(pointer) ? NULL : (global void *)pointer;
}

local void *__to_local(void *pointer)
{
	return is_local(pointer) ? (local void *)pointer : NULL;
}

private
void *__to_private(void *pointer)
{
	return is_private(pointer) ? (private void *)pointer : NULL;
}

OVERLOAD cl_mem_fence_flags get_fence(const void *pointer)
{
	return is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

OVERLOAD cl_mem_fence_flags get_fence(void *pointer)
{
	return get_fence((const void *)pointer);
}
