/* The kinds of image, and what an image tells of itself. */
#include "clshim/images/image.h"

#include "clshim/api/limits.h"

static const struct image_kind kinds[] = {
	{ CL_MEM_OBJECT_IMAGE1D, "image1d_t", NULL, 1, false, { IMAGE_MAX_SIDE, 1, 1 } },
	{ CL_MEM_OBJECT_IMAGE1D_BUFFER, "image1d_buffer_t", NULL, 1, false, { IMAGE_MAX_BUFFER_PIXELS, 1, 1 } },
	{ CL_MEM_OBJECT_IMAGE1D_ARRAY, "image1d_array_t", NULL, 1, true, { IMAGE_MAX_SIDE, IMAGE_MAX_LAYERS, 1 } },
	{ CL_MEM_OBJECT_IMAGE2D, "image2d_t", "image2d_depth_t", 2, false, { IMAGE_MAX_SIDE, IMAGE_MAX_SIDE, 1 } },
	{ CL_MEM_OBJECT_IMAGE2D_ARRAY,
	  "image2d_array_t",
	  "image2d_array_depth_t",
	  2,
	  true,
	  { IMAGE_MAX_SIDE, IMAGE_MAX_SIDE, IMAGE_MAX_LAYERS } },
	{ CL_MEM_OBJECT_IMAGE3D,
	  "image3d_t",
	  NULL,
	  3,
	  false,
	  { IMAGE_MAX_SIDE_3D, IMAGE_MAX_SIDE_3D, IMAGE_MAX_SIDE_3D } },
};

const struct image_kind *image_kind_of(cl_mem_object_type type)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].type == type)
			return &kinds[i];
	return NULL;
}

const struct image_kind *image_kind_named(const char *type_name)
{
	for (const struct image_kind *kind = kinds; type_name && kind < kinds + ARRAY_SIZE(kinds); kind++)
		if (!strcmp(type_name, kind->type_name) ||
		    (kind->depth_type_name && !strcmp(type_name, kind->depth_type_name)))
			return kind;
	return NULL;
}

cl_int settle_image_pitches(const struct image *image, const size_t size[DIMENSIONS], size_t *row_pitch,
                            size_t *slice_pitch, cl_int error)
{
	/* Far beyond any memory, and small enough that a pitch times a size cannot overflow. */
	const size_t max_pitch = (size_t)1 << 47;
	size_t row_bytes = size[0] * image->pixel_bytes;
	if (!*row_pitch)
		*row_pitch = row_bytes;
	if (*row_pitch < row_bytes || *row_pitch > max_pitch)
		return refuse(error, "the row pitch is %zu, but a row takes %zu bytes", *row_pitch, row_bytes);
	if (!has_slices(image->kind)) {
		*slice_pitch = 0;
		return CL_SUCCESS;
	}
	size_t slice_bytes = *row_pitch * (image->kind->dimensions > 1 ? size[1] : 1);
	if (!*slice_pitch)
		*slice_pitch = slice_bytes;
	if (*slice_pitch < slice_bytes || *slice_pitch > max_pitch)
		return refuse(error, "the slice pitch is %zu, but a slice takes %zu bytes", *slice_pitch, slice_bytes);
	return CL_SUCCESS;
}

cl_int check_image(cl_mem mem)
{
	TRY(check_mem(mem));
	return image_kind_of(mem->type) ? CL_SUCCESS : refuse(CL_INVALID_MEM_OBJECT, "%p is not an image", (void *)mem);
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
	ENTER();
	TRY(check_image(image));
	const struct image *layout = image_of(image);
	uint32_t dimensions = layout->kind->dimensions;
	struct info_out out = { param_value_size, param_value, param_value_size_ret };
	switch (param_name) {
	case CL_IMAGE_FORMAT:
		return info_bytes(out, &layout->format, sizeof(layout->format));
	case CL_IMAGE_ELEMENT_SIZE:
		return info_value(out, size_t, layout->pixel_bytes);
	case CL_IMAGE_ROW_PITCH:
		return info_value(out, size_t, layout->row_pitch);
	case CL_IMAGE_SLICE_PITCH:
		return info_value(out, size_t, layout->slice_pitch);
	case CL_IMAGE_WIDTH:
		return info_value(out, size_t, layout->size[0]);
	case CL_IMAGE_HEIGHT:
		return info_value(out, size_t, dimensions > 1 ? layout->size[1] : 0);
	case CL_IMAGE_DEPTH:
		return info_value(out, size_t, dimensions > 2 ? layout->size[2] : 0);
	case CL_IMAGE_ARRAY_SIZE:
		return info_value(out, size_t, layout->kind->is_array ? layout->size[dimensions] : 0);
	case CL_IMAGE_BUFFER:
		return info_value(out, cl_mem, image->parent);
	case CL_IMAGE_NUM_MIP_LEVELS:
	case CL_IMAGE_NUM_SAMPLES:
		return info_value(out, cl_uint, 0);
	default:
		return info_unknown(param_name);
	}
}
