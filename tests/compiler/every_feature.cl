/* Reaches into each library of built-in functions, and into the parts of them that differ from chip to chip. */
global int calls = 1;

inline float wave(float x)
{
	return sin(x) + fma(x, x, sqrt(x)) + exp(x) / x;
}

kernel void every_feature(global float *data, local float *shared, write_only pipe int out, ulong signal)
{
	int i = get_global_id(0);
	event_t copied = async_work_group_copy(shared, data, get_local_size(0), 0);
	wait_group_events(1, &copied);
	float whole, *generic_pointer = i % 2 ? (float *)&whole : (float *)shared;
	data[i] = work_group_scan_inclusive_add(wave(shared[i])) + modf(data[i], generic_pointer) + log((double)whole);
	atomic_fetch_max((global atomic_long *)data, vload_half(i, (half *)generic_pointer));
	atomic_inc(&calls);
	write_pipe(out, &i);
	printf("%d %v2hlf\n", i, (float2)whole);
	tandem_signal_add(signal, 1);
}
