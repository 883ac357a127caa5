/* Images and samplers as kernels get them. An image argument is the address of a descriptor. A sampler argument is
 * no address at all: its bits are those of an OpenCL C sampler constant. */
#pragma once

#include <stdint.h>

/* Pixels lie in rows in ordinary shared memory. */
struct image_descriptor {
	uint64_t pixels;
	/* Along each axis. An array's layers are the axis after the last of its images; unused axes have size 1. */
	uint64_t pitch_bytes[3];
	int32_t size[3];
	uint32_t channel_order, channel_type; /* as in cl_image_format */
	uint32_t channel_count, channel_bytes;
};

enum sampler_bits {
	SAMPLER_NORMALIZED = 0x1,

	SAMPLER_ADDRESS_MASK = 0xe,
	SAMPLER_ADDRESS_NONE = 0x0,
	SAMPLER_ADDRESS_CLAMP_TO_EDGE = 0x2,
	SAMPLER_ADDRESS_CLAMP = 0x4,
	SAMPLER_ADDRESS_REPEAT = 0x6,
	SAMPLER_ADDRESS_MIRRORED_REPEAT = 0x8,

	SAMPLER_FILTER_NEAREST = 0x10,
	SAMPLER_FILTER_LINEAR = 0x20,
};
