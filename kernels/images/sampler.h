/* From coordinates to the positions of texels, as the OpenCL specification's "Image Addressing and Filtering" has it.
 * A position outside the image stands for the border colour. */
#pragma once

#include "kernels/images/image.h"

#define SAMPLER_BITS(sampler) ((uint)__builtin_astype(sampler, ulong))

_Static_assert(SAMPLER_NORMALIZED == CLK_NORMALIZED_COORDS_TRUE && SAMPLER_FILTER_LINEAR == CLK_FILTER_LINEAR &&
                       SAMPLER_ADDRESS_CLAMP_TO_EDGE == CLK_ADDRESS_CLAMP_TO_EDGE &&
                       SAMPLER_ADDRESS_CLAMP == CLK_ADDRESS_CLAMP && SAMPLER_ADDRESS_REPEAT == CLK_ADDRESS_REPEAT &&
                       SAMPLER_ADDRESS_MIRRORED_REPEAT == CLK_ADDRESS_MIRRORED_REPEAT,
               "a sampler argument and a sampler constant must have the same bits");

/* The two texels along one axis that a linear filter blends. */
struct neighbours {
	int low, high;
	float high_weight;
};

/* In texels, folded into the image if the sampler repeats. */
static inline float unnormalize(uint sampler, float coordinate, int size)
{
	if (!(sampler & SAMPLER_NORMALIZED))
		return coordinate;
	if ((sampler & SAMPLER_ADDRESS_MASK) == SAMPLER_ADDRESS_REPEAT)
		coordinate -= floor(coordinate);
	else if ((sampler & SAMPLER_ADDRESS_MASK) == SAMPLER_ADDRESS_MIRRORED_REPEAT)
		coordinate = fabs(coordinate - 2.0f * rint(0.5f * coordinate));
	return coordinate * (float)size;
}

/* Limited to just outside the image, where the conversion to int is defined. */
static inline int whole_texels(float whole, int size)
{
	return (int)fmin(fmax(whole, -2.0f), 2.0f * (float)size);
}

static inline int apply_addressing(uint sampler, int index, int size)
{
	switch (sampler & SAMPLER_ADDRESS_MASK) {
	case SAMPLER_ADDRESS_CLAMP:
		return index;
	case SAMPLER_ADDRESS_REPEAT:
		return index < 0 ? index + size : index >= size ? index - size : index;
	default:
		return clamp(index, 0, size - 1);
	}
}

static inline OVERLOAD int nearest_index(uint sampler, int coordinate, int size)
{
	return apply_addressing(sampler, coordinate, size);
}

static inline OVERLOAD int nearest_index(uint sampler, float coordinate, int size)
{
	return apply_addressing(sampler, whole_texels(floor(unnormalize(sampler, coordinate, size)), size), size);
}

static inline OVERLOAD int layer_index(int coordinate, int layers)
{
	return clamp(coordinate, 0, layers - 1);
}

static inline OVERLOAD int layer_index(float coordinate, int layers)
{
	return layer_index(whole_texels(rint(coordinate), layers), layers);
}

static inline struct neighbours find_neighbours(uint sampler, float coordinate, int size)
{
#pragma OPENCL FP_CONTRACT OFF
	float from_center = unnormalize(sampler, coordinate, size) - 0.5f;
	float whole = floor(from_center);
	int low = whole_texels(whole, size);
	return (struct neighbours){
		.low = apply_addressing(sampler, low, size),
		.high = apply_addressing(sampler, low + 1, size),
		.high_weight = from_center - whole,
	};
}

/* The axes beyond `dimensions` hold an array's layer, or nothing. */
#define NEAREST_POSITION(coordinate_type)                                                                              \
	static inline OVERLOAD int3 nearest_position(descriptor_t image, uint sampler, coordinate_type at,             \
	                                             int dimensions)                                                   \
	{                                                                                                              \
		return (int3)(nearest_index(sampler, at.x, image->size[0]),                                            \
		              dimensions > 1 ? nearest_index(sampler, at.y, image->size[1])                            \
		                             : layer_index(at.y, image->size[1]),                                      \
		              dimensions > 2 ? nearest_index(sampler, at.z, image->size[2])                            \
		                             : layer_index(at.z, image->size[2]));                                     \
	}

NEAREST_POSITION(int3)
NEAREST_POSITION(float3)
