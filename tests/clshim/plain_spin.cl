/* Kernels as they were written for AMD's OpenCL 1.2: they spin on a plain read of an atomic. */
#pragma OPENCL EXTENSION cl_amd_c11_atomics : enable
#define NULL 0

#ifndef cl_amd_c11_atomics
#error the extension's macro is missing
#endif

#define SPIN(name, next, fence)                                                                                        \
	kernel void name(global volatile atomic_int *p)                                                                \
	{                                                                                                              \
		int counter = 1;                                                                                       \
		while (p[0] == 0) {                                                                                    \
			counter = next;                                                                                \
			fence;                                                                                         \
		}                                                                                                      \
		p[0] = counter;                                                                                        \
	}

SPIN(add, counter + 1, )
SPIN(add_fenced, counter + 1, mem_fence(CLK_GLOBAL_MEM_FENCE))
SPIN(modulo, (counter + 1) % 10, )
SPIN(modulo_fenced, (counter + 1) % 10, mem_fence(CLK_GLOBAL_MEM_FENCE))
SPIN(triple, counter * 3, )
SPIN(triple_fenced, counter * 3, mem_fence(CLK_GLOBAL_MEM_FENCE))

kernel void with_calls(global volatile atomic_int *p)
{
	while (atomic_load_explicit(p, memory_order_acquire) == 0)
		;
	atomic_fetch_add_explicit(p, 3, memory_order_release);
}
