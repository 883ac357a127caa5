/* The vector code for images against the scalar code, which the OpenCL tests hold against the standard. */
#include <CL/cl.h>

#include "kernels/abi/image.h"
#include "kernels/abi/pixel_encode.h"
#include "tests/compiler/host/program.h"
#include "util/random.h"

#define WIDTH 75
#define HEIGHT 5
#define ITEMS_X 88
#define ITEMS_Y 7
#define MAX_PIXEL_BYTES 16
#define STORED_VALUES 270000
#define PITCH ((WIDTH + 3) * MAX_PIXEL_BYTES)

/* The launch overhangs the image on all sides. Rows take turns at whole runs, reversed ones, and ones with gaps. */
static const char source[] =
        "#define COPY(name, suffix, type, change) \\\n"
        "kernel void name(write_only image2d_t out, read_only image2d_t in, global type *colors) { \\\n"
        "  int x = get_global_id(0) - 8, y = get_global_id(1) - 1; \\\n"
        "  type color = read_image##suffix(in, (int2)(y % 3 == 1 ? 70 - x : x, y)); \\\n"
        "  colors[get_global_id(1) * get_global_size(0) + get_global_id(0)] = color; \\\n"
        "  if (y != 3 || x % 5) write_image##suffix(out, (int2)(y % 3 == 2 ? 70 - x : x, y), change); }\n"
        "COPY(floats, f, float4, isnan(color) ? 0.3f : color.wzxy * 2 - 0.5f)\n"
        "COPY(ints, i, int4, as_int4(as_uint4(color.wzxy) * 2))\n"
        "COPY(uints, ui, uint4, color.wzxy * 2)\n";

struct result {
	uint8_t pixels[HEIGHT + 1][PITCH];
	uint32_t colors[ITEMS_Y][ITEMS_X][4];
};

static const struct {
	uint32_t type, bytes;
	const char *kernel;
} types[] = {
	{ CL_UNORM_INT8, 1, "floats" },   { CL_UNORM_INT16, 2, "floats" },   { CL_SNORM_INT8, 1, "floats" },
	{ CL_SNORM_INT16, 2, "floats" },  { CL_HALF_FLOAT, 2, "floats" },    { CL_FLOAT, 4, "floats" },
	{ CL_SIGNED_INT8, 1, "ints" },    { CL_SIGNED_INT16, 2, "ints" },    { CL_SIGNED_INT32, 4, "ints" },
	{ CL_UNSIGNED_INT8, 1, "uints" }, { CL_UNSIGNED_INT16, 2, "uints" }, { CL_UNSIGNED_INT32, 4, "uints" },
};

static const struct {
	uint32_t order, channels;
} orders[] = {
	{ CL_R, 1 },  { CL_A, 1 },    { CL_INTENSITY, 1 }, { CL_LUMINANCE, 1 },
	{ CL_RG, 2 }, { CL_RGBA, 4 }, { CL_BGRA, 4 },      { CL_sRGBA, 4 },
};

static void copy_image(const struct program *program, size_t type, size_t order, struct result *result)
{
	static uint8_t pixels[HEIGHT][PITCH];
	struct random random = { 1 };
	for (size_t i = 0; i < sizeof(pixels); i++)
		((uint8_t *)pixels)[i] = random_next(&random);
	struct image_descriptor in = {
		.pixels = (uintptr_t)pixels,
		.pitch_bytes = { (uint64_t)orders[order].channels * types[type].bytes, sizeof(pixels[0]),
		                 sizeof(pixels) },
		.size = { WIDTH, HEIGHT, 1 },
		.channel_order = orders[order].order,
		.channel_type = types[type].type,
		.channel_count = orders[order].channels,
		.channel_bytes = types[type].bytes,
	};
	struct image_descriptor out = in;
	out.pixels = (uintptr_t)result->pixels;
	memset(result, 0x55, sizeof(*result));
	RUN(program, types[type].kernel, ((struct range){ .grid = { ITEMS_X, ITEMS_Y }, .group = { 44 } }), &out, &in,
	    result->colors);
}

static void compare_with_scalar_code(const char *target)
{
	struct program scalar = program_build(source, target, "-cl-opt-disable");
	struct program vector = program_build(source, target, NULL);
	for (size_t type = 0; type < ARRAY_SIZE(types); type++) {
		for (size_t order = 0; order < ARRAY_SIZE(orders); order++) {
			if (orders[order].order == CL_sRGBA && types[type].type != CL_UNORM_INT8)
				continue;
			static struct result expected, actual;
			copy_image(&scalar, type, order, &expected);
			copy_image(&vector, type, order, &actual);
			if (memcmp(&expected, &actual, sizeof(actual)) != 0)
				fail_msg("order %#x with type %#x differs", orders[order].order, types[type].type);
		}
	}
	program_free(&scalar);
	program_free(&vector);
}

/* The scalar and the vector code share their rounding, so it is held against that of clEnqueueFillImage. */
static void floats_are_stored_as_a_fill_stores_them(void **state)
{
	(void)state;
	static const float specials[] = { NAN, -NAN, INFINITY, -INFINITY, -0.0F, 0x1p-149F, 0x1p30F, -0x1p30F };
	static const float scales[] = { UINT8_MAX, UINT16_MAX, INT8_MAX, INT16_MAX };
	static float values[STORED_VALUES];
	static uint16_t pixels[STORED_VALUES];
	struct program program = program_build("kernel void k(write_only image1d_t out, global float *values) {"
	                                       "write_imagef(out, (int)get_global_id(0), values[get_global_id(0)]); }",
	                                       "host", NULL);
	for (size_t t = 0; t < ARRAY_SIZE(scales); t++) {
		for (int i = 0; i < STORED_VALUES; i++) /* every other one is halfway between two levels */
			values[i] = ((float)i - STORED_VALUES / 2.0F) / 2 / scales[t];
		memcpy(values, specials, sizeof(specials));
		struct image_descriptor out = {
			.pixels = (uintptr_t)pixels,
			.pitch_bytes = { types[t].bytes },
			.size = { STORED_VALUES, 1, 1 },
			.channel_order = CL_R,
			.channel_type = types[t].type,
			.channel_count = 1,
			.channel_bytes = types[t].bytes,
		};
		RUN(&program, "k", ((struct range){ .grid = { STORED_VALUES }, .group = { 44 } }), &out, values);
		for (size_t i = 0; i < STORED_VALUES; i++) {
			uint32_t expected = encode_float(types[t].type, values[i]);
			assert_memory_equal((char *)pixels + i * types[t].bytes, &expected, types[t].bytes);
		}
	}
	program_free(&program);
}

static void every_format_agrees_with_sse(void **state)
{
	(void)state;
	compare_with_scalar_code("x86-64");
}

static void every_format_agrees_on_this_processor(void **state)
{
	(void)state;
	compare_with_scalar_code("host");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(floats_are_stored_as_a_fill_stores_them),
		cmocka_unit_test(every_format_agrees_with_sse),
		cmocka_unit_test(every_format_agrees_on_this_processor),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
