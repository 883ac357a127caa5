/* Kernels that wait for ever. */

kernel void lock_in_wave(global int *p)
{
#if WRONG
	while (atomic_exchange(FLAG(p, 0), 1)) /* [lock_in_wave] */
		;
	p[1]++;
	atomic_store(FLAG(p, 0), 0);
#else
	for (bool is_done = false; !is_done;) {
		if (!atomic_exchange(FLAG(p, 0), 1)) {
			p[1]++;
			atomic_store(FLAG(p, 0), 0);
			is_done = true;
		}
	}
#endif
}

kernel void groups_cannot_start(global int *p)
{
	if (LOCAL_ID == 0) {
		atomic_fetch_add(FLAG(p, 0), 1);
		while (atomic_load(FLAG(p, 0)) < get_num_groups(0)) /* [groups_cannot_start] */
			;
	}
	barrier(CLK_GLOBAL_MEM_FENCE);
}

kernel void await_flag(global int *p)
{
	AWAIT(FLAG(p, 0), ACQUIRE, SYSTEM); /* [queued_behind] */
}

kernel void drain(global tandem_channel *channel, global int *sum)
{
	tandem_port in = tandem_receiver(channel);
	for (int value; tandem_receive(&in, &value, sizeof(value), 1, TANDEM_FOREVER);) /* [finish_before_close] */
		atomic_add(sum, value);
}

kernel void ring(global int *p, ulong signal)
{
	atomic_store_explicit(FLAG(p, 0), 1, RELEASE, SYSTEM);
	tandem_signal_add(signal, 1);
}
