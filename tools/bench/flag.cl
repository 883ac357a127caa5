/* Answers each odd value of the flag with the next even one, until the flag is negative. */
kernel void answer(global atomic_int *flag)
{
	/* Acquire and release pair with the host's in round_trip(). */
	for (int seen; (seen = atomic_load_explicit(flag, memory_order_acquire, memory_scope_all_svm_devices)) >= 0;)
		if (seen & 1)
			atomic_store_explicit(flag, seen + 1, memory_order_release, memory_scope_all_svm_devices);
}
