/* Images: memory objects whose pixels lie in rows, like any other shared memory. */
#pragma once

#include "clshim/images/format.h"
#include "clshim/memory/mem.h"
#include "util/strided.h"

/* Every image has three axes. An array's layers are the axis after the last of its images; unused axes have size 1. */
struct image_kind {
	cl_mem_object_type type;
	const char *type_name, *depth_type_name; /* in OpenCL C */
	uint32_t dimensions;                     /* of one image */
	bool is_array;
	size_t max_size[DIMENSIONS];
};

/* The `detail` of an image's memory object. */
struct image {
	const struct image_kind *kind;
	cl_image_format format;
	size_t size[DIMENSIONS];
	size_t pixel_bytes;
	size_t row_pitch, slice_pitch; /* as OpenCL counts them: an array's layers are slices */
};

/* Each gives NULL if the type is not one of an image. */
const struct image_kind *image_kind_of(cl_mem_object_type type);
const struct image_kind *image_kind_named(const char *type_name);

static inline bool has_slices(const struct image_kind *kind)
{
	return kind->is_array || kind->dimensions == DIMENSIONS;
}

/* The box of an image of `kind` with these pitches. The layers of a 1D array are its rows. */
static inline struct strided image_box(const struct image_kind *kind, const void *first, size_t row_pitch,
                                       size_t slice_pitch)
{
	return (struct strided){ (char *)first, kind->dimensions == 1 && kind->is_array ? slice_pitch : row_pitch,
		                 slice_pitch };
}

static inline const struct image *image_of(cl_mem mem)
{
	return mem->detail;
}

/* Replaces pitches of 0 with tight ones for `size` pixels, and refuses with `error` those that are too small. */
cl_int settle_image_pitches(const struct image *image, const size_t size[DIMENSIONS], size_t *row_pitch,
                            size_t *slice_pitch, cl_int error);

/* An image with storage of its own and no padding. The caller passes *out to object_publish(), after a failure too. */
cl_int image_create_plain(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                          const cl_image_format *format, const size_t size[DIMENSIONS], cl_mem *out);

cl_int check_image(cl_mem mem);
