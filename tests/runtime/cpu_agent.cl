kernel void store(global uint *cells, ulong index)
{
	cells[index] = 1;
}

kernel void load_beyond(global ulong *to, global ulong *from)
{
	*to = from[1000];
}

kernel void add(global atomic_uint *counter)
{
	atomic_fetch_add(&counter[3], 1);
}

kernel void scale(global float4 *vectors)
{
	*vectors *= 3;
}
