/* From the channels of a pixel to a colour. */
#pragma once

#include "kernels/images/image.h"

/* Channels that the pixel lacks are 0. */
#define LOAD_CHANNELS(type, pixel, count)                                                                              \
	((count) == 4   ? convert_uint4(vload4(0, (global const type *)(pixel)))                                       \
	 : (count) == 2 ? (uint4)(convert_uint2(vload2(0, (global const type *)(pixel))), 0, 0)                        \
	                : (uint4)(*(global const type *)(pixel), 0, 0, 0))

/* Outside the image every channel is 0, which arrange() turns into the border colour. */
static inline uint4 load_channels(descriptor_t image, int3 position)
{
	if (!is_inside(image, position))
		return 0;
	global const uchar *pixel = pixel_address(image, position);
	switch (image->channel_bytes) {
	case 1:
		return LOAD_CHANNELS(uchar, pixel, image->channel_count);
	case 2:
		return LOAD_CHANNELS(ushort, pixel, image->channel_count);
	default:
		return LOAD_CHANNELS(uint, pixel, image->channel_count);
	}
}

/* Puts channels where a colour has them. `one` is the alpha of a format without any. */
static inline uint4 arrange(descriptor_t image, uint4 channels, uint one)
{
	switch (image->channel_order) {
	case CLK_RGBA:
	case CLK_sRGBA:
		return channels;
	case CLK_BGRA:
		return channels.zyxw;
	case CLK_A:
		return channels.wzyx;
	case CLK_INTENSITY:
		return channels.xxxx;
	case CLK_LUMINANCE:
		return (uint4)(channels.xxx, one);
	default:
		return (uint4)(channels.xyz, one);
	}
}

static inline int4 extend_sign(descriptor_t image, uint4 channels)
{
	int spare_bits = 32 - 8 * image->channel_bytes;
	return as_int4(channels << spare_bits) >> spare_bits;
}

static inline float linear_from_srgb(float value)
{
	return value <= 0.04045f ? value / 12.92f : native_powr((value + 0.055f) / 1.055f, 2.4f);
}

static inline float4 decode_floats(descriptor_t image, uint4 channels)
{
	switch (image->channel_type) {
	case CLK_UNORM_INT8:
		return convert_float4(as_int4(channels)) * (1.0f / UCHAR_MAX);
	case CLK_UNORM_INT16:
		return convert_float4(as_int4(channels)) * (1.0f / USHRT_MAX);
	case CLK_SNORM_INT8:
		return convert_float4(max(extend_sign(image, channels), -SCHAR_MAX)) * (1.0f / SCHAR_MAX);
	case CLK_SNORM_INT16:
		return convert_float4(max(extend_sign(image, channels), -SHRT_MAX)) * (1.0f / SHRT_MAX);
	case CLK_HALF_FLOAT: {
		ushort4 halves = convert_ushort4(channels);
		return vload_half4(0, (private const half *)&halves);
	}
	default:
		return as_float4(channels);
	}
}

static inline float4 float_texel(descriptor_t image, int3 position)
{
	float4 values = decode_floats(image, load_channels(image, position));
	if (image->channel_order == CLK_sRGBA)
		values.xyz =
		        (float3)(linear_from_srgb(values.x), linear_from_srgb(values.y), linear_from_srgb(values.z));
	return as_float4(arrange(image, as_uint4(values), as_uint(1.0f)));
}

static inline int4 int_texel(descriptor_t image, int3 position)
{
	return as_int4(arrange(image, as_uint4(extend_sign(image, load_channels(image, position))), 1));
}

static inline uint4 uint_texel(descriptor_t image, int3 position)
{
	return arrange(image, load_channels(image, position), 1);
}
