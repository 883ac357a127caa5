/* Programs and kernels: the ways to build them, their arguments, and the shape of a launch. */
#include <string.h>

#include "programs.cl.h"
#include "tests/support/opencl.h"
#include "tests/support/process.h"
#include "util/blob.h"

#define LOCATE_FIELDS 10

static cl_program program;

static int setup(void **state)
{
	cl_test_setup(state);
	program = cl_test_program(programs_cl, "-cl-std=CL2.0 -cl-kernel-arg-info");
	return 0;
}

static cl_int launch(cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *size,
                     const size_t *group)
{
	cl_int error = clEnqueueNDRangeKernel(cl.queue, kernel, dimensions, offset, size, group, 0, NULL, NULL);
	assert_cl(clFinish(cl.queue));
	return error;
}

static void the_last_groups_of_a_grid_may_be_smaller(void **state)
{
	(void)state;
	const size_t offset[3] = { 100, 20, 3 }, size[3] = { 7, 5, 3 }, group[3] = { 4, 2, 3 };
	size_t items = size[0] * size[1] * size[2];
	cl_uint *out = cl_test_svm(items * LOCATE_FIELDS * sizeof(*out));
	cl_kernel kernel = cl_test_kernel(program, "locate");
	cl_test_set_svm(kernel, 0, out);
	assert_cl(launch(kernel, 3, offset, size, group));
	for (size_t item = 0; item < items; item++, out += LOCATE_FIELDS) {
		size_t id[3] = { item % size[0], item / size[0] % size[1], item / size[0] / size[1] };
		for (size_t d = 0; d < 3; d++) {
			assert_int_equal(out[d], offset[d] + id[d]);
			assert_int_equal(out[3 + d], MIN(group[d], size[d] - id[d] / group[d] * group[d]));
			assert_int_equal(out[6 + d], divide_up(size[d], group[d]));
		}
		assert_int_equal(out[9], 3);
	}
}

struct choice {
	size_t group_items;
	bool is_uniform;
};

/* Launches with no local size, and checks that the whole grid has run. */
static struct choice chosen_groups(cl_program of, size_t width, size_t height)
{
	cl_uint *out = cl_test_svm(width * height * LOCATE_FIELDS * sizeof(*out));
	cl_kernel kernel = cl_test_kernel(of, "locate");
	cl_test_set_svm(kernel, 0, out);
	assert_cl(launch(kernel, 2, NULL, (size_t[]){ width, height }, NULL));
	for (size_t item = 0; item < width * height; item++) {
		assert_int_equal(out[item * LOCATE_FIELDS], item % width);
		assert_int_equal(out[item * LOCATE_FIELDS + 1], item / width);
	}
	const cl_uint *group_size = &out[3], *group_count = &out[6];
	return (struct choice){ (size_t)group_size[0] * group_size[1],
		                (size_t)group_size[0] * group_count[0] == width &&
		                        (size_t)group_size[1] * group_count[1] == height };
}

static void the_driver_chooses_groups_that_divide_the_grid(void **state)
{
	(void)state;
	const size_t sizes[][2] = { { 1, 1 }, { 7, 1 }, { 1000, 3 }, { 3, 700 }, { 4096, 1 } };
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		assert_true(chosen_groups(program, sizes[i][0], sizes[i][1]).is_uniform);
	assert_true(chosen_groups(program, 4096, 1).group_items >= 16);
}

static void a_prime_size_gets_small_groups_only_if_they_must_be_uniform(void **state)
{
	(void)state;
	const size_t sizes[][2] = { { 1009, 1 }, { 2018, 1 }, { 1, 1009 }, { 3, 1009 } };
	cl_program uniform = cl_test_program(programs_cl, "-cl-std=CL2.0 -cl-uniform-work-group-size");
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		assert_true(chosen_groups(program, sizes[i][0], sizes[i][1]).group_items >= 15);
		assert_true(chosen_groups(uniform, sizes[i][0], sizes[i][1]).is_uniform);
	}
}

static void bad_shapes_are_refused(void **state)
{
	(void)state;
	cl_kernel kernel = cl_test_kernel(program, "fixed_shape");
	const size_t size[4] = { 8, 8, 1, 1 }, required[2] = { 4, 2 };
	assert_cl(launch(kernel, 2, NULL, size, required));
	assert_cl(launch(kernel, 2, NULL, (size_t[]){ 8, 0 }, required));
	assert_cl_error(launch(kernel, 2, NULL, size, (size_t[]){ 2, 4 }), CL_INVALID_WORK_GROUP_SIZE);
	assert_cl(launch(kernel, 2, NULL, size, NULL));
	assert_cl_error(launch(kernel, 1, NULL, size, NULL), CL_INVALID_WORK_GROUP_SIZE);
	assert_cl_error(launch(kernel, 2, NULL, size, (size_t[]){ 4096, 1 }), CL_INVALID_WORK_ITEM_SIZE);
	assert_cl_error(launch(kernel, 4, NULL, size, required), CL_INVALID_WORK_DIMENSION);
	assert_cl_error(launch(kernel, 2, (size_t[]){ SIZE_MAX, 0 }, size, required), CL_INVALID_GLOBAL_OFFSET);
	assert_cl_error(launch(kernel, 2, NULL, (size_t[]){ (size_t)1 << 32, 2 }, required),
	                CL_INVALID_GLOBAL_WORK_SIZE);
}

static void arguments_of_every_kind_arrive_also_through_a_clone(void **state)
{
	(void)state;
	struct mixed {
		cl_char small;
		cl_long large;
	} mixed = { 20, 1L << 40 };
	cl_long *out = cl_test_svm(3 * sizeof(*out));
	cl_kernel kernel = cl_test_kernel(program, "take_all");
	const size_t three = 3;
	cl_test_set_svm(kernel, 0, out);
	cl_test_set(kernel, 1, cl_char, 7);
	assert_cl(clSetKernelArg(kernel, 2, sizeof(cl_float3), &(cl_float3){ .z = 3000 }));
	assert_cl(clSetKernelArg(kernel, 3, sizeof(mixed), &mixed));
	assert_cl(clSetKernelArg(kernel, 4, sizeof(cl_mem), NULL));
	assert_cl(clSetKernelArg(kernel, 5, 3, NULL));
	assert_cl_error(launch(kernel, 1, NULL, &three, &three), CL_INVALID_KERNEL_ARGS);
	assert_cl(clSetKernelArg(kernel, 6, 3 * sizeof(cl_long4), NULL));

	cl_kernel clone = clCloneKernel(kernel, NULL);
	assert_cl(clSetKernelArg(kernel, 6, SIZE_MAX, NULL));
	assert_cl_error(launch(kernel, 1, NULL, &three, &three), CL_OUT_OF_RESOURCES);
	assert_cl(launch(clone, 1, NULL, &three, &three));
	for (size_t i = 0; i < 3; i++)
		assert_int_equal(out[i], (1L << 40) + 3128);
	assert_cl(clReleaseKernel(clone));
}

static void bad_arguments_are_refused(void **state)
{
	(void)state;
	cl_kernel kernel = cl_test_kernel(program, "take_all");
	cl_long value = 1;
	assert_cl_error(clSetKernelArg(kernel, 7, sizeof(value), &value), CL_INVALID_ARG_INDEX);
	assert_cl_error(clSetKernelArg(kernel, 0, sizeof(value), &value), CL_INVALID_MEM_OBJECT);
	assert_cl_error(clSetKernelArg(kernel, 1, sizeof(value), &value), CL_INVALID_ARG_SIZE);
	assert_cl_error(clSetKernelArg(kernel, 1, 1, NULL), CL_INVALID_ARG_VALUE);
	assert_cl_error(clSetKernelArg(kernel, 5, sizeof(value), &value), CL_INVALID_ARG_VALUE);
	assert_cl_error(clSetKernelArg(kernel, 5, 0, NULL), CL_INVALID_ARG_SIZE);
	assert_cl_error(clSetKernelArgSVMPointer(kernel, 1, &value), CL_INVALID_ARG_VALUE);

	/* The next buffer takes the released one's place, and must not be taken for it. */
	kernel = cl_test_kernel(program, "count_calls");
	cl_mem released = clCreateBuffer(cl.context, 0, sizeof(int), NULL, NULL);
	cl_test_set(kernel, 0, cl_mem, released);
	assert_cl(clReleaseMemObject(released));
	cl_test_buffer(0, sizeof(int), NULL);
	assert_cl_error(launch(kernel, 1, NULL, &(size_t){ 1 }, NULL), CL_INVALID_MEM_OBJECT);
}

static void a_kernel_describes_its_arguments(void **state)
{
	(void)state;
	cl_kernel kernel = cl_test_kernel(program, "take_all");
	char text[64];
	assert_cl(clGetKernelArgInfo(kernel, 6, CL_KERNEL_ARG_NAME, sizeof(text), text, NULL));
	assert_string_equal(text, "vectors");
	assert_cl(clGetKernelArgInfo(kernel, 6, CL_KERNEL_ARG_TYPE_NAME, sizeof(text), text, NULL));
	assert_string_equal(text, "long4*");
	cl_kernel_arg_address_qualifier space;
	assert_cl(clGetKernelArgInfo(kernel, 4, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(space), &space, NULL));
	assert_int_equal(space, CL_KERNEL_ARG_ADDRESS_CONSTANT);
	cl_kernel_arg_type_qualifier qualifiers;
	assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(qualifiers), &qualifiers, NULL));
	assert_int_equal(qualifiers, CL_KERNEL_ARG_TYPE_RESTRICT);
	assert_cl(clGetKernelInfo(cl_test_kernel(program, "fixed_shape"), CL_KERNEL_ATTRIBUTES, sizeof(text), text,
	                          NULL));
	assert_string_equal(text, "reqd_work_group_size(4,2,1)");
}

static void all_kernels_are_made_at_once(void **state)
{
	(void)state;
	cl_kernel kernels[4];
	cl_uint count;
	assert_cl_error(clCreateKernelsInProgram(program, ARRAY_SIZE(kernels) - 1, kernels, &count), CL_INVALID_VALUE);
	assert_cl(clCreateKernelsInProgram(program, ARRAY_SIZE(kernels), kernels, &count));
	assert_int_equal(count, ARRAY_SIZE(kernels));
	char listed[128], name[32];
	assert_cl(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof(listed), listed, NULL));
	char *rest = listed;
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		assert_cl(clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof(name), name, NULL));
		assert_string_equal(name, strsep(&rest, ";"));
		assert_cl(clReleaseKernel(kernels[i]));
	}
	assert_null(rest);
}

static int run_for_int(cl_program of, const char *name)
{
	int *out = cl_test_svm(sizeof(*out));
	cl_kernel kernel = cl_test_kernel(of, name);
	cl_test_set_svm(kernel, 0, out);
	cl_test_run(kernel, 1, 1);
	return *out;
}

static void cut_in_half(struct blob *binary)
{
	binary->size /= 2;
}

static void hide_the_group_limit(struct blob *binary)
{
	static const char key[] = ".max_flat_workgroup_size";
	char *found = memmem(binary->data, binary->size, key, strlen(key));
	assert_non_null(found);
	memset(found, '?', strlen(key));
}

/* `damage` may be NULL. */
static cl_program reload(cl_program original, void (*damage)(struct blob *binary), cl_int expected)
{
	struct blob binary;
	assert_cl(clGetProgramInfo(original, CL_PROGRAM_BINARY_SIZES, sizeof(binary.size), &binary.size, NULL));
	binary.data = test_malloc(binary.size);
	assert_cl(clGetProgramInfo(original, CL_PROGRAM_BINARIES, sizeof(binary.data), (void *)&binary.data, NULL));
	if (damage)
		damage(&binary);
	cl_int status, error;
	cl_program copy = clCreateProgramWithBinary(cl.context, 1, &cl.device, &binary.size,
	                                            (const unsigned char *[]){ binary.data }, &status, &error);
	test_free(binary.data);
	assert_cl_error(status, expected);
	assert_cl_error(error, expected);
	return copy;
}

static void a_binary_reloads_with_variables_of_its_own(void **state)
{
	(void)state;
	assert_int_equal(run_for_int(program, "count_calls"), 41);
	assert_int_equal(run_for_int(program, "count_calls"), 42);
	assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);

	cl_program copy = reload(program, NULL, CL_SUCCESS);
	assert_cl(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
	assert_int_equal(run_for_int(copy, "count_calls"), 41);
	assert_cl(clReleaseProgram(copy));
	assert_null(reload(program, cut_in_half, CL_INVALID_BINARY));
	assert_null(reload(program, hide_the_group_limit, CL_INVALID_BINARY));
}

static cl_program from_source(const char *source)
{
	cl_int error;
	cl_program made = clCreateProgramWithSource(cl.context, 1, &source, NULL, &error);
	assert_cl(error);
	return made;
}

static cl_program link_programs(const char *options, cl_uint count, const cl_program *inputs, cl_int expected)
{
	cl_int error;
	cl_program linked = clLinkProgram(cl.context, 0, NULL, options, count, inputs, NULL, NULL, &error);
	assert_cl_error(error, expected);
	return linked;
}

static void assert_log_contains(cl_program of, const char *part)
{
	char log[4096];
	assert_cl(clGetProgramBuildInfo(of, cl.device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL));
	assert_contains(log, part);
}

static void objects_and_libraries_link(void **state)
{
	(void)state;
	cl_program header = from_source("int answer(void);");
	cl_program callee = from_source("int answer(void) { return 42; }");
	cl_program caller =
	        from_source("#include \"sub/answer.h\"\nkernel void ask(global int *out) { *out = answer(); }");
	assert_cl(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
	assert_null(link_programs(NULL, 2, (cl_program[]){ caller, callee }, CL_INVALID_OPERATION));
	assert_cl(clCompileProgram(caller, 0, NULL, NULL, 1, &header, (const char *[]){ "sub/answer.h" }, NULL, NULL));
	cl_program unresolved = link_programs(NULL, 1, &caller, CL_LINK_PROGRAM_FAILURE);
	assert_log_contains(unresolved, "answer");

	cl_program library = link_programs("-create-library", 1, &callee, CL_SUCCESS);
	cl_program reloaded = reload(library, NULL, CL_SUCCESS);
	cl_program whole = link_programs(NULL, 2, (cl_program[]){ caller, reloaded }, CL_SUCCESS);
	assert_int_equal(run_for_int(whole, "ask"), 42);
	const cl_program all[] = { header, callee, caller, unresolved, library, reloaded, whole };
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		assert_cl(clReleaseProgram(all[i]));
}

static void a_failed_build_names_the_line_and_can_be_repeated(void **state)
{
	(void)state;
	cl_program flawed = from_source("kernel void get(global int *out)\n{\n\t*out = VALUE;\n}\n");
	assert_cl_error(clBuildProgram(flawed, 0, NULL, "-no-such-option", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
	assert_cl_error(clBuildProgram(flawed, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	assert_log_contains(flawed, ":3:");
	cl_int error;
	assert_null(clCreateKernel(flawed, "get", &error));
	assert_cl_error(error, CL_INVALID_PROGRAM_EXECUTABLE);
	assert_cl(clBuildProgram(flawed, 0, NULL, "-D VALUE=9", NULL, NULL));
	assert_int_equal(run_for_int(flawed, "get"), 9);
	assert_cl(clReleaseProgram(flawed));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_last_groups_of_a_grid_may_be_smaller),
		cmocka_unit_test(the_driver_chooses_groups_that_divide_the_grid),
		cmocka_unit_test(a_prime_size_gets_small_groups_only_if_they_must_be_uniform),
		cmocka_unit_test(bad_shapes_are_refused),
		cmocka_unit_test(arguments_of_every_kind_arrive_also_through_a_clone),
		cmocka_unit_test(bad_arguments_are_refused),
		cmocka_unit_test(a_kernel_describes_its_arguments),
		cmocka_unit_test(all_kernels_are_made_at_once),
		cmocka_unit_test(a_binary_reloads_with_variables_of_its_own),
		cmocka_unit_test(objects_and_libraries_link),
		cmocka_unit_test(a_failed_build_names_the_line_and_can_be_repeated),
	};
	return cmocka_run_group_tests(tests, setup, cl_test_teardown);
}
