/* From a colour to the channels of a pixel. */
#pragma once

#include "kernels/abi/pixel_encode.h"
#include "kernels/images/image.h"

#define STORE_CHANNELS(type, pixel, count, channels)                                                                   \
	do {                                                                                                           \
		if ((count) == 4)                                                                                      \
			vstore4(convert_##type##4(channels), 0, (global type *)(pixel));                               \
		else if ((count) == 2)                                                                                 \
			vstore2(convert_##type##2((channels).xy), 0, (global type *)(pixel));                          \
		else                                                                                                   \
			*(global type *)(pixel) = (channels).x;                                                        \
	} while (0)

static inline uint4 to_channel_order(uint order, uint4 components)
{
	uint4 channels;
#pragma unroll
	for (int channel = 0; channel < 4; channel++) {
		/* Selects, since an index that is known only at run time would put the vector in memory. */
		int component = component_in_channel(order, channel);
		uint2 pair = component & 2 ? components.hi : components.lo;
		channels[channel] = component & 1 ? pair.y : pair.x;
	}
	return channels;
}

static inline void store_pixel(descriptor_t image, int3 position, uint4 components)
{
	if (!is_inside(image, position))
		return;
	uint4 channels = to_channel_order(image->channel_order, components);
	global uchar *pixel = pixel_address(image, position);
	switch (image->channel_bytes) {
	case 1:
		STORE_CHANNELS(uchar, pixel, image->channel_count, channels);
		break;
	case 2:
		STORE_CHANNELS(ushort, pixel, image->channel_count, channels);
		break;
	default:
		STORE_CHANNELS(uint, pixel, image->channel_count, channels);
	}
}

#define ENCODE(function, image, color)                                                                                 \
	(uint4)(function((image)->channel_type, (color).x), function((image)->channel_type, (color).y),                \
	        function((image)->channel_type, (color).z), function((image)->channel_type, (color).w))

static inline OVERLOAD void store_color(descriptor_t image, int3 position, float4 color)
{
	if (image->channel_order == CLK_sRGBA)
		color.xyz = (float3)(srgb_from_linear(color.x), srgb_from_linear(color.y), srgb_from_linear(color.z));
	store_pixel(image, position, ENCODE(encode_float, image, color));
}

static inline OVERLOAD void store_color(descriptor_t image, int3 position, int4 color)
{
	store_pixel(image, position, ENCODE(encode_signed, image, color));
}

static inline OVERLOAD void store_color(descriptor_t image, int3 position, uint4 color)
{
	store_pixel(image, position, ENCODE(encode_unsigned, image, color));
}
