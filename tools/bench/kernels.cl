/* Written as one would for a GPU. Each reads `a` and `b` and writes `out`; kernels.c has the same in C. */

#define TILE 16
#define REDUCTION_GROUP 256
#define MAX_ITERATIONS 256

kernel void streaming(global float *out, global const float *a, global const float *b)
{
	size_t i = get_global_id(0);
	out[i] = 3.0f * a[i] + b[i];
}

kernel void stencil(global float *out, global const float *a, global const float *b)
{
	int x = get_global_id(0), y = get_global_id(1);
	int width = get_global_size(0), height = get_global_size(1);
	int i = y * width + x;
	if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
		out[i] = 0.25f * (a[i - 1] + a[i + 1] + a[i - width] + a[i + width]) - a[i];
	else
		out[i] = a[i];
}

kernel void transcendental(global float *out, global const float *a, global const float *b)
{
	size_t i = get_global_id(0);
	float x = a[i], y = b[i];
	out[i] = sin(x) * exp(-y) + cos(y) * log(x + 1.0f) + sqrt(x + y);
}

kernel void divergent(global float *out, global const float *a, global const float *b)
{
#pragma OPENCL FP_CONTRACT OFF /* so that every driver counts the same iterations */
	int x = get_global_id(0), y = get_global_id(1);
	float c_re = x * (1.0f / 256) - 2.5f, c_im = y * (1.0f / 256) - 1.0f;
	float re = 0, im = 0;
	int iterations = 0;
	while (iterations < MAX_ITERATIONS && re * re + im * im <= 4.0f) {
		float next_re = re * re - im * im + c_re;
		im = 2.0f * re * im + c_im;
		re = next_re;
		iterations++;
	}
	out[y * get_global_size(0) + x] = iterations;
}

kernel void reduction(global float *out, global const float *a, global const float *b)
{
	local float sums[REDUCTION_GROUP];
	uint item = get_local_id(0);
	sums[item] = a[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
		if (item < stride)
			sums[item] += sums[item + stride];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	if (item == 0)
		out[get_group_id(0)] = sums[0];
}

#ifdef SUB_GROUPS
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

/* For sub-groups of any size. */
kernel void sub_group_reduction(global float *out, global const float *a, global const float *b)
{
	local float sums[REDUCTION_GROUP];
	float sum = sub_group_reduce_add(a[get_global_id(0)]);
	if (get_sub_group_local_id() == 0)
		sums[get_sub_group_id()] = sum;
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_sub_group_id() == 0) {
		sum = 0;
		for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size())
			sum += sums[i];
		sum = sub_group_reduce_add(sum);
		if (get_sub_group_local_id() == 0)
			out[get_group_id(0)] = sum;
	}
}
#endif

kernel void matrix_product(global float *out, global const float *a, global const float *b)
{
	local float a_tile[TILE][TILE], b_tile[TILE][TILE];
	int n = get_global_size(0);
	int column = get_global_id(0), row = get_global_id(1);
	int x = get_local_id(0), y = get_local_id(1);
	float sum = 0;
	for (int tile = 0; tile < n; tile += TILE) {
		a_tile[y][x] = a[row * n + tile + x];
		b_tile[y][x] = b[(tile + y) * n + column];
		barrier(CLK_LOCAL_MEM_FENCE);
		for (int k = 0; k < TILE; k++)
			sum += a_tile[y][k] * b_tile[k][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[row * n + column] = sum;
}
