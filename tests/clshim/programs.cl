#define FIELDS 10

/* Each work-item writes what it knows of its place. */
kernel void locate(global uint *out)
{
	out += FIELDS * get_global_linear_id();
	for (int d = 0; d < 3; d++) {
		out[d] = get_global_id(d);
		out[3 + d] = get_local_size(d);
		out[6 + d] = get_num_groups(d);
	}
	out[9] = get_work_dim();
}

struct mixed {
	char small;
	long large;
};

kernel void take_all(global long *restrict out, char c, float3 v, struct mixed m, constant int *absent,
                     local char *bytes, local long4 *vectors)
{
	local int fixed[3];
	size_t own = get_local_id(0);
	fixed[own] = 100;
	bytes[own] = c;
	vectors[own] = m.large;
	barrier(CLK_LOCAL_MEM_FENCE);
	size_t other = 2 - own;
	out[own] = fixed[other] + bytes[other] + vectors[other].w + m.small + (long)v.z + (absent ? 0 : 1);
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed_shape(void)
{
}

global int calls = 40;

kernel void count_calls(global int *out)
{
	*out = ++calls;
}
