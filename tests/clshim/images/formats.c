/* Which formats there are, and what their channels mean. */
#include <string.h>

#include "formats.cl.h"
#include "tests/clshim/images/fixture.h"
#include "util/random.h"

#define MAX_FORMATS 128
#define ROW_PIXELS 64
#define MAX_PIXEL_BYTES 16

struct format_list {
	cl_image_format formats[MAX_FORMATS];
	cl_uint count;
};

static cl_program program;

static struct format_list supported_formats(cl_mem_object_type type)
{
	struct format_list list;
	assert_cl(clGetSupportedImageFormats(cl.context, CL_MEM_READ_WRITE, type, MAX_FORMATS, list.formats,
	                                     &list.count));
	assert_in_range(list.count, 1, MAX_FORMATS);
	return list;
}

static bool is_listed(const struct format_list *list, cl_channel_order order, cl_channel_type type)
{
	for (cl_uint i = 0; i < list->count; i++)
		if (list->formats[i].image_channel_order == order && list->formats[i].image_channel_data_type == type)
			return true;
	return false;
}

static cl_int creation_error(cl_mem_object_type type, cl_channel_order order, cl_channel_type channel_type)
{
	cl_int error;
	cl_image_desc desc = { type, 2, 2, 2, .image_array_size = 2 };
	cl_mem image = clCreateImage(cl.context, 0, &(cl_image_format){ order, channel_type }, &desc, NULL, &error);
	assert_int_equal(image != NULL, error == CL_SUCCESS);
	if (image)
		assert_cl(clReleaseMemObject(image));
	return error;
}

static void exactly_the_listed_formats_can_be_created(void **state)
{
	(void)state;
	for (cl_mem_object_type kind = CL_MEM_OBJECT_IMAGE2D; kind <= CL_MEM_OBJECT_IMAGE1D_ARRAY; kind++) {
		struct format_list list = supported_formats(kind);
		for (cl_channel_order order = CL_R - 1; order <= CL_ABGR + 1; order++)
			for (cl_channel_type type = CL_SNORM_INT8 - 1; type <= CL_UNORM_INT_101010_2 + 1; type++)
				assert_int_equal(creation_error(kind, order, type) == CL_SUCCESS,
				                 is_listed(&list, order, type));
	}
	assert_cl_error(creation_error(CL_MEM_OBJECT_IMAGE2D, CL_RGB, CL_UNORM_SHORT_565),
	                CL_IMAGE_FORMAT_NOT_SUPPORTED);
	assert_cl_error(creation_error(CL_MEM_OBJECT_IMAGE3D, CL_DEPTH, CL_FLOAT), CL_IMAGE_FORMAT_NOT_SUPPORTED);
	assert_cl_error(creation_error(CL_MEM_OBJECT_IMAGE2D, CL_INTENSITY, CL_UNSIGNED_INT8),
	                CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

static void the_formats_of_opencl_2_are_listed(void **state)
{
	(void)state;
	struct format_list list = supported_formats(CL_MEM_OBJECT_IMAGE2D);
	for (cl_channel_type type = CL_SNORM_INT8; type <= CL_FLOAT; type++) {
		bool packed = type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010;
		assert_true(packed || (is_listed(&list, CL_R, type) && is_listed(&list, CL_RG, type) &&
		                       is_listed(&list, CL_RGBA, type)));
	}
	assert_true(is_listed(&list, CL_BGRA, CL_UNORM_INT8));
	assert_true(is_listed(&list, CL_sRGBA, CL_UNORM_INT8));
	assert_true(is_listed(&list, CL_DEPTH, CL_UNORM_INT16));
	assert_true(is_listed(&list, CL_DEPTH, CL_FLOAT));
	assert_true(is_listed(&list, CL_INTENSITY, CL_UNORM_INT8));
	assert_true(is_listed(&list, CL_LUMINANCE, CL_FLOAT));
}

/* Random, but without the bits that a round trip may change: NaNs, and the lowest signed normalized value. */
static void make_pixels(uint8_t *bytes, size_t count, cl_channel_type type, struct random *random)
{
	for (size_t i = 0; i < count; i++) {
		bytes[i] = (uint8_t)random_next(random);
		if ((type == CL_SNORM_INT8 || type == CL_SNORM_INT16) && bytes[i] == 0x80)
			bytes[i]++;
		if (type == CL_HALF_FLOAT || type == CL_FLOAT)
			bytes[i] = (bytes[i] & ~0x20) | 0x10; /* keeps the exponent off both ends */
	}
}

static void every_format_copies_through_a_kernel_exactly(void **state)
{
	(void)state;
	cl_kernel copy_real = cl_test_kernel(program, "copy_f"), copy_signed = cl_test_kernel(program, "copy_i");
	cl_kernel copy_unsigned = cl_test_kernel(program, "copy_ui");
	struct format_list list = supported_formats(CL_MEM_OBJECT_IMAGE2D);
	struct random random = { 1 };
	for (const cl_image_format *format = list.formats; format < list.formats + list.count; format++) {
		cl_channel_type type = format->image_channel_data_type;
		uint8_t pixels[ROW_PIXELS * MAX_PIXEL_BYTES], copied[sizeof(pixels)];
		make_pixels(pixels, sizeof(pixels), type, &random);
		cl_mem from = make_image_2d(*format, ROW_PIXELS, 1, pixels),
		       to = make_image_2d(*format, ROW_PIXELS, 1, NULL);

		bool is_signed = type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32;
		bool is_unsigned = type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32;
		cl_kernel copy = is_signed ? copy_signed : is_unsigned ? copy_unsigned : copy_real;
		cl_test_set(copy, 0, cl_mem, from);
		cl_test_set(copy, 1, cl_mem, to);
		cl_test_run(copy, ROW_PIXELS, 0);
		read_image_2d(to, copied);
		if (memcmp(copied, pixels, ROW_PIXELS * image_number(to, CL_IMAGE_ELEMENT_SIZE)) != 0)
			fail_msg("order 0x%x, type 0x%x", format->image_channel_order, type);
		assert_cl(clReleaseMemObject(from));
		assert_cl(clReleaseMemObject(to));
	}
}

static const cl_float4 written = { { 0.2F, -0.5F, 2, 0.6F } };

static const struct meaning {
	cl_image_format format;
	uint8_t stored[MAX_PIXEL_BYTES]; /* for `written` */
	float read[4], border_alpha;
} meanings[] = {
	{ { CL_RGBA, CL_UNORM_INT8 }, { 51, 0, 255, 153 }, { 0.2F, 0, 1, 0.6F }, 0 },
	{ { CL_BGRA, CL_UNORM_INT8 }, { 255, 0, 51, 153 }, { 0.2F, 0, 1, 0.6F }, 0 },
	{ { CL_sRGBA, CL_UNORM_INT8 }, { 124, 0, 255, 153 }, { 0.20156F, 0, 1, 0.6F }, 0 },
	{ { CL_RGBA, CL_SNORM_INT8 }, { 25, 192, 127, 76 }, { 25 / 127.F, -64 / 127.F, 1, 76 / 127.F }, 0 },
	{ { CL_RG, CL_HALF_FLOAT }, { 0x66, 0x32, 0x00, 0xb8 }, { 0.19995F, -0.5F, 0, 1 }, 1 },
	{ { CL_R, CL_UNORM_INT16 }, { 0x33, 0x33 }, { 0.2F, 0, 0, 1 }, 1 },
	{ { CL_A, CL_UNORM_INT8 }, { 153 }, { 0, 0, 0, 0.6F }, 0 },
	{ { CL_INTENSITY, CL_UNORM_INT8 }, { 51 }, { 0.2F, 0.2F, 0.2F, 0.2F }, 0 },
	{ { CL_LUMINANCE, CL_UNORM_INT8 }, { 51 }, { 0.2F, 0.2F, 0.2F, 1 }, 1 },
};

static void assert_stored(cl_mem image, const struct meaning *meaning)
{
	uint8_t stored[MAX_PIXEL_BYTES] = { 0 };
	read_image_2d(image, stored);
	assert_memory_equal(stored, meaning->stored, sizeof(stored));
}

static void fill_write_and_read_agree_with_the_specification(void **state)
{
	(void)state;
	cl_kernel write = cl_test_kernel(program, "write_color"), read = cl_test_kernel(program, "read_colors");
	cl_float4 *colors = cl_test_svm(2 * sizeof(cl_float4));
	for (const struct meaning *meaning = meanings; meaning < meanings + ARRAY_SIZE(meanings); meaning++) {
		cl_mem filled = make_image_2d(meaning->format, 1, 1, NULL),
		       image = make_image_2d(meaning->format, 1, 1, NULL);
		assert_cl(clEnqueueFillImage(cl.queue, filled, &written, no_offset, (size_t[]){ 1, 1, 1 }, 0, NULL,
		                             NULL));
		assert_stored(filled, meaning);
		cl_test_set(write, 0, cl_mem, image);
		assert_cl(clSetKernelArg(write, 1, sizeof(written), &written));
		cl_test_run(write, 1, 0);
		assert_stored(image, meaning);

		cl_test_set(read, 0, cl_mem, image);
		cl_test_set_svm(read, 1, colors);
		cl_test_run(read, 2, 0);
		for (int i = 0; i < 4; i++) {
			assert_float_equal(colors[0].s[i], meaning->read[i], 1e-5);
			assert_float_equal(colors[1].s[i], (i == 3 ? meaning->border_alpha : 0), 0);
		}
		assert_cl(clReleaseMemObject(filled));
		assert_cl(clReleaseMemObject(image));
	}
}

static int set_up(void **state)
{
	int status = cl_test_setup(state);
	program = cl_test_program(formats_cl, NULL);
	return status;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(exactly_the_listed_formats_can_be_created),
		cmocka_unit_test(the_formats_of_opencl_2_are_listed),
		cmocka_unit_test(every_format_copies_through_a_kernel_exactly),
		cmocka_unit_test(fill_write_and_read_agree_with_the_specification),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
