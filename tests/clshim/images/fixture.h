/* What the tests of images share. */
#pragma once

#include "tests/support/opencl.h"

static const size_t no_offset[3] = { 0 };

static inline cl_mem make_image(cl_mem_flags flags, cl_image_format format, cl_image_desc desc, const void *pixels)
{
	cl_int error;
	cl_mem image = clCreateImage(cl.context, flags, &format, &desc, (void *)pixels, &error);
	assert_cl(error);
	return image;
}

/* With a copy of `pixels`, unless that is NULL. */
static inline cl_mem make_image_2d(cl_image_format format, size_t width, size_t height, const void *pixels)
{
	cl_image_desc desc = { CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height };
	return make_image(pixels ? CL_MEM_COPY_HOST_PTR : 0, format, desc, pixels);
}

static inline size_t image_number(cl_mem image, cl_image_info what)
{
	size_t number;
	assert_cl(clGetImageInfo(image, what, sizeof(number), &number, NULL));
	return number;
}

static inline void read_image_2d(cl_mem image, void *pixels)
{
	size_t region[] = { image_number(image, CL_IMAGE_WIDTH), image_number(image, CL_IMAGE_HEIGHT), 1 };
	assert_cl(clEnqueueReadImage(cl.queue, image, CL_TRUE, no_offset, region, 0, 0, pixels, 0, NULL, NULL));
}
