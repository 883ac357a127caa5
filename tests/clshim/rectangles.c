/* The rectangle transfers, against a byte-wise model. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/opencl.h"
#include "util/random.h"

#define BYTES 8192
#define SHAPES 300
#define SUB_BUFFER_ORIGIN 256

struct side {
	size_t origin[3];
	size_t row_pitch, slice_pitch; /* as given to OpenCL, so perhaps 0 */
};

static struct random rng = { 1 };

static size_t offset_of(const struct side *side, const size_t region[3], size_t n)
{
	size_t row_pitch = side->row_pitch ? side->row_pitch : region[0];
	size_t slice_pitch = side->slice_pitch ? side->slice_pitch : row_pitch * region[1];
	size_t x = n % region[0], y = n / region[0] % region[1], z = n / region[0] / region[1];
	return (side->origin[2] + z) * slice_pitch + (side->origin[1] + y) * row_pitch + side->origin[0] + x;
}

static size_t volume(const size_t region[3])
{
	return region[0] * region[1] * region[2];
}

static void model_copy(uint8_t *to, const struct side *to_side, const uint8_t *from, const struct side *from_side,
                       const size_t region[3])
{
	for (size_t n = 0; n < volume(region); n++)
		to[offset_of(to_side, region, n)] = from[offset_of(from_side, region, n)];
}

static void randomize(uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		bytes[i] = random_next(&rng);
}

static void random_region(size_t region[3])
{
	region[0] = 1 + random_below(&rng, 24);
	region[1] = 1 + random_below(&rng, 5);
	region[2] = 1 + random_below(&rng, 4);
}

static void random_origin(struct side *side)
{
	side->origin[0] = random_below(&rng, 30);
	side->origin[1] = random_below(&rng, 4);
	side->origin[2] = random_below(&rng, 3);
}

/* Each pitch is zero, tight or padded. */
static struct side random_side(const size_t region[3])
{
	struct side side;
	random_origin(&side);
	size_t row_pitch = region[0] + (random_below(&rng, 2) ? random_below(&rng, 40) : 0);
	size_t rows = region[1] + (random_below(&rng, 2) ? random_below(&rng, 6) : 0);
	side.row_pitch = row_pitch == region[0] && random_below(&rng, 2) ? 0 : row_pitch;
	side.slice_pitch = rows == region[1] && random_below(&rng, 2) ? 0 : rows * row_pitch;
	return side;
}

static cl_mem make_buffer(size_t kind)
{
	static uint8_t host_memory[2][BYTES + 1];
	static size_t uses;
	if (kind == 0)
		return cl_test_buffer(CL_MEM_READ_WRITE, BYTES, NULL);
	if (kind == 1)
		return cl_test_buffer(CL_MEM_ALLOC_HOST_PTR, BYTES, NULL);
	if (kind == 2)
		return cl_test_buffer(CL_MEM_USE_HOST_PTR, BYTES, host_memory[uses++ % 2] + 1);
	return cl_test_sub_buffer(cl_test_buffer(0, 2 * (size_t)BYTES, NULL), 0, SUB_BUFFER_ORIGIN, BYTES);
}

static void fill_randomly(cl_mem buffer, uint8_t *model)
{
	randomize(model, BYTES);
	assert_cl(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, BYTES, model, 0, NULL, NULL));
}

static void assert_holds(cl_mem buffer, const uint8_t *model)
{
	uint8_t actual[BYTES];
	cl_test_read(buffer, actual, BYTES);
	assert_int_equal(memcmp(actual, model, BYTES), 0);
}

static cl_int copy(cl_mem to, const struct side *to_side, cl_mem from, const struct side *from_side,
                   const size_t region[3])
{
	return clEnqueueCopyBufferRect(cl.queue, from, to, from_side->origin, to_side->origin, region,
	                               from_side->row_pitch, from_side->slice_pitch, to_side->row_pitch,
	                               to_side->slice_pitch, 0, NULL, NULL);
}

static cl_int read_into(void *to, const struct side *host, cl_mem buffer, const struct side *side,
                        const size_t region[3])
{
	return clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, side->origin, host->origin, region, side->row_pitch,
	                               side->slice_pitch, host->row_pitch, host->slice_pitch, to, 0, NULL, NULL);
}

static void the_pitches_are_honoured(void **state)
{
	(void)state;
	int numbers[32], seen[9];
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		numbers[i] = (int)i;
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(numbers), numbers);
	const struct side tight = { 0 };

	struct side side = { { sizeof(int), 0, 3 }, 4 * sizeof(int), 8 * sizeof(int) };
	assert_cl(read_into(seen, &tight, buffer, &side, (size_t[]){ 3 * sizeof(int), 2, 1 }));
	assert_memory_equal(seen, ((int[]){ 25, 26, 27, 29, 30, 31 }), 6 * sizeof(int));

	side = (struct side){ { sizeof(int), 1, 0 }, 4 * sizeof(int), 8 * sizeof(int) };
	assert_cl(read_into(seen, &tight, buffer, &side, (size_t[]){ 3 * sizeof(int), 1, 3 }));
	assert_memory_equal(seen, ((int[]){ 5, 6, 7, 13, 14, 15, 21, 22, 23 }), 9 * sizeof(int));
}

/* Bytes travel from the host to one buffer, to another, and back to the host. */
static void check_round_trips(cl_mem first, cl_mem second)
{
	static uint8_t source[BYTES], first_model[BYTES], second_model[BYTES], result[BYTES], result_model[BYTES];
	randomize(source, BYTES);
	fill_randomly(first, first_model);
	fill_randomly(second, second_model);
	for (int shape = 0; shape < SHAPES; shape++) {
		size_t region[3];
		random_region(region);
		struct side a = random_side(region), b = random_side(region), c = random_side(region),
		            d = random_side(region);
		assert_cl(clEnqueueWriteBufferRect(cl.queue, first, CL_FALSE, b.origin, a.origin, region, b.row_pitch,
		                                   b.slice_pitch, a.row_pitch, a.slice_pitch, source, 0, NULL, NULL));
		model_copy(first_model, &b, source, &a, region);
		assert_holds(first, first_model);
		assert_cl(copy(second, &c, first, &b, region));
		model_copy(second_model, &c, first_model, &b, region);
		assert_holds(second, second_model);
		assert_cl(read_into(result, &d, second, &c, region));
		model_copy(result_model, &d, second_model, &c, region);
		assert_int_equal(memcmp(result, result_model, BYTES), 0);
	}
}

static void random_shapes_match_the_model_in_every_kind_of_buffer(void **state)
{
	(void)state;
	for (size_t kind = 0; kind < 4; kind++)
		check_round_trips(make_buffer(kind), make_buffer((kind + 1) % 4));
}

static bool model_overlaps(const struct side *a, const struct side *b, const size_t region[3])
{
	bool used[BYTES] = { false }, overlaps = false;
	for (size_t n = 0; n < volume(region); n++)
		used[offset_of(a, region, n)] = true;
	for (size_t n = 0; n < volume(region); n++)
		overlaps |= used[offset_of(b, region, n)];
	return overlaps;
}

static void only_a_true_overlap_is_refused(void **state)
{
	(void)state;
	static uint8_t model[BYTES];
	cl_mem buffer = make_buffer(0);
	cl_mem alias = cl_test_sub_buffer(buffer, 0, 0, BYTES);
	fill_randomly(buffer, model);
	int refused = 0;
	for (int shape = 0; shape < SHAPES; shape++) {
		size_t region[3];
		random_region(region);
		/* Only two objects may differ in both pitches. */
		bool through_alias = shape % 2;
		struct side from = random_side(region), to = through_alias ? random_side(region) : from;
		random_origin(&to);
		bool overlaps = model_overlaps(&from, &to, region);
		assert_cl_error(copy(through_alias ? alias : buffer, &to, buffer, &from, region),
		                overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS);
		if (!overlaps)
			model_copy(model, &to, model, &from, region);
		assert_holds(buffer, model);
		refused += overlaps;
	}
	assert_in_range(refused, SHAPES / 10, SHAPES - SHAPES / 10);
}

static void a_rectangle_for_several_threads_matches_the_model(void **state)
{
	(void)state;
	const size_t region[3] = { 1001, 700, 4 }, bytes = (size_t)4 << 20;
	const struct side side = { { 3, 2, 0 }, 1030, (size_t)1030 * 800 }, host = { { 1, 0, 1 }, 1002, 0 };
	uint8_t *source = test_malloc(bytes), *result = test_calloc(bytes, 1), *model = test_calloc(bytes, 1);
	randomize(source, bytes);
	assert_cl(read_into(result, &host, cl_test_buffer(CL_MEM_COPY_HOST_PTR, bytes, source), &side, region));
	model_copy(model, &host, source, &side, region);
	assert_int_equal(memcmp(result, model, bytes), 0);
	test_free(source);
	test_free(result);
	test_free(model);
}

static void shapes_that_do_not_fit_are_refused(void **state)
{
	(void)state;
	cl_mem buffer = cl_test_buffer(0, 64, NULL);
	const size_t region[3] = { 4, 2, 2 };
	const struct side tight = { 0 };
	const struct side bad[] = {
		{ { 49, 0, 0 }, 0, 0 }, /* one byte too far */
		{ { 0, 0, 0 }, 3, 0 },        { { 0, 0, 0 }, 4, 4 },
		{ { 0, 0, 0 }, 4, 9 },        { { 0, SIZE_MAX / 4 + 1, 0 }, 4, 0 }, /* wraps to 0 */
		{ { SIZE_MAX, 0, 0 }, 0, 0 }, { { 0, 0, 0 }, SIZE_MAX / 2 + 1, 0 },
	};
	uint8_t result[16];
	assert_cl(read_into(result, &tight, buffer, &(struct side){ .origin = { 48 } }, region));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_cl_error(read_into(result, &tight, buffer, &bad[i], region), CL_INVALID_VALUE);
	assert_cl_error(read_into(result, &tight, buffer, &tight, (size_t[]){ 4, 0, 1 }), CL_INVALID_VALUE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_pitches_are_honoured),
		cmocka_unit_test(random_shapes_match_the_model_in_every_kind_of_buffer),
		cmocka_unit_test(only_a_true_overlap_is_refused),
		cmocka_unit_test(a_rectangle_for_several_threads_matches_the_model),
		cmocka_unit_test(shapes_that_do_not_fit_are_refused),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
