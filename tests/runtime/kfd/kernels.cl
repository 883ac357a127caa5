/* Uses `count` ints of private memory, in an order that the compiler cannot foresee. */
#define SUM_KERNEL(count)                                                                                              \
	kernel void sum_##count(global int *sums, int stride)                                                          \
	{                                                                                                              \
		volatile int values[count];                                                                            \
		int id = get_global_id(0), sum = 0;                                                                    \
		for (int i = 0; i < count; i += stride)                                                                \
			values[i] = id + i;                                                                            \
		for (int i = 0; i < count; i += stride)                                                                \
			sum += values[i];                                                                              \
		sums[id] = sum;                                                                                        \
	}

SUM_KERNEL(16)
SUM_KERNEL(256)
SUM_KERNEL(4096)

kernel void abort_at_once(void)
{
	__builtin_trap();
}

kernel void pass_debug_trap(global int *out, int flag)
{
	int result;
	/* The comparison is made before the trap and used after it. */
	__asm__ volatile("s_cmp_eq_u32 %1, 1\n s_trap 3\n s_cselect_b32 %0, 11, 22" : "=s"(result) : "s"(flag) : "scc");
	*out = result;
}

kernel void run_illegal_instruction(void)
{
	__asm__ volatile(".long 0xbfff0000");
}

kernel void store_nowhere(void)
{
	*(global volatile int *)(1UL << 55) = 1;
}

kernel void store(global int *place, int value)
{
	*place = value;
}
