/* The argument of the kernel that does a small copy or fill. Its grid has a work-item for each byte of the box. */
#pragma once

#include <stdint.h>

#define TRANSFER_GROUP_SIZE 64
#define TRANSFER_PATTERN_BYTES 128

struct transfer_side {
	uint64_t first, row_pitch, slice_pitch;
};

struct transfer_argument {
	struct transfer_side to, from;           /* a fill has no `from.first` */
	uint8_t pattern[TRANSFER_PATTERN_BYTES]; /* repeated to its end */
};
