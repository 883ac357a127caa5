#define SAMPLE(type, coordinates)                                                                                      \
	kernel void sample_##type(read_only type image, sampler_t sampler, global const float4 *at, global float *out) \
	{                                                                                                              \
		size_t i = get_global_id(0);                                                                           \
		out[i] = read_imagef(image, sampler, at[i].coordinates).x;                                             \
	}

SAMPLE(image1d_t, x)
SAMPLE(image1d_array_t, xy)
SAMPLE(image2d_t, xy)
SAMPLE(image2d_array_t, xyzw)
SAMPLE(image3d_t, xyzw)

constant sampler_t mirrored = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;

kernel void sample_with_constant(read_only image2d_t image, sampler_t unused, global const float4 *at,
                                 global float *out)
{
	size_t i = get_global_id(0);
	out[i] = read_imagef(image, mirrored, at[i].xy).x;
}
