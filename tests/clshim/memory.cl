kernel void add(global int *values, int addend)
{
	values[get_global_id(0)] += addend;
}

struct link {
	global struct link *next;
	int value;
};

kernel void sum_list(global struct link *link, global int *sum)
{
	for (*sum = 0; link; link = link->next)
		*sum += link->value;
}

kernel void produce(write_only pipe int out)
{
	int value = get_global_id(0);
	write_pipe(out, &value);
}

kernel void consume(read_only pipe int in, global int *seen)
{
	int value;
	if (read_pipe(in, &value) == 0)
		seen[value]++;
}

kernel void wake(ulong signal)
{
	tandem_signal_add(signal, 3);
}
