/* write_imagef, write_imagei and write_imageui. A write outside the image is dropped. */
#ifdef TARGET_HOST
#include "kernels/images/native_texel.h"
#else
#include "kernels/images/store.h"
#endif

#define WRITE(name, color_type, vector_type, type, coordinates)                                                        \
	OVERLOAD void name(write_only type image, coordinates at, color_type color)                                    \
	{                                                                                                              \
		store_color(DESCRIPTOR(image), axes(at), (vector_type)color);                                          \
	}                                                                                                              \
	OVERLOAD void name(read_write type image, coordinates at, color_type color)                                    \
	{                                                                                                              \
		store_color(DESCRIPTOR(image), axes(at), (vector_type)color);                                          \
	}

#define COLOR(type, width, dimensions)                                                                                 \
	WRITE(write_imagef, float4, float4, type, int##width)                                                          \
	WRITE(write_imagei, int4, int4, type, int##width)                                                              \
	WRITE(write_imageui, uint4, uint4, type, int##width)
#define DEPTH(type, width, dimensions) WRITE(write_imagef, float, float4, type, int##width)

COLOR_IMAGES(COLOR)
DEPTH_IMAGES(DEPTH)
