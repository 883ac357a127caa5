/* read_imagef, read_imagei and read_imageui. */
#include "kernels/images/sampler.h"
#ifdef TARGET_HOST
#include "kernels/images/native_texel.h"
#else
#include "kernels/images/texel.h"
#endif

/* Clang calls this for each sampler constant. */
constant void *__translate_sampler_initializer(int bits)
{
	return (constant void *)(ulong)(uint)bits;
}

static inline struct neighbours neighbours_on_axis(descriptor_t image, uint sampler, float coordinate, int axis,
                                                   int dimensions)
{
	if (axis < dimensions)
		return find_neighbours(sampler, coordinate, image->size[axis]);
	int layer = layer_index(coordinate, image->size[axis]);
	return (struct neighbours){ layer, layer, 0 };
}

static inline float4 filter_linearly(descriptor_t image, uint sampler, float3 at, int dimensions)
{
	struct neighbours x = neighbours_on_axis(image, sampler, at.x, 0, dimensions);
	struct neighbours y = neighbours_on_axis(image, sampler, at.y, 1, dimensions);
	struct neighbours z = neighbours_on_axis(image, sampler, at.z, 2, dimensions);
	float4 sum = 0;
#ifdef TARGET_HOST
#pragma unroll
#else
	/* Unrolled, it would hold the code for every format up to eight times. */
#pragma nounroll
#endif
	for (int corner = 0; corner < 1 << dimensions; corner++) {
		int3 position = { corner & 1 ? x.high : x.low, corner & 2 ? y.high : y.low,
			          corner & 4 ? z.high : z.low };
		float weight = (corner & 1 ? x.high_weight : 1 - x.high_weight) *
		               (corner & 2 ? y.high_weight : 1 - y.high_weight) *
		               (corner & 4 ? z.high_weight : 1 - z.high_weight);
		sum += weight * float_texel(image, position);
	}
	return sum;
}

static inline OVERLOAD float4 sample_floats(descriptor_t image, uint sampler, int3 at, int dimensions)
{
	return float_texel(image, nearest_position(image, sampler, at, dimensions));
}

static inline OVERLOAD float4 sample_floats(descriptor_t image, uint sampler, float3 at, int dimensions)
{
	if (sampler & SAMPLER_FILTER_LINEAR)
		return filter_linearly(image, sampler, at, dimensions);
	return float_texel(image, nearest_position(image, sampler, at, dimensions));
}

#define SAMPLE_COLOR(type, coordinates, dimensions)                                                                    \
	OVERLOAD float4 read_imagef(read_only type image, sampler_t sampler, coordinates at)                           \
	{                                                                                                              \
		return sample_floats(DESCRIPTOR(image), SAMPLER_BITS(sampler), axes(at), dimensions);                  \
	}                                                                                                              \
	OVERLOAD int4 read_imagei(read_only type image, sampler_t sampler, coordinates at)                             \
	{                                                                                                              \
		descriptor_t descriptor = DESCRIPTOR(image);                                                           \
		return int_texel(descriptor,                                                                           \
		                 nearest_position(descriptor, SAMPLER_BITS(sampler), axes(at), dimensions));           \
	}                                                                                                              \
	OVERLOAD uint4 read_imageui(read_only type image, sampler_t sampler, coordinates at)                           \
	{                                                                                                              \
		descriptor_t descriptor = DESCRIPTOR(image);                                                           \
		return uint_texel(descriptor,                                                                          \
		                  nearest_position(descriptor, SAMPLER_BITS(sampler), axes(at), dimensions));          \
	}

#define SAMPLE_DEPTH(type, coordinates, dimensions)                                                                    \
	OVERLOAD float read_imagef(read_only type image, sampler_t sampler, coordinates at)                            \
	{                                                                                                              \
		return sample_floats(DESCRIPTOR(image), SAMPLER_BITS(sampler), axes(at), dimensions).x;                \
	}

#define FETCH_COLOR(type, coordinates)                                                                                 \
	OVERLOAD float4 read_imagef(type image, coordinates at)                                                        \
	{                                                                                                              \
		return float_texel(DESCRIPTOR(image), axes(at));                                                       \
	}                                                                                                              \
	OVERLOAD int4 read_imagei(type image, coordinates at)                                                          \
	{                                                                                                              \
		return int_texel(DESCRIPTOR(image), axes(at));                                                         \
	}                                                                                                              \
	OVERLOAD uint4 read_imageui(type image, coordinates at)                                                        \
	{                                                                                                              \
		return uint_texel(DESCRIPTOR(image), axes(at));                                                        \
	}

#define FETCH_DEPTH(type, coordinates)                                                                                 \
	OVERLOAD float read_imagef(type image, coordinates at)                                                         \
	{                                                                                                              \
		return float_texel(DESCRIPTOR(image), axes(at)).x;                                                     \
	}

#define COLOR_WITH_SAMPLER(type, width, dimensions)                                                                    \
	SAMPLE_COLOR(type, int##width, dimensions) SAMPLE_COLOR(type, float##width, dimensions)
#define DEPTH_WITH_SAMPLER(type, width, dimensions)                                                                    \
	SAMPLE_DEPTH(type, int##width, dimensions) SAMPLE_DEPTH(type, float##width, dimensions)
#define COLOR_WITHOUT_SAMPLER(type, width, dimensions)                                                                 \
	FETCH_COLOR(read_only type, int##width) FETCH_COLOR(read_write type, int##width)
#define DEPTH_WITHOUT_SAMPLER(type, width, dimensions)                                                                 \
	FETCH_DEPTH(read_only type, int##width) FETCH_DEPTH(read_write type, int##width)

SAMPLED_COLOR_IMAGES(COLOR_WITH_SAMPLER)
DEPTH_IMAGES(DEPTH_WITH_SAMPLER)
COLOR_IMAGES(COLOR_WITHOUT_SAMPLER)
DEPTH_IMAGES(DEPTH_WITHOUT_SAMPLER)
