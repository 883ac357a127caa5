#include "clshim/images/format.h"

#include "clshim/images/image.h"
#include "kernels/abi/pixel_encode.h"
#include "util/float_environment.h"

/* Sets of channel types, which OpenCL numbers from CL_SNORM_INT8 to CL_UNORM_INT_101010_2. */
#define TYPE(type) (1u << (CL_##type - CL_SNORM_INT8))
#define BYTE_TYPES (TYPE(SNORM_INT8) | TYPE(UNORM_INT8) | TYPE(SIGNED_INT8) | TYPE(UNSIGNED_INT8))
#define WORD_TYPES (TYPE(SIGNED_INT32) | TYPE(UNSIGNED_INT32) | TYPE(FLOAT))
#define REAL_TYPES                                                                                                     \
	(TYPE(SNORM_INT8) | TYPE(UNORM_INT8) | TYPE(SNORM_INT16) | TYPE(UNORM_INT16) | TYPE(HALF_FLOAT) | TYPE(FLOAT))
#define SIGNED_TYPES (TYPE(SIGNED_INT8) | TYPE(SIGNED_INT16) | TYPE(SIGNED_INT32))
#define UNSIGNED_TYPES (TYPE(UNSIGNED_INT8) | TYPE(UNSIGNED_INT16) | TYPE(UNSIGNED_INT32))
#define PLAIN_TYPES (REAL_TYPES | SIGNED_TYPES | UNSIGNED_TYPES)
#define PACKED_RGB_TYPES (TYPE(UNORM_SHORT_565) | TYPE(UNORM_SHORT_555) | TYPE(UNORM_INT_101010))
#define DEPTH_TYPES (TYPE(UNORM_INT16) | TYPE(FLOAT))

static const struct order {
	cl_channel_order order;
	uint32_t channel_count;
	uint32_t valid_types, supported_types;
} orders[] = {
	{ CL_R, 1, PLAIN_TYPES, PLAIN_TYPES },
	{ CL_A, 1, PLAIN_TYPES, PLAIN_TYPES },
	{ CL_RG, 2, PLAIN_TYPES, PLAIN_TYPES },
	{ CL_RGBA, 4, PLAIN_TYPES | TYPE(UNORM_INT_101010_2), PLAIN_TYPES },
	{ CL_BGRA, 4, BYTE_TYPES, BYTE_TYPES },
	{ CL_sRGBA, 4, TYPE(UNORM_INT8), TYPE(UNORM_INT8) },
	{ CL_INTENSITY, 1, REAL_TYPES, REAL_TYPES },
	{ CL_LUMINANCE, 1, REAL_TYPES, REAL_TYPES },
	{ CL_DEPTH, 1, DEPTH_TYPES, DEPTH_TYPES },

	{ CL_RA, .valid_types = PLAIN_TYPES },
	{ CL_Rx, .valid_types = PLAIN_TYPES },
	{ CL_RGx, .valid_types = PLAIN_TYPES },
	{ CL_RGB, .valid_types = PACKED_RGB_TYPES },
	{ CL_RGBx, .valid_types = PACKED_RGB_TYPES },
	{ CL_ARGB, .valid_types = BYTE_TYPES },
	{ CL_ABGR, .valid_types = BYTE_TYPES },
	{ CL_sRGB, .valid_types = TYPE(UNORM_INT8) },
	{ CL_sRGBx, .valid_types = TYPE(UNORM_INT8) },
	{ CL_sBGRA, .valid_types = TYPE(UNORM_INT8) },
	{ CL_DEPTH_STENCIL, .valid_types = TYPE(UNORM_INT24) | TYPE(FLOAT) },
};

static const struct order *find_order(const cl_image_format *format)
{
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		if (orders[i].order == format->image_channel_order)
			return &orders[i];
	return NULL;
}

static bool has_type_among(const cl_image_format *format, uint32_t types)
{
	cl_channel_type type = format->image_channel_data_type;
	return type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2 && types >> (type - CL_SNORM_INT8) & 1;
}

static bool is_supported(const struct order *order, const cl_image_format *format, cl_mem_object_type type)
{
	if (order->order == CL_DEPTH && type != CL_MEM_OBJECT_IMAGE2D && type != CL_MEM_OBJECT_IMAGE2D_ARRAY)
		return false;
	return has_type_among(format, order->supported_types);
}

cl_int check_format(const cl_image_format *format, cl_mem_object_type type)
{
	if (!format)
		return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "image_format is NULL");
	const struct order *order = find_order(format);
	if (!order || !has_type_among(format, order->valid_types))
		return refuse(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "OpenCL has no format of order 0x%x and type 0x%x",
		              format->image_channel_order, format->image_channel_data_type);
	if (!is_supported(order, format, type))
		return refuse(
		        CL_IMAGE_FORMAT_NOT_SUPPORTED,
		        "order 0x%x with type 0x%x is not among clGetSupportedImageFormats() for this kind of image",
		        format->image_channel_order, format->image_channel_data_type);
	return CL_SUCCESS;
}

uint32_t format_channel_count(const cl_image_format *format)
{
	return find_order(format)->channel_count;
}

uint32_t format_channel_bytes(const cl_image_format *format)
{
	if (has_type_among(format, BYTE_TYPES))
		return 1;
	return has_type_among(format, WORD_TYPES) ? 4 : 2;
}

static cl_channel_order plain_order(cl_channel_order order)
{
	if (order == CL_sRGBA)
		return CL_RGBA;
	return order == CL_DEPTH ? CL_R : order;
}

bool formats_can_share_pixels(const cl_image_format *a, const cl_image_format *b)
{
	return a->image_channel_data_type == b->image_channel_data_type &&
	       plain_order(a->image_channel_order) == plain_order(b->image_channel_order);
}

static uint32_t encode_component(const cl_image_format *format, const void *color, int component)
{
	union {
		float real;
		int32_t signed_integer;
		uint32_t unsigned_integer;
	} value;
	memcpy(&value, (const char *)color + component * sizeof(value), sizeof(value));
	cl_channel_type type = format->image_channel_data_type;
	if (has_type_among(format, SIGNED_TYPES))
		return encode_signed(type, value.signed_integer);
	if (has_type_among(format, UNSIGNED_TYPES))
		return encode_unsigned(type, value.unsigned_integer);
	bool srgb = format->image_channel_order == CL_sRGBA && component != COLOR_ALPHA;
	return encode_float(type, srgb ? srgb_from_linear(value.real) : value.real);
}

void format_encode_pixel(const cl_image_format *format, const void *color, char pixel[MAX_PIXEL_BYTES])
{
	fenv_t environment = use_default_float_environment();
	uint32_t channel_bytes = format_channel_bytes(format);
	for (uint32_t channel = 0; channel < format_channel_count(format); channel++) {
		uint32_t bits =
		        encode_component(format, color, component_in_channel(format->image_channel_order, channel));
		memcpy(pixel + channel * channel_bytes, &bits, channel_bytes);
	}
	fesetenv(&environment);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type image_type,
                                  cl_uint num_entries, cl_image_format *image_formats, cl_uint *num_image_formats)
{
	ENTER();
	TRY(check_context(context));
	TRY(check_mem_flags(flags));
	if (!image_kind_of(image_type))
		return refuse(CL_INVALID_VALUE, "image_type 0x%x is not a type of image", image_type);
	if (image_formats && !num_entries)
		return refuse(CL_INVALID_VALUE, "image_formats is given, but num_entries is 0");

	cl_uint count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		for (cl_channel_type type = CL_SNORM_INT8; type <= CL_UNORM_INT_101010_2; type++) {
			cl_image_format format = { orders[i].order, type };
			if (!is_supported(&orders[i], &format, image_type))
				continue;
			if (image_formats && count < num_entries)
				image_formats[count] = format;
			count++;
		}
	}
	if (num_image_formats)
		*num_image_formats = count;
	return CL_SUCCESS;
}
