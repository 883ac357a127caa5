/* The kernel descriptor of a code object, which the packet processor checks and the shader cores start waves from. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kernel_descriptor {
	uint32_t group_segment_bytes, private_segment_bytes, kernarg_bytes, reserved0;
	int64_t entry_offset;
	uint32_t reserved1[5];
	uint32_t rsrc3, rsrc1, rsrc2;
	uint16_t properties, preload;
	uint32_t reserved2;
};
_Static_assert(sizeof(struct kernel_descriptor) == 64, "the ABI's layout");

enum {
	RSRC1_VGPR_BLOCKS_MASK = 0x3f,
	RSRC1_FLOAT_MODE_SHIFT = 12,
	RSRC1_FLOAT_MODE_BITS = 8,
	RSRC1_DX10_CLAMP = 1 << 21,
	RSRC1_IEEE = 1 << 23,

	RSRC2_SCRATCH = 1 << 0,
	RSRC2_USER_SGPRS_SHIFT = 1,
	RSRC2_USER_SGPRS_BITS = 5,
	RSRC2_GROUP_ID_X = 1 << 7, /* then Y and Z */
	RSRC2_GROUP_INFO = 1 << 10,
	RSRC2_ITEM_IDS_SHIFT = 11,

	/* In `properties`. */
	WANTS_SCRATCH_RESOURCE = 1 << 0,
	WANTS_PACKET = 1 << 1,
	WANTS_QUEUE = 1 << 2,
	WANTS_KERNARGS = 1 << 3,
	WANTS_DISPATCH_ID = 1 << 4,
	WANTS_FLAT_SCRATCH = 1 << 5,
	WANTS_PRIVATE_SIZE = 1 << 6,
	WANTS_WAVE32 = 1 << 10,
};

static inline unsigned descriptor_lanes(const struct kernel_descriptor *descriptor, bool chip_has_wave32)
{
	return chip_has_wave32 && (descriptor->properties & WANTS_WAVE32) ? 32 : 64;
}

/* The vector registers of a wave. They are counted in blocks of 4 for 64 lanes, or of 8 for 32. */
static inline unsigned descriptor_vgprs(const struct kernel_descriptor *descriptor, unsigned lanes)
{
	return ((descriptor->rsrc1 & RSRC1_VGPR_BLOCKS_MASK) + 1) * (lanes == 32 ? 8 : 4);
}
