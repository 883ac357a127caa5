/* Each work-item applies every operator to objects that all share. TYPE is an atomic type, PLAIN that of its value. */
#pragma OPENCL EXTENSION cl_amd_c11_atomics : enable

#define CELLS 13

/* In any order the updates of a cell give the same result. `tickets` counts who saw each old value. */
#define DEFINE_UPDATES(space)                                                                                          \
	void update_##space(space TYPE *cells, global uint *tickets, PLAIN two)                                        \
	{                                                                                                              \
		uint id = get_global_id(0);                                                                            \
		atomic_inc(&tickets[(int)cells[0]++]);                                                                 \
		atomic_inc(&tickets[(int)++cells[1] - 1]);                                                             \
		atomic_inc(&tickets[(int)(cells[2] += 1.0) - 1]);                                                      \
		cells[3]--;                                                                                            \
		--cells[4];                                                                                            \
		cells[5] += two * two;                                                                                 \
		cells[6] -= two;                                                                                       \
		cells[7] *= id % 16 ? 1 : two;                                                                         \
		cells[8] /= id % 16 ? 1 : two;                                                                         \
		INTEGER_UPDATES                                                                                        \
	}

#if IS_INTEGER
#define INTEGER_UPDATES                                                                                                \
	cells[9] ^= id + 1;                                                                                            \
	cells[10] |= (PLAIN)1 << id % 16;                                                                              \
	cells[10] &= ~((PLAIN)1 << (16 + id % 8));                                                                     \
	cells[11] <<= id % 16 == 0;                                                                                    \
	cells[12] >>= id % 16 == 0;                                                                                    \
	cells[12] %= 1 << 30;
#else
#define INTEGER_UPDATES
#endif

DEFINE_UPDATES(global)
DEFINE_UPDATES(local)

kernel void set(global TYPE *cells, global const long *values)
{
	cells[get_global_id(0)] = values[get_global_id(0)];
}

kernel void get(global TYPE *cells, global long *values)
{
	values[get_global_id(0)] = cells[get_global_id(0)];
}

kernel void in_global(global TYPE *cells, global uint *tickets)
{
	update_global(cells, tickets, 2);
}

kernel void in_local(global TYPE *cells, global uint *tickets)
{
	local TYPE copies[CELLS];
	size_t id = get_local_id(0);
	if (id < CELLS)
		copies[id] = cells[id];
	barrier(CLK_LOCAL_MEM_FENCE);
	update_local(copies, tickets, 2);
	barrier(CLK_LOCAL_MEM_FENCE);
	if (id < CELLS)
		cells[id] = copies[id];
}
