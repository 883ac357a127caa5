/* A comment of the form "at NAME" marks a line for the test. */
kernel void stray_store(global int *good, ulong bad)
{
	good[0] = 1;
	*(global int *)bad = good[1]; /* at stray_store */
	good[2] = 3;
}

__attribute__((noinline)) int fetch(volatile global int *from)
{
	return *from; /* at stray_load_in_a_function */
}

kernel void stray_load_in_a_function(global int *good, ulong bad)
{
	good[0] = 1;
	barrier(CLK_GLOBAL_MEM_FENCE);
	good[1] = fetch((global int *)bad);
}

kernel void stray_atomic(global int *good, ulong bad)
{
	good[0] = 1;
	good[1] = atomic_add((global int *)bad, 2); /* at stray_atomic */
	good[2] = 3;
}

kernel void stray_vector(global int *good, ulong bad)
{
	good[0] = 1;
	vstore4((int4)(good[1]), 1, (global int *)bad); /* at stray_vector */
	good[2] = 3;
}

kernel void second_trap(global int *good, ulong bad)
{
	if (good[0] == 1)
		__builtin_trap();
	good[1] = 2;
	if (bad)
		__builtin_trap(); /* at second_trap */
	good[2] = 3;
}

int twice_after_waiting(int given)
{
	int doubled = 2 * given;
	barrier(CLK_LOCAL_MEM_FENCE);
	return doubled + get_local_size(0); /* at function */
}

typedef struct {
	int first, second;
} pair;

kernel void carry(global int *out, int scale, pair both)
{
	local int tile[4];
	int id = get_local_id(0);
	int mine = id * scale;
	int history[3] = { 0 };
	int *latest = history;
	tile[id] = mine + 1;
	for (int turn = 0; turn < 3; turn++) {
		int neighbour = (id + turn) % 4;
		barrier(CLK_LOCAL_MEM_FENCE);
		*latest++ = tile[neighbour] + both.second; /* at loop */
	}
	out[id] = twice_after_waiting(mine) + history[id % 3];
}
