/* What the image built-ins share. They work on descriptors, so that one body serves every type of image. */
#pragma once

#include "kernels/abi/image.h"
#include "kernels/builtins/builtins.h"

#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

typedef constant const struct image_descriptor *descriptor_t;

#define DESCRIPTOR(image) ((descriptor_t)__builtin_astype(image, ulong))

static inline global uchar *pixel_address(descriptor_t image, int3 position)
{
	ulong x_bytes = (uint)position.x * image->pitch_bytes[0];
	ulong y_bytes = (uint)position.y * image->pitch_bytes[1];
	ulong z_bytes = (uint)position.z * image->pitch_bytes[2];
	return (global uchar *)image->pixels + x_bytes + y_bytes + z_bytes;
}

static inline bool is_inside(descriptor_t image, int3 position)
{
	return ((uint)position.x < (uint)image->size[0]) & ((uint)position.y < (uint)image->size[1]) &
	       ((uint)position.z < (uint)image->size[2]);
}

/* Every form of coordinate as three axes. */

static inline OVERLOAD int3 axes(int x)
{
	return (int3)(x, 0, 0);
}

static inline OVERLOAD float3 axes(float x)
{
	return (float3)(x, 0, 0);
}

static inline OVERLOAD int3 axes(int2 xy)
{
	return (int3)(xy, 0);
}

static inline OVERLOAD float3 axes(float2 xy)
{
	return (float3)(xy, 0);
}

static inline OVERLOAD int3 axes(int4 xyzw)
{
	return xyzw.xyz;
}

static inline OVERLOAD float3 axes(float4 xyzw)
{
	return xyzw.xyz;
}

/* X(type, suffix of the coordinates' type, dimensions of one image). */
#define SAMPLED_COLOR_IMAGES(X)                                                                                        \
	X(image1d_t, , 1)                                                                                              \
	X(image1d_array_t, 2, 1)                                                                                       \
	X(image2d_t, 2, 2)                                                                                             \
	X(image2d_array_t, 4, 2)                                                                                       \
	X(image3d_t, 4, 3)

#define COLOR_IMAGES(X)                                                                                                \
	SAMPLED_COLOR_IMAGES(X)                                                                                        \
	X(image1d_buffer_t, , 1)

#define DEPTH_IMAGES(X)                                                                                                \
	X(image2d_depth_t, 2, 2)                                                                                       \
	X(image2d_array_depth_t, 4, 2)
