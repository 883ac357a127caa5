/* Copies between global and local memory. The work-items share the elements out and copy them at once, so waiting
 * for a copy is a barrier. */
#include "kernels/builtins/builtins.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define DEFINE_COPY(type, to_space, from_space, to_stride, from_stride)                                                \
	OVERLOAD event_t async_work_group_strided_copy(to_space type *to, const from_space type *from, size_t count,   \
	                                               size_t stride, event_t event)                                   \
	{                                                                                                              \
		for (size_t i = get_local_linear_id(); i < count; i += work_items_in_group())                          \
			to[i * to_stride] = from[i * from_stride];                                                     \
		return event;                                                                                          \
	}                                                                                                              \
	OVERLOAD event_t async_work_group_copy(to_space type *to, const from_space type *from, size_t count,           \
	                                       event_t event)                                                          \
	{                                                                                                              \
		return async_work_group_strided_copy(to, from, count, 1, event);                                       \
	}

#define DEFINE_COPIES(type)                                                                                            \
	DEFINE_COPY(type, local, global, 1, stride)                                                                    \
	DEFINE_COPY(type, global, local, stride, 1)

#define DEFINE_COPIES_OF_EACH_WIDTH(type)                                                                              \
	DEFINE_COPIES(type)                                                                                            \
	DEFINE_COPIES(type##2)                                                                                         \
	DEFINE_COPIES(type##3)                                                                                         \
	DEFINE_COPIES(type##4)                                                                                         \
	DEFINE_COPIES(type##8)                                                                                         \
	DEFINE_COPIES(type##16)

DEFINE_COPIES_OF_EACH_WIDTH(char)
DEFINE_COPIES_OF_EACH_WIDTH(uchar)
DEFINE_COPIES_OF_EACH_WIDTH(short)
DEFINE_COPIES_OF_EACH_WIDTH(ushort)
DEFINE_COPIES_OF_EACH_WIDTH(int)
DEFINE_COPIES_OF_EACH_WIDTH(uint)
DEFINE_COPIES_OF_EACH_WIDTH(long)
DEFINE_COPIES_OF_EACH_WIDTH(ulong)
DEFINE_COPIES_OF_EACH_WIDTH(half)
DEFINE_COPIES_OF_EACH_WIDTH(float)
DEFINE_COPIES_OF_EACH_WIDTH(double)

#define DEFINE_WAIT(space)                                                                                             \
	OVERLOAD void wait_group_events(int count, space event_t *events)                                              \
	{                                                                                                              \
		(void)count;                                                                                           \
		(void)events;                                                                                          \
		barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                                   \
	}

#ifdef TARGET_AMDGCN /* on the host, private and generic are one address space */
DEFINE_WAIT(private)
#endif
DEFINE_WAIT(generic)
