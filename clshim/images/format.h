/* The image formats that we have. The list is the same for every device and every kind of access. */
#pragma once

#include "clshim/api/status.h"

#define MAX_PIXEL_BYTES 16

/* CL_INVALID_IMAGE_FORMAT_DESCRIPTOR if OpenCL has no such format, CL_IMAGE_FORMAT_NOT_SUPPORTED if we lack it. */
cl_int check_format(const cl_image_format *format, cl_mem_object_type type);

/* These take a format that has passed the check. */
uint32_t format_channel_count(const cl_image_format *format);
uint32_t format_channel_bytes(const cl_image_format *format);

static inline size_t format_pixel_bytes(const cl_image_format *format)
{
	return format_channel_count(format) * format_channel_bytes(format);
}

/* Whether an image of one format may be a view of an image of the other. */
bool formats_can_share_pixels(const cl_image_format *a, const cl_image_format *b);

/* `color` is as clEnqueueFillImage() gets it. */
void format_encode_pixel(const cl_image_format *format, const void *color, char pixel[MAX_PIXEL_BYTES]);
