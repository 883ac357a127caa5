/* get_image_width and its kin. */
#include "kernels/images/image.h"

#define QUERY_WITH_ACCESS(result, name, type, expression)                                                              \
	OVERLOAD result name(type argument)                                                                            \
	{                                                                                                              \
		descriptor_t image = DESCRIPTOR(argument);                                                             \
		return expression;                                                                                     \
	}

#define QUERY(result, name, type, expression)                                                                          \
	QUERY_WITH_ACCESS(result, name, read_only type, expression)                                                    \
	QUERY_WITH_ACCESS(result, name, write_only type, expression)                                                   \
	QUERY_WITH_ACCESS(result, name, read_write type, expression)

#define ANY_IMAGE(type, width, dimensions)                                                                             \
	QUERY(int, get_image_width, type, image->size[0])                                                              \
	QUERY(int, get_image_channel_order, type, image->channel_order)                                                \
	QUERY(int, get_image_channel_data_type, type, image->channel_type)

#define PLANAR_IMAGE(type)                                                                                             \
	QUERY(int, get_image_height, type, image->size[1])                                                             \
	QUERY(int2, get_image_dim, type, (int2)(image->size[0], image->size[1]))

COLOR_IMAGES(ANY_IMAGE)
DEPTH_IMAGES(ANY_IMAGE)

PLANAR_IMAGE(image2d_t)
PLANAR_IMAGE(image2d_array_t)
PLANAR_IMAGE(image2d_depth_t)
PLANAR_IMAGE(image2d_array_depth_t)

QUERY(int, get_image_height, image3d_t, image->size[1])
QUERY(int, get_image_depth, image3d_t, image->size[2])
QUERY(int4, get_image_dim, image3d_t, (int4)(image->size[0], image->size[1], image->size[2], 0))

QUERY(size_t, get_image_array_size, image1d_array_t, image->size[1])
QUERY(size_t, get_image_array_size, image2d_array_t, image->size[2])
QUERY(size_t, get_image_array_size, image2d_array_depth_t, image->size[2])
