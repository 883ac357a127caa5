/* From a colour to the channels of a pixel. It is both C and OpenCL C, so that clEnqueueFillImage and write_image
 * store the same bits. */
#pragma once

#include <stdint.h>

#ifdef __OPENCL_C_VERSION__
#define FORMAT(name) CLK_##name

static inline uint32_t half_bits(float value)
{
	ushort bits;
	vstore_half_rte(value, 0, (private half *)&bits);
	return bits;
}
#else
#include <CL/cl.h>
#include <CL/cl_half.h>
#include <tgmath.h>

#define FORMAT(name) CL_##name

static inline uint32_t half_bits(float value)
{
	return cl_half_from_float(value, CL_HALF_RTE);
}
#endif

#define COLOR_ALPHA 3

static inline uint32_t float_bits(float value)
{
	union {
		float value;
		uint32_t bits;
	} both = { value };
	return both.bits;
}

static inline uint32_t encode_normalized(float value, float lowest, float scale)
{
	float clamped = value != value ? 0.0F : fmin(fmax(value, lowest), 1.0F);
	return (uint32_t)(int32_t)rint(clamped * scale);
}

static inline float srgb_from_linear(float value)
{
	return value < 0.0031308F ? 12.92F * value : 1.055F * pow(value, 1.0F / 2.4F) - 0.055F;
}

/* Each gives the bits of a channel, in the low end of its result. */

static inline uint32_t encode_float(uint32_t type, float value)
{
	switch (type) {
	case FORMAT(UNORM_INT8):
		return encode_normalized(value, 0, UINT8_MAX);
	case FORMAT(UNORM_INT16):
		return encode_normalized(value, 0, UINT16_MAX);
	case FORMAT(SNORM_INT8):
		return encode_normalized(value, -1, INT8_MAX);
	case FORMAT(SNORM_INT16):
		return encode_normalized(value, -1, INT16_MAX);
	case FORMAT(HALF_FLOAT):
		return half_bits(value);
	default:
		return float_bits(value);
	}
}

static inline uint32_t encode_signed(uint32_t type, int32_t value)
{
	int32_t highest = type == FORMAT(SIGNED_INT8) ? INT8_MAX : type == FORMAT(SIGNED_INT16) ? INT16_MAX : INT32_MAX;
	return (uint32_t)(value > highest ? highest : value < -highest - 1 ? -highest - 1 : value);
}

static inline uint32_t encode_unsigned(uint32_t type, uint32_t value)
{
	uint32_t highest = type == FORMAT(UNSIGNED_INT8)    ? UINT8_MAX
	                   : type == FORMAT(UNSIGNED_INT16) ? UINT16_MAX
	                                                    : UINT32_MAX;
	return value > highest ? highest : value;
}

/* Which component of a colour a pixel keeps in `channel`. */
static inline int component_in_channel(uint32_t order, int channel)
{
	if (order == FORMAT(A))
		return COLOR_ALPHA;
	return order == FORMAT(BGRA) && channel != COLOR_ALPHA ? 2 - channel : channel;
}
