/* The kernels of the runtime's tests. Those that spin end when their flag is set, or with their queue. */
#define LOAD(flag) atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_svm_devices)
#define ADD(counter, amount)                                                                                           \
	atomic_fetch_add_explicit(counter, amount, memory_order_acq_rel, memory_scope_all_svm_devices)

kernel void count(global atomic_uint *counter)
{
	ADD(counter, 1);
}

kernel void add_position(global uint *cells)
{
	size_t position = get_global_linear_id();
	cells[position] += position + 1;
}

kernel void reverse_groups(global uint *cells)
{
	local uint shared[64];
	uint own = cells[get_global_id(0)];
	shared[get_local_id(0)] = own;
	barrier(CLK_LOCAL_MEM_FENCE);
	cells[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)] + 1000 * own;
}

/* Counts itself in flags[0], and waits for flags[1]. */
kernel void spin(global atomic_uint *flags)
{
	ADD(&flags[0], 1);
	while (!LOAD(&flags[1]))
		;
}

/* Answers each odd number in flags[0] with the next even one, and doubles flags[1] meanwhile. */
kernel void rally(global atomic_uint *flags, uint rounds)
{
	for (uint round = 0; round < rounds; round++) {
		while (LOAD(&flags[0]) != 2 * round + 1)
			;
		((global uint *)flags)[1] *= 2;
		ADD(&flags[0], 1);
	}
}

/* Counts in flags[0] and in plain memory alike, until flags[1] is set. */
kernel void count_twice(global atomic_uint *flags, volatile global uint *count)
{
	while (!LOAD(&flags[1])) {
		++*count;
		ADD(&flags[0], 1);
	}
}

/* Ends only if `expected` work-items are running at once. */
kernel void meet(global atomic_uint *arrivals, uint expected)
{
	ADD(arrivals, 1);
	while (LOAD(arrivals) < expected)
		;
}

kernel void signal_then_spin(ulong signal, global atomic_uint *flag)
{
	tandem_signal_add(signal, -1);
	while (!LOAD(flag))
		;
}

/* The last group stores, and the others wait for that in vain. */
kernel void store_or_spin(global atomic_uint *target, global atomic_uint *flag)
{
	if (get_group_id(0) == get_num_groups(0) - 1)
		ADD(target, 1);
	while (!LOAD(flag))
		;
}

kernel void trap(void)
{
	__builtin_trap();
}

kernel void divide(global float *values)
{
	values[2] = values[0] / values[1];
}

#ifndef __AMDGCN__
kernel void illegal(void)
{
	__asm__ volatile(".byte 0x06"); /* push %es, which 64-bit mode lacks */
}

kernel void overflow(global uint *index)
{
	volatile uint huge[16 << 20];
	huge[*index] = 1;
	*index = huge[0];
}
#endif
