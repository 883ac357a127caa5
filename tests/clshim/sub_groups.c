/* Sub-group functions against the same in C, in groups of many shapes. TEST_OPTIONS are added to the build's. */
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sub_groups.cl.h"
#include "tests/support/opencl.h"

#define RESULTS 8
#define MAX_GROUP 256
#define MAX_ITEMS 512
#define MAX_LANES 64

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is being declared
#define for_each_lane(lane, lanes)                                                                                     \
	for (unsigned lane = 0; (lane) < MAX_LANES; (lane)++)                                                          \
		if ((lanes) >> (lane) & 1)
// NOLINTEND(bugprone-macro-parentheses)

static const struct shape {
	size_t size[3], group[3], offset[3];
} shapes[] = {
	{ { 256, 1, 1 }, { 128, 1, 1 }, { 0 } },
	{ { 170, 1, 1 }, { 100, 1, 1 }, { 5 } },
	{ { 7, 1, 1 }, { 3, 1, 1 }, { 0 } },
	{ { 32, 7, 1 }, { 16, 5, 1 }, { 0, 9 } },
	{ { 50, 4, 1 }, { 40, 3, 1 }, { 0 } },
	{ { 7, 6, 5 }, { 5, 4, 3 }, { 1, 2, 3 } },
	{ { 96, 1, 1 }, { 64, 1, 1 }, { 0xffffffe8UL } },
};

struct group {
	uint32_t items, enqueued_items;
	uint32_t x[MAX_GROUP], *out[MAX_GROUP];
	uint64_t global_id[MAX_GROUP];
};

struct sub_group {
	const struct group *group;
	uint32_t id, size;
	uint64_t all;
	const uint32_t *x;
	uint32_t *const *out;
};

static cl_program program;
static size_t width;

static size_t ask(cl_kernel kernel, cl_kernel_sub_group_info name, const size_t *input, size_t count)
{
	size_t answer;
	assert_cl(clGetKernelSubGroupInfo(kernel, cl.device, name, count * sizeof(size_t), input, sizeof(answer),
	                                  &answer, NULL));
	return answer;
}

static int setup(void **state)
{
	cl_test_setup(state);
	char options[128];
	const char *more = getenv("TEST_OPTIONS");
	snprintf(options, sizeof(options), "-cl-std=CL3.0 -DRESULTS=%d %s", RESULTS, more ? more : "");
	program = cl_test_program(sub_groups_cl, options);
	width = ask(cl_test_kernel(program, "ids"), CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, &(size_t){ MAX_GROUP },
	            1);
	return 0;
}

static void model_group(const struct group *group, void (*model)(const struct sub_group *))
{
	for (uint32_t first = 0; first < group->items; first += width) {
		uint32_t size = MIN(width, group->items - first);
		model(&(struct sub_group){ group, first / width, size, UINT64_MAX >> (MAX_LANES - size),
		                           group->x + first, group->out + first });
	}
}

static void model_launch(const struct shape *shape, const uint32_t *in, uint32_t *out,
                         void (*model)(const struct sub_group *))
{
	const size_t *size = shape->size, *side = shape->group;
	size_t across = divide_up(size[0], side[0]), down = divide_up(size[1], side[1]);
	for (size_t number = 0; number < across * down * divide_up(size[2], side[2]); number++) {
		struct group group = { .enqueued_items = side[0] * side[1] * side[2] };
		for (size_t i = 0; i < size[0] * size[1] * size[2]; i++) {
			size_t x = i % size[0], y = i / size[0] % size[1], z = i / size[0] / size[1];
			if ((z / side[2] * down + y / side[1]) * across + x / side[0] != number)
				continue;
			group.x[group.items] = in[i];
			group.global_id[group.items] = shape->offset[0] + x;
			group.out[group.items++] = out + i * RESULTS;
		}
		model_group(&group, model);
	}
}

static void expect_like(const char *name, void (*model)(const struct sub_group *))
{
	cl_kernel kernel = cl_test_kernel(program, name);
	uint32_t *in = cl_test_svm(sizeof(uint32_t[MAX_ITEMS])),
	         *out = cl_test_svm(sizeof(uint32_t[MAX_ITEMS][RESULTS]));
	cl_test_set_svm(kernel, 0, in);
	cl_test_set_svm(kernel, 1, out);
	unsigned seed = 1;
	for (const struct shape *shape = shapes; shape < shapes + ARRAY_SIZE(shapes); shape++) {
		uint32_t expected[MAX_ITEMS * RESULTS] = { 0 };
		memset(out, 0, sizeof(expected));
		for (size_t i = 0; i < MAX_ITEMS; i++)
			in[i] = rand_r(&seed);
		assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 3, shape->offset, shape->size, shape->group, 0, NULL,
		                                 NULL));
		assert_cl(clFinish(cl.queue));
		model_launch(shape, in, expected, model);
		for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
			if (out[i] != expected[i])
				fail_msg("shape %td, work-item %zu, result %zu: %#x, not %#x", shape - shapes,
				         i / RESULTS, i % RESULTS, out[i], expected[i]);
	}
}

static uint64_t below(unsigned lane)
{
	return (UINT64_C(1) << lane) - 1;
}

static uint32_t sum_of(const uint32_t *values, uint64_t lanes)
{
	uint32_t sum = 0;
	for_each_lane (lane, lanes)
		sum += values[lane];
	return sum;
}

static uint64_t with_remainder(const struct sub_group *s, uint32_t divisor, uint32_t remainder)
{
	uint64_t lanes = 0;
	for_each_lane (lane, s->all)
		lanes |= (uint64_t)(s->x[lane] % divisor == remainder) << lane;
	return lanes;
}

static void model_ids(const struct sub_group *s)
{
	const uint32_t enqueued = s->group->enqueued_items;
	for_each_lane (lane, s->all)
		memcpy(s->out[lane],
		       (uint32_t[RESULTS]){ lane, s->id, s->size, MIN(width, enqueued),
		                            divide_up(s->group->items, width), divide_up(enqueued, width) },
		       sizeof(uint32_t[RESULTS]));
}

static void model_together(const struct sub_group *s)
{
	int least = INT8_MAX;
	uint32_t sum = 0;
	for_each_lane (lane, s->all) {
		uint32_t *out = s->out[lane];
		out[0] = s->x[s->size - 1];
		out[1] = sum_of(s->x, s->all);
		out[2] = least;
		least = MIN(least, (int8_t)s->x[lane]);
		out[3] = sum += s->x[lane] % 1000;
		out[4] = s->x[s->x[lane] % s->size];
		out[5] = (uint16_t)s->x[s->size / 2];
		out[6] = (with_remainder(s, 16, 0) != 0) + 2 * !with_remainder(s, 16, 1);
		out[7] = s->group->global_id[s->id * width + lane] >> 31;
	}
}

static void model_apart(const struct sub_group *s)
{
	uint64_t thirds = with_remainder(s, 3, 0), others = s->all & ~thirds,
	         staying = others & ~with_remainder(s, 5, 0);
	uint64_t rejoined = thirds | staying, odd = rejoined & with_remainder(s, 2, 1);
	for_each_lane (lane, s->all)
		s->out[lane][0] = s->x[__builtin_ctzll(thirds >> lane & 1 ? thirds : others)];
	for_each_lane (lane, thirds)
		for_each_lane (other, thirds)
			s->out[lane][1] = MAX(s->out[lane][1], s->x[other] % 1000);
	uint32_t product = 1;
	for_each_lane (lane, staying) {
		s->out[lane][1] = product;
		product *= s->x[lane];
		s->out[lane][2] = !(staying & below(lane));
	}
	for_each_lane (lane, rejoined) {
		uint32_t *out = s->out[lane];
		out[3] = odd;
		out[4] = odd >> 32;
		out[5] = __builtin_popcountll(odd & below(lane));
		for_each_lane (other, rejoined & UINT64_C(15) << lane / 4 * 4)
			out[6] ^= s->x[other];
		out[7] = sum_of(s->x, rejoined & below(lane)) + s->x[lane];
	}
}

static void model_in_loops(const struct sub_group *s)
{
	for (uint32_t turn = 0; turn < 7; turn++) {
		uint64_t active = 0;
		for_each_lane (lane, s->all)
			active |= (uint64_t)(turn < s->x[lane] % 7 && !(s->x[lane] >> turn & 16)) << lane;
		for_each_lane (lane, active)
			s->out[lane][0] =
			        s->out[lane][0] * 3 + sum_of(s->x, active) + turn * __builtin_popcountll(active);
		for (uint32_t inner = 0; inner < 2; inner++) {
			active &= ~with_remainder(s, 3, inner);
			for_each_lane (lane, active)
				s->out[lane][1] = s->out[lane][1] * 3 + __builtin_popcountll(active & below(lane));
		}
	}
	for_each_lane (lane, s->all)
		s->out[lane][2] = s->size;
}

static void model_by_key(const struct sub_group *s)
{
	for_each_lane (lane, s->all) {
		uint32_t *out = s->out[lane];
		out[0] = out[1] = out[2] = __builtin_popcountll(with_remainder(s, 4, s->x[lane] % 4));
		out[3] = 3 * s->size;
	}
}

static uint32_t sum_of_items(const struct group *group, size_t first, size_t end)
{
	uint32_t sum = 0;
	for (size_t item = first; item < MIN(end, group->items); item++)
		sum += group->x[item];
	return sum;
}

static void model_through_memory(const struct sub_group *s)
{
	for_each_lane (lane, s->all) {
		s->out[(lane + s->id + 1) % s->size][0] = s->x[lane];
		s->out[lane][1] = sum_of_items(s->group, 0, s->size * width);
		s->out[lane][2] = sum_of_items(s->group, 0, MAX_GROUP);
	}
}

static void model_waiting(const struct sub_group *s)
{
	for_each_lane (lane, s->all)
		s->out[lane][0] = sum_of_items(s->group, s->id * width, MAX_GROUP);
}

static void model_jumping(const struct sub_group *s)
{
	static const uint32_t powers[] = { 1, 3, 9, 27 };
	for_each_lane (lane, s->all)
		for_each_lane (other, s->all)
			s->out[lane][0] += s->x[other] * powers[s->x[other] % 4];
}

static void model_roomy(const struct sub_group *s)
{
	for_each_lane (lane, s->all)
		s->out[lane][0] = sum_of(s->x, s->all);
}

#define MODELLED_TEST(test, kernel)                                                                                    \
	static void test(void **state)                                                                                 \
	{                                                                                                              \
		(void)state;                                                                                           \
		expect_like(#kernel, model_##kernel);                                                                  \
	}
MODELLED_TEST(sub_groups_are_runs_of_linear_ids, ids)
MODELLED_TEST(whole_and_partial_sub_groups_work_together, together)
MODELLED_TEST(only_those_in_a_branch_take_part, apart)
MODELLED_TEST(turns_of_a_loop_stay_apart, in_loops)
MODELLED_TEST(loops_keep_the_shape_of_their_source, by_key)
MODELLED_TEST(barriers_of_both_kinds_order_memory, through_memory)
MODELLED_TEST(a_sub_group_may_wait_for_another, waiting)
MODELLED_TEST(a_goto_may_lead_into_a_loop, jumping)
MODELLED_TEST(private_arrays_may_be_large, roomy)

static void a_reservation_in_a_pipe_is_the_sub_groups(void **state)
{
	(void)state;
	const size_t items = 3 * width;
	cl_mem pipe = clCreatePipe(cl.context, 0, sizeof(uint32_t), items, NULL, NULL);
	uint32_t *taken = cl_test_svm(items * sizeof(uint32_t));
	cl_kernel produce = cl_test_kernel(program, "produce"), consume = cl_test_kernel(program, "consume");
	cl_test_set(produce, 0, cl_mem, pipe);
	cl_test_set(consume, 0, cl_mem, pipe);
	cl_test_set_svm(consume, 1, taken);
	cl_test_run(produce, items, items);
	cl_test_run(consume, items, items);
	unsigned seen = 0;
	for (size_t i = 0; i < items; i++) {
		assert_int_equal(taken[i], taken[i - i % width] / width * width + i % width);
		seen |= 1u << taken[i] / width;
	}
	assert_int_equal(seen, 7);
	assert_cl(clReleaseMemObject(pipe));
}

static void expect_size_for_count(cl_kernel kernel, size_t count, size_t x, size_t y)
{
	size_t size[2];
	assert_cl(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizeof(count), &count,
	                                  sizeof(size), size, NULL));
	assert_int_equal(size[0], x);
	assert_int_equal(size[1], y);
}

static void the_host_can_ask_about_sub_groups(void **state)
{
	(void)state;
	cl_kernel any = cl_test_kernel(program, "ids"), fixed = cl_test_kernel(program, "fixed");
	cl_uint most;
	assert_cl(clGetDeviceInfo(cl.device, CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof(most), &most, NULL));
	assert_int_equal(ask(any, CL_KERNEL_MAX_NUM_SUB_GROUPS, NULL, 0), most);
	assert_int_equal(ask(fixed, CL_KERNEL_MAX_NUM_SUB_GROUPS, NULL, 0), 64 / width);
	assert_int_equal(ask(any, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, NULL, 0), 0);
	assert_int_equal(ask(any, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, (size_t[]){ 3, 2 }, 2), 6);
	assert_int_equal(ask(any, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, (size_t[]){ width + 1, 1, 2 }, 3), 3);
	expect_size_for_count(any, 2, 2 * width, 1);
	expect_size_for_count(any, most + 1, 0, 0);
	expect_size_for_count(any, SIZE_MAX / width + 2, 0, 0);
	expect_size_for_count(fixed, 64 / width, 32, 2);
	expect_size_for_count(fixed, 64 / width - 1, 0, 0);

	size_t four[4] = { 1, 1, 1, 1 };
	const size_t wrong_sizes[] = { 0, 4, sizeof(four) };
	for (size_t i = 0; i < ARRAY_SIZE(wrong_sizes); i++)
		assert_cl_error(clGetKernelSubGroupInfo(any, cl.device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE,
		                                        wrong_sizes[i], four, sizeof(size_t), four, NULL),
		                CL_INVALID_VALUE);
}

static void the_suggested_size_is_that_of_a_launch(void **state)
{
	(void)state;
	clGetKernelSuggestedLocalWorkSizeKHR_fn suggest =
	        clGetExtensionFunctionAddressForPlatform(cl.platform, "clGetKernelSuggestedLocalWorkSizeKHR");
	cl_kernel kernel = cl_test_kernel(
	        cl_test_program("kernel void k(global ulong *size) { if (!get_global_id(0) && !get_global_id(1))\n"
	                        "{ size[0] = get_local_size(0); size[1] = get_local_size(1); } }",
	                        NULL),
	        "k");
	size_t size[] = { 24, 70 }, suggested[2], *used = cl_test_svm(sizeof(suggested));
	assert_cl_error(suggest(cl.queue, kernel, 2, NULL, size, suggested), CL_INVALID_KERNEL_ARGS);
	cl_test_set_svm(kernel, 0, used);
	assert_cl_error(suggest(cl.queue, kernel, 4, NULL, size, suggested), CL_INVALID_WORK_DIMENSION);
	assert_cl_error(suggest(cl.queue, kernel, 2, NULL, NULL, suggested), CL_INVALID_GLOBAL_WORK_SIZE);
	assert_cl_error(suggest(cl.queue, kernel, 2, NULL, size, NULL), CL_INVALID_VALUE);
	assert_cl(suggest(cl.queue, kernel, 2, NULL, size, suggested));
	assert_cl(clEnqueueNDRangeKernel(cl.queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL));
	assert_cl(clFinish(cl.queue));
	assert_memory_equal(suggested, used, sizeof(suggested));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sub_groups_are_runs_of_linear_ids),
		cmocka_unit_test(whole_and_partial_sub_groups_work_together),
		cmocka_unit_test(only_those_in_a_branch_take_part),
		cmocka_unit_test(turns_of_a_loop_stay_apart),
		cmocka_unit_test(loops_keep_the_shape_of_their_source),
		cmocka_unit_test(barriers_of_both_kinds_order_memory),
		cmocka_unit_test(a_sub_group_may_wait_for_another),
		cmocka_unit_test(a_goto_may_lead_into_a_loop),
		cmocka_unit_test(private_arrays_may_be_large),
		cmocka_unit_test(a_reservation_in_a_pipe_is_the_sub_groups),
		cmocka_unit_test(the_host_can_ask_about_sub_groups),
		cmocka_unit_test(the_suggested_size_is_that_of_a_launch),
	};
	return cmocka_run_group_tests(tests, setup, cl_test_teardown);
}
