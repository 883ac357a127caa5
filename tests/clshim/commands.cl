/* The kernels of the tests of queues and events. */

static int load(global atomic_int *word)
{
	return atomic_load_explicit(word, memory_order_acquire, memory_scope_all_svm_devices);
}

static void store(global atomic_int *word, int value)
{
	atomic_store_explicit(word, value, memory_order_release, memory_scope_all_svm_devices);
}

/* Runs until the host opens the gate. */
kernel void wait_at(global atomic_int *gate, global atomic_int *arrived)
{
	store(arrived, 1);
	while (!load(gate))
		;
}

/* Each call notes how many came before it. */
kernel void stamp(global atomic_int *clock, global atomic_int *slot)
{
	store(slot, 1 + atomic_fetch_add_explicit(clock, 1, memory_order_acq_rel, memory_scope_all_svm_devices));
}

/* Two steps do not commute, so the result tells their order. */
kernel void step_with(global uint *state, uint addend)
{
	*state = *state * 31 + addend;
}

kernel void churn(global uint *result, uint rounds)
{
	uint x = 1;
	for (uint i = 0; i < rounds; i++)
		x = (x ^ x >> 7) * 2654435761u + i;
	*result = x;
}

kernel void trap_after(global atomic_int *gate, global atomic_int *arrived)
{
	wait_at(gate, arrived);
	__builtin_trap();
}
