/* Every sampler on every kind of image, against a model. */
#include <math.h>

#include "sampling.cl.h"
#include "tests/clshim/images/fixture.h"
#include "util/random.h"

#define POINTS 128
#define MAX_TEXELS (8 * 4 * 2)

struct kind {
	const char *kernel;
	cl_image_desc desc;
	int dimensions, size[3];
};

struct mode {
	cl_bool normalized;
	cl_addressing_mode addressing;
	cl_filter_mode filter;
};

/* Sizes are powers of two and points are sixty-fourths, so that no rounding decides between two texels. */
static const struct kind kinds[] = {
	{ "sample_image2d_t", { CL_MEM_OBJECT_IMAGE2D, 8, .image_height = 4 }, 2, { 8, 4, 1 } },
	{ "sample_image1d_t", { CL_MEM_OBJECT_IMAGE1D, .image_width = 8 }, 1, { 8, 1, 1 } },
	{ "sample_image1d_array_t", { CL_MEM_OBJECT_IMAGE1D_ARRAY, 8, .image_array_size = 4 }, 1, { 8, 4, 1 } },
	{ "sample_image2d_array_t", { CL_MEM_OBJECT_IMAGE2D_ARRAY, 8, 4, .image_array_size = 2 }, 2, { 8, 4, 2 } },
	{ "sample_image3d_t", { CL_MEM_OBJECT_IMAGE3D, 8, 4, .image_depth = 2 }, 3, { 8, 4, 2 } },
};

static cl_program program;
static float texels[MAX_TEXELS];
static cl_float4 *points;
static float *sampled;

/* The texel that an endless row has at `index`, or -1 for the border. */
static int texel_at(cl_addressing_mode addressing, int index, int size)
{
	int in_period = (index % (2 * size) + 2 * size) % (2 * size);
	switch (addressing) {
	case CL_ADDRESS_REPEAT:
		return in_period % size;
	case CL_ADDRESS_MIRRORED_REPEAT:
		return in_period < size ? in_period : 2 * size - 1 - in_period;
	case CL_ADDRESS_CLAMP:
		return index >= 0 && index < size ? index : -1;
	default:
		return MAX(0, MIN(index, size - 1));
	}
}

/* How much of `texel` goes into a sample at `coordinate`, along one axis. */
static double share(const struct kind *kind, struct mode mode, int axis, double coordinate, int texel)
{
	int size = kind->size[axis];
	if (axis >= kind->dimensions)
		return texel == texel_at(CL_ADDRESS_CLAMP_TO_EDGE, (int)rint(coordinate), size);
	double position = mode.normalized ? coordinate * size : coordinate;
	if (mode.filter == CL_FILTER_NEAREST)
		return texel == texel_at(mode.addressing, (int)floor(position), size);
	int low = (int)floor(position - 0.5);
	double high_share = position - 0.5 - low;
	return (1 - high_share) * (texel == texel_at(mode.addressing, low, size)) +
	       high_share * (texel == texel_at(mode.addressing, low + 1, size));
}

static double model(const struct kind *kind, struct mode mode, cl_float4 at)
{
	double sum = 0;
	const float *texel = texels;
	for (int z = 0; z < kind->size[2]; z++)
		for (int y = 0; y < kind->size[1]; y++)
			for (int x = 0; x < kind->size[0]; x++)
				sum += *texel++ * share(kind, mode, 0, at.s[0], x) * share(kind, mode, 1, at.s[1], y) *
				       share(kind, mode, 2, at.s[2], z);
	return sum;
}

static void check_samples(cl_kernel kernel, const struct kind *kind, struct mode passed, struct mode expected)
{
	struct random random = { passed.addressing };
	int reach = expected.normalized ? 2 : 10;
	for (int i = 0; i < POINTS; i++)
		for (int axis = 0; axis < 3; axis++)
			points[i].s[axis] = (float)(2 * random_below(&random, 64 * reach) + 1) / 64 - (float)reach;

	cl_int error;
	cl_sampler_properties properties[] = {
		CL_SAMPLER_NORMALIZED_COORDS,
		passed.normalized,
		CL_SAMPLER_ADDRESSING_MODE,
		passed.addressing,
		CL_SAMPLER_FILTER_MODE,
		passed.filter,
		0,
	};
	cl_sampler sampler = clCreateSamplerWithProperties(cl.context, properties, &error);
	assert_cl(error);
	cl_mem image = make_image(CL_MEM_COPY_HOST_PTR, (cl_image_format){ CL_R, CL_FLOAT }, kind->desc, texels);
	cl_test_set(kernel, 0, cl_mem, image);
	cl_test_set(kernel, 1, cl_sampler, sampler);
	cl_test_set_svm(kernel, 2, points);
	cl_test_set_svm(kernel, 3, sampled);
	cl_test_run(kernel, POINTS, 0);

	for (int i = 0; i < POINTS; i++)
		if (!(fabs(sampled[i] - model(kind, expected, points[i])) < 1e-4))
			fail_msg("%s, sampler %u 0x%x 0x%x, at (%g, %g, %g): %g, not %g", kind->kernel,
			         expected.normalized, expected.addressing, expected.filter, points[i].s[0],
			         points[i].s[1], points[i].s[2], sampled[i], model(kind, expected, points[i]));
	assert_cl(clReleaseMemObject(image));
	assert_cl(clReleaseSampler(sampler));
}

static void sampler_arguments_follow_the_model(void **state)
{
	(void)state;
	for (const struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		cl_kernel kernel = cl_test_kernel(program, kind->kernel);
		for (cl_addressing_mode addressing = CL_ADDRESS_NONE; addressing <= CL_ADDRESS_MIRRORED_REPEAT;
		     addressing++) {
			for (int variant = 0; variant < 4; variant++) {
				struct mode mode = { variant & 1, addressing,
					             variant & 2 ? CL_FILTER_LINEAR : CL_FILTER_NEAREST };
				if (mode.normalized || addressing < CL_ADDRESS_REPEAT)
					check_samples(kernel, kind, mode, mode);
			}
		}
	}
}

static void a_sampler_constant_follows_the_model(void **state)
{
	(void)state;
	check_samples(cl_test_kernel(program, "sample_with_constant"), &kinds[0],
	              (struct mode){ CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST },
	              (struct mode){ CL_TRUE, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR });
}

static void wrong_samplers_are_refused(void **state)
{
	(void)state;
	static const cl_sampler_properties wrong[][3] = {
		{ CL_SAMPLER_ADDRESSING_MODE, CL_FILTER_LINEAR },
		{ CL_SAMPLER_FILTER_MODE, CL_ADDRESS_CLAMP },
		{ CL_SAMPLER_NORMALIZED_COORDS, 2 },
		{ CL_SAMPLER_CONTEXT, 1 },
	};
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		cl_int error;
		assert_null(clCreateSamplerWithProperties(cl.context, wrong[i], &error));
		assert_cl_error(error, CL_INVALID_VALUE);
	}
	cl_kernel kernel = cl_test_kernel(program, kinds[0].kernel);
	assert_cl_error(clSetKernelArg(kernel, 1, sizeof(cl_sampler), &cl.queue), CL_INVALID_SAMPLER);
	assert_cl_error(clSetKernelArg(kernel, 1, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER);
}

static int set_up(void **state)
{
	int status = cl_test_setup(state);
	program = cl_test_program(sampling_cl, NULL);
	points = cl_test_svm(POINTS * sizeof(*points));
	sampled = cl_test_svm(POINTS * sizeof(*sampled));
	struct random random = { 1 };
	for (int i = 0; i < MAX_TEXELS; i++)
		texels[i] = (float)(1 + random_below(&random, 99));
	return status;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sampler_arguments_follow_the_model),
		cmocka_unit_test(a_sampler_constant_follows_the_model),
		cmocka_unit_test(wrong_samplers_are_refused),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
