kernel void step_with(global uint *state, uint addend)
{
	*state = *state * 31 + addend;
}

/* Ends only when `count` of them run at once. */
kernel void meet(global atomic_int *arrived, int count)
{
	atomic_fetch_add_explicit(arrived, 1, memory_order_acq_rel, memory_scope_all_svm_devices);
	while (atomic_load_explicit(arrived, memory_order_acquire, memory_scope_all_svm_devices) < count)
		tandem_sleep(1000);
}

kernel void add_up(global uint *state, global const uchar *bytes, uint count)
{
	for (uint i = 0; i < count; i++)
		*state = *state * 31 + bytes[i];
}
