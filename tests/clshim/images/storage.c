/* Where an image's pixels lie: transfers with pitches, views of buffers, and kernels that write. */
#include <string.h>

#include "storage.cl.h"
#include "tests/clshim/images/fixture.h"
#include "util/random.h"

#define SIDE 5
#define MAX_PADDING 2
#define PADDED_PIXELS ((SIDE + MAX_PADDING) * (SIDE + MAX_PADDING) * SIDE)
#define SHAPES_PER_KIND 20

static const cl_image_format words = { CL_R, CL_UNSIGNED_INT32 };
static cl_program program;

/* An image, and what it should hold. */
struct subject {
	cl_mem image;
	size_t size[3];
	bool layers_are_rows, has_slices;
	uint32_t model[SIDE][SIDE][SIDE];
	uint32_t host[PADDED_PIXELS];
};

/* Host memory as a call is told of it, in bytes, and its steps along the image's axes, in pixels. */
struct layout {
	size_t row_pitch, slice_pitch;
	size_t steps[3];
};

static struct layout layout_of_pitches(const struct subject *subject, size_t row_pitch, size_t slice_pitch)
{
	size_t row = row_pitch / sizeof(uint32_t), slice = slice_pitch / sizeof(uint32_t);
	return (struct layout){ row_pitch,
		                subject->has_slices ? slice_pitch : 0,
		                { 1, subject->layers_are_rows ? slice : row, slice } };
}

static struct layout random_layout(const struct subject *subject, const size_t region[3], struct random *random)
{
	size_t row_padding = random_below(random, MAX_PADDING + 1),
	       slice_padding = random_below(random, MAX_PADDING + 1);
	size_t row_pitch = (region[0] + row_padding) * sizeof(uint32_t);
	size_t rows = (subject->layers_are_rows ? 1 : region[1]) + slice_padding;
	struct layout layout = layout_of_pitches(subject, row_pitch, row_pitch * rows);
	if (!row_padding && !slice_padding)
		layout.row_pitch = layout.slice_pitch = 0;
	return layout;
}

static void fill_randomly(uint32_t pixels[PADDED_PIXELS], struct random *random)
{
	for (size_t i = 0; i < PADDED_PIXELS; i++)
		pixels[i] = (uint32_t)random_next(random);
}

enum action {
	COPY_TO_MODEL,
	COMPARE_WITH_MODEL
};

static void visit(struct subject *subject, enum action action, const size_t origin[3], const size_t region[3],
                  const uint32_t *pixels, struct layout layout)
{
	for (size_t i = 0; i < region[0] * region[1] * region[2]; i++) {
		size_t x = i % region[0], y = i / region[0] % region[1], z = i / region[0] / region[1];
		uint32_t *in_model = &subject->model[origin[2] + z][origin[1] + y][origin[0] + x];
		uint32_t pixel = pixels[x * layout.steps[0] + y * layout.steps[1] + z * layout.steps[2]];
		if (action == COPY_TO_MODEL)
			*in_model = pixel;
		else
			assert_int_equal(pixel, *in_model);
	}
}

static void create_subject(struct subject *subject, cl_mem_object_type type, cl_mem_flags flags, struct random *random)
{
	bool layers_are_rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
	bool three_axes = type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
	*subject = (struct subject){
		.size = { SIDE, type == CL_MEM_OBJECT_IMAGE1D ? 1 : SIDE, three_axes ? SIDE : 1 },
		.layers_are_rows = layers_are_rows,
		.has_slices = three_axes || layers_are_rows,
	};
	struct layout layout = random_layout(subject, subject->size, random);
	fill_randomly(subject->host, random);
	visit(subject, COPY_TO_MODEL, no_offset, subject->size, subject->host, layout);
	cl_image_desc desc = {
		type, SIDE, SIDE, SIDE, SIDE, layout.row_pitch, .image_slice_pitch = layout.slice_pitch
	};
	subject->image = make_image(flags, words, desc, subject->host);
}

static void random_region(const struct subject *subject, size_t origin[3], size_t region[3], struct random *random)
{
	for (int axis = 0; axis < 3; axis++) {
		origin[axis] = random_below(random, subject->size[axis]);
		region[axis] = 1 + random_below(random, subject->size[axis] - origin[axis]);
	}
}

static void write_and_fill(struct subject *subject, struct random *random)
{
	size_t origin[3], region[3];
	uint32_t pixels[PADDED_PIXELS];
	fill_randomly(pixels, random);
	random_region(subject, origin, region, random);
	struct layout layout = random_layout(subject, region, random);
	assert_cl(clEnqueueWriteImage(cl.queue, subject->image, CL_TRUE, origin, region, layout.row_pitch,
	                              layout.slice_pitch, pixels, 0, NULL, NULL));
	visit(subject, COPY_TO_MODEL, origin, region, pixels, layout);

	random_region(subject, origin, region, random);
	assert_cl(clEnqueueFillImage(cl.queue, subject->image, pixels, origin, region, 0, NULL, NULL));
	visit(subject, COPY_TO_MODEL, origin, region, pixels, (struct layout){ 0 });
}

/* From image to buffer to image, and from that image to the first one's corner. */
static void copy_around(struct subject *subject, struct subject *other, cl_mem buffer, struct random *random)
{
	size_t origin[3], region[3];
	random_region(subject, origin, region, random);
	assert_cl(clEnqueueCopyImageToBuffer(cl.queue, subject->image, buffer, origin, region, 8, 0, NULL, NULL));
	assert_cl(clEnqueueCopyBufferToImage(cl.queue, buffer, other->image, 8, origin, region, 0, NULL, NULL));
	assert_cl(clEnqueueCopyImage(cl.queue, other->image, subject->image, origin, no_offset, region, 0, NULL, NULL));
	memcpy(other->model, subject->model, sizeof(other->model));
	visit(subject, COPY_TO_MODEL, no_offset, region, &other->model[origin[2]][origin[1]][origin[0]],
	      (struct layout){ .steps = { 1, SIDE, SIDE * SIDE } });
}

static void read_and_map(struct subject *subject, struct random *random)
{
	uint32_t pixels[PADDED_PIXELS];
	struct layout layout = random_layout(subject, subject->size, random);
	assert_cl(clEnqueueReadImage(cl.queue, subject->image, CL_TRUE, no_offset, subject->size, layout.row_pitch,
	                             layout.slice_pitch, pixels, 0, NULL, NULL));
	visit(subject, COMPARE_WITH_MODEL, no_offset, subject->size, pixels, layout);

	cl_int error;
	size_t origin[3], region[3], row_pitch, slice_pitch;
	random_region(subject, origin, region, random);
	uint32_t *mapped = clEnqueueMapImage(cl.queue, subject->image, CL_TRUE, CL_MAP_READ, origin, region, &row_pitch,
	                                     &slice_pitch, 0, NULL, NULL, &error);
	assert_cl(error);
	visit(subject, COMPARE_WITH_MODEL, origin, region, mapped, layout_of_pitches(subject, row_pitch, slice_pitch));
	assert_cl(clEnqueueUnmapMemObject(cl.queue, subject->image, mapped, 0, NULL, NULL));
	assert_cl(clFinish(cl.queue));
}

static void transfers_follow_a_model(void **state)
{
	(void)state;
	static struct subject subject, other;
	struct random random = { 1 };
	cl_mem buffer = cl_test_buffer(0, sizeof(subject.host), NULL);
	for (cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D; type <= CL_MEM_OBJECT_IMAGE1D_ARRAY; type++) {
		for (int shape = 0; shape < SHAPES_PER_KIND; shape++) {
			create_subject(&subject, type, shape % 2 ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR, &random);
			create_subject(&other, type, CL_MEM_COPY_HOST_PTR, &random);
			write_and_fill(&subject, &random);
			copy_around(&subject, &other, buffer, &random);
			read_and_map(&subject, &random);
			assert_cl(clReleaseMemObject(subject.image));
			assert_cl(clReleaseMemObject(other.image));
		}
	}
}

static void a_kernel_changes_a_padded_buffer_through_an_image(void **state)
{
	(void)state;
	uint32_t rows[2][4] = { { 100, 200, 300, 7 }, { 400, 500, 600, 7 } };
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(rows), rows);
	cl_image_desc desc = { CL_MEM_OBJECT_IMAGE2D, 3, 2, .image_row_pitch = sizeof(rows[0]), .buffer = buffer };
	cl_mem image = make_image(0, words, desc, NULL);
	cl_kernel kernel = cl_test_kernel(program, "add_position");
	cl_test_set(kernel, 0, cl_mem, image);
	cl_test_run(kernel, 8, 0);
	cl_test_read(buffer, rows, sizeof(rows));
	assert_memory_equal(rows, ((uint32_t[]){ 100, 201, 302, 7, 410, 511, 612, 7 }), sizeof(rows));
	assert_cl(clReleaseMemObject(image));
}

static void a_kernel_writes_a_volume_in_host_memory(void **state)
{
	(void)state;
	static uint32_t numbers[24], volume[24];
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		numbers[i] = 3 * i + 1;
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(numbers), numbers);
	cl_mem from = make_image(0, words, (cl_image_desc){ CL_MEM_OBJECT_IMAGE1D_BUFFER, 24, .buffer = buffer }, NULL);
	cl_mem to = make_image(CL_MEM_USE_HOST_PTR, words,
	                       (cl_image_desc){ CL_MEM_OBJECT_IMAGE3D, 4, 3, .image_depth = 2 }, volume);
	cl_kernel kernel = cl_test_kernel(program, "number_volume");
	cl_test_set(kernel, 0, cl_mem, to);
	cl_test_set(kernel, 1, cl_mem, from);
	cl_test_run(kernel, 24, 0);
	assert_memory_equal(volume, numbers, sizeof(numbers));
	assert_cl(clReleaseMemObject(from));
	assert_cl(clReleaseMemObject(to));
}

static void a_kernel_queries_and_changes_depths(void **state)
{
	(void)state;
	static float depths[4][2][3] = { [3][1] = { 5, 6, 7 } };
	cl_image_desc desc = { CL_MEM_OBJECT_IMAGE2D_ARRAY, 3, 2, .image_array_size = 4 };
	cl_mem image = make_image(CL_MEM_USE_HOST_PTR, (cl_image_format){ CL_DEPTH, CL_FLOAT }, desc, depths);
	cl_kernel kernel = cl_test_kernel(program, "halve_depth");
	cl_test_set(kernel, 0, cl_mem, image);
	cl_test_run(kernel, 1, 0);
	assert_float_equal(depths[3][1][1], 6, 0);
	assert_float_equal(depths[3][1][2], 3.5, 0);
	assert_cl(clReleaseMemObject(image));
}

static cl_int creation_error(cl_image_desc desc)
{
	cl_int error;
	assert_null(clCreateImage(cl.context, 0, &words, &desc, NULL, &error));
	return error;
}

static void mistakes_are_refused(void **state)
{
	(void)state;
	cl_mem buffer = cl_test_buffer(0, 60, NULL);
	assert_cl_error(creation_error((cl_image_desc){ CL_MEM_OBJECT_IMAGE2D, .image_width = 4 }),
	                CL_INVALID_IMAGE_SIZE);
	assert_cl_error(creation_error((cl_image_desc){ CL_MEM_OBJECT_IMAGE2D, 4, 4, .buffer = buffer }),
	                CL_INVALID_IMAGE_DESCRIPTOR);
	assert_cl_error(creation_error((cl_image_desc){ CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 4 }),
	                CL_INVALID_IMAGE_DESCRIPTOR);

	cl_mem image = make_image(CL_MEM_READ_ONLY, words,
	                          (cl_image_desc){ CL_MEM_OBJECT_IMAGE2D, 4, .image_height = 4 }, NULL);
	size_t one[] = { 1, 1, 0 }, square[] = { 2, 2, 1 }, whole[] = { 4, 4, 1 };
	uint32_t pixels[16];
	assert_cl_error(clEnqueueReadImage(cl.queue, image, CL_TRUE, one, whole, 0, 0, pixels, 0, NULL, NULL),
	                CL_INVALID_VALUE);
	assert_cl_error(clEnqueueReadImage(cl.queue, image, CL_TRUE, one, square, 4, 0, pixels, 0, NULL, NULL),
	                CL_INVALID_VALUE);
	assert_cl_error(clEnqueueCopyImage(cl.queue, image, image, no_offset, one, square, 0, NULL, NULL),
	                CL_MEM_COPY_OVERLAP);
	assert_cl_error(clEnqueueCopyImageToBuffer(cl.queue, image, buffer, no_offset, whole, 0, 0, NULL, NULL),
	                CL_INVALID_VALUE);

	cl_kernel changes_2d = cl_test_kernel(program, "add_position"),
	          writes_3d = cl_test_kernel(program, "number_volume");
	assert_cl_error(clSetKernelArg(changes_2d, 0, sizeof(cl_mem), &image), CL_INVALID_ARG_VALUE);
	assert_cl_error(clSetKernelArg(changes_2d, 0, sizeof(cl_mem), &buffer), CL_INVALID_MEM_OBJECT);
	assert_cl_error(clSetKernelArg(writes_3d, 0, sizeof(cl_mem), &image), CL_INVALID_MEM_OBJECT);
	assert_cl(clReleaseMemObject(image));
}

static int set_up(void **state)
{
	int status = cl_test_setup(state);
	program = cl_test_program(storage_cl, "-cl-std=CL3.0");
	return status;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(transfers_follow_a_model),
		cmocka_unit_test(a_kernel_changes_a_padded_buffer_through_an_image),
		cmocka_unit_test(a_kernel_writes_a_volume_in_host_memory),
		cmocka_unit_test(a_kernel_queries_and_changes_depths),
		cmocka_unit_test(mistakes_are_refused),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
