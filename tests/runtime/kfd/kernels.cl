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

/* Counts itself in flags[0], and ends once flags[1] is set. */
kernel void spin(global atomic_int *flags)
{
	if (get_local_id(0) == 0)
		atomic_fetch_add_explicit(&flags[0], 1, memory_order_release, memory_scope_all_svm_devices);
	while (!atomic_load_explicit(&flags[1], memory_order_acquire, memory_scope_all_svm_devices))
		__builtin_amdgcn_s_sleep(1);
}

/* The same with 96 vector registers, of which a full GPU has more than the usual save area takes. */
kernel void spin_with_registers(global atomic_int *flags)
{
	__asm__ volatile("" ::: "v95");
	spin(flags);
}
