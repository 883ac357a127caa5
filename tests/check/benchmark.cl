/* OpenCL C 1.2, which Oclgrind takes too. Each has a work-item for each word of `in`, in groups of 256. */

kernel void stencil(global const uint *in, global uint *out)
{
	size_t i = get_global_id(0);
	out[i] = in[i] + in[i ? i - 1 : i] + in[min(i + 1, get_global_size(0) - 1)];
}

kernel void reduction(global const uint *in, global uint *out)
{
	local uint sums[256];
	size_t i = get_local_id(0);
	sums[i] = in[get_global_id(0)];
	for (size_t step = 128; step; step /= 2) {
		barrier(CLK_LOCAL_MEM_FENCE);
		if (i < step)
			sums[i] += sums[i + step];
	}
	if (!i)
		out[get_group_id(0)] = sums[0];
}

kernel void histogram(global const uint *in, global uint *out)
{
	atomic_inc(&out[in[get_global_id(0)] % 256]);
}

kernel void products(global const uint *in, global uint *out)
{
	size_t i = get_global_id(0), row = i / 16 * 16;
	uint sum = 0;
	for (size_t k = 0; k < 16; k++)
		sum += in[row + k] * in[i % 16 + 16 * k];
	out[i] = sum;
}
