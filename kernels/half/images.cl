/* read_imageh and write_imageh. */
#include "kernels/half/half.h"
#include "kernels/images/image.h"

#define SAMPLE(type, coordinates)                                                                                      \
	OVERLOAD half4 read_imageh(read_only type image, sampler_t sampler, coordinates at)                            \
	{                                                                                                              \
		return convert_half4(read_imagef(image, sampler, at));                                                 \
	}

#define FETCH(type, coordinates)                                                                                       \
	OVERLOAD half4 read_imageh(type image, coordinates at)                                                         \
	{                                                                                                              \
		return convert_half4(read_imagef(image, at));                                                          \
	}

#define WRITE(type, coordinates)                                                                                       \
	OVERLOAD void write_imageh(type image, coordinates at, half4 color)                                            \
	{                                                                                                              \
		write_imagef(image, at, convert_float4(color));                                                        \
	}

#define WITH_SAMPLER(type, width, dimensions) SAMPLE(type, int##width) SAMPLE(type, float##width)
#define WITHOUT_SAMPLER(type, width, dimensions)                                                                       \
	FETCH(read_only type, int##width)                                                                              \
	FETCH(read_write type, int##width) WRITE(write_only type, int##width) WRITE(read_write type, int##width)

SAMPLED_COLOR_IMAGES(WITH_SAMPLER)
COLOR_IMAGES(WITHOUT_SAMPLER)
