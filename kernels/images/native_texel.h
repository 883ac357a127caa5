/* On the CPU, the code for the formats is not part of the program: see kernels/host/texels.h. */
#pragma once

#include "kernels/images/image.h"

__attribute__((pure)) uint4 __tandem_read_texel(descriptor_t image, int x, int y, int z);
void __tandem_write_texel(descriptor_t image, int x, int y, int z, uint4 color);

#define TEXEL_ACCESS(type)                                                                                             \
	static inline type##4 type##_texel(descriptor_t image, int3 position)                                          \
	{                                                                                                              \
		return as_##type##4(__tandem_read_texel(image, position.x, position.y, position.z));                   \
	}                                                                                                              \
	static inline OVERLOAD void store_color(descriptor_t image, int3 position, type##4 color)                      \
	{                                                                                                              \
		__tandem_write_texel(image, position.x, position.y, position.z, as_uint4(color));                      \
	}

TEXEL_ACCESS(float)
TEXEL_ACCESS(int)
TEXEL_ACCESS(uint)
