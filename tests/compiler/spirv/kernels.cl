/* What SPIR-V passes or lays out in another way than one of our targets. */
struct parameters {
	char tag;
	long offset;
	float4 scale;
};

struct window {
	local int *first;
      private
	int *bias;
	int length;
};

global int launches = 40;
global int *global counter = &launches;
constant short primes[] = { 2, 3, 5, 7 };

__attribute__((noinline)) struct parameters moved(struct parameters given, int by)
{
	given.offset += by;
	return given;
}

kernel void structures(global long *out, struct parameters given)
{
	size_t id = get_global_id(0);
	out[id] += moved(given, id).offset * 1000 + given.offset + given.tag + (long)given.scale.w;
}

kernel void calls_a_kernel(global long *out, struct parameters given)
{
	structures(out, moved(given, 1));
	structures(out, given);
}

__attribute__((noinline)) int sum_of(struct window window)
{
	int sum = *window.bias;
	for (int i = 0; window.first && i < window.length; i++)
		sum += window.first[i];
	return sum;
}

__attribute__((reqd_work_group_size(4, 1, 1))) kernel void pointers(global long *out, local int *given)
{
	local int own[4];
	int id = get_local_id(0), bias = 1000 * id;
	own[id] = primes[id];
	given[id] = 10 * primes[id];
	barrier(CLK_LOCAL_MEM_FENCE);
	struct window windows[] = { { own, &bias, 4 }, { given, &bias, 3 }, { NULL, &bias, 4 }, { own + 1, &bias, 1 } };
	out[id] = sum_of(windows[id]);
}

kernel void variables(global long *out)
{
	out[0] = atomic_add(counter, 1);
}

kernel void images(global float4 *out, read_only image2d_t image, sampler_t given)
{
	const sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
	out[0] = read_imagef(image, given, (float2)(0.75f, 0.5f)) + get_image_width(image);
	out[1] = read_imagef(image, linear, (float2)(1, 0.5f));
	printf("%s %v4hlf\n", "texel", out[1]);
}
