/* For check.sh. Each kernel gets 32 bytes, and runs as two groups of four. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void right(global half *p)
{
	local half shared[4];
	size_t id = get_local_id(0);
	shared[id] = sqrt(p[get_global_id(0)]);
	barrier(CLK_LOCAL_MEM_FENCE);
	fract(shared[3 - id], &p[get_global_id(0)]);
	atomic_inc((global int *)&p[14]);
}

kernel void lacks_a_barrier(global half *p)
{
	local half shared[4];
	size_t id = get_local_id(0);
	shared[id] = 1;
	p[get_global_id(0)] = shared[3 - id]; /* [missing-barrier] */
}

kernel void stores_too_far(global half *p)
{
	vstore2((half2)1, get_global_id(0) + 1, p); /* [bounds] */
}
