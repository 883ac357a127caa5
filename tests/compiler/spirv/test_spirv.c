/* Programs from SPIR-V. Other tests run through it too: see CMakeLists.txt. */
#include <CL/cl_ext.h>
#include <byteswap.h>
#include <stdlib.h>

#include "constants.spvasm.h"
#include "kernels.cl.h"
#include "newer.spvasm.h"
#include "tests/compiler/builtins/launch.h"
#include "tests/compiler/builtins/output.h"
#include "tests/support/process.h"
#include "tests/support/spirv.h"
#include "util/random.h"

#define ITEMS 4
#define HEADER_WORDS 5
#define DAMAGED_MODULES 12

struct parameters {
	cl_char tag;
	cl_long offset;
	cl_float4 scale;
};

static struct blob constants;

static int set_up(void **state)
{
	int failed = cl_test_setup(state);
	constants = test_spirv(constants_spvasm, NULL);
	const char *options = getenv("TEST_OPTIONS");
	*state = cl_test_spirv_program(kernels_cl, options ? options : "-cl-std=CL2.0 -O2");
	assert_cl(clBuildProgram(*state, 0, NULL, NULL, NULL, NULL));
	return failed;
}

static int tear_down(void **state)
{
	free(constants.data);
	return cl_test_teardown(state);
}

static void structures_are_passed_by_value(void **state)
{
	struct parameters given = { 3, 20, { { 0, 0, 0, 400 } } };
	cl_long *out = cl_test_svm(ITEMS * sizeof(*out)), *nested = cl_test_svm(ITEMS * sizeof(*out));
	cl_kernel kernels[] = { kernel_on(state, "structures", out), kernel_on(state, "calls_a_kernel", nested) };
	for (size_t i = 0; i < ARRAY_SIZE(kernels); i++) {
		assert_cl(clSetKernelArg(kernels[i], 1, sizeof(given), &given));
		cl_test_run(kernels[i], ITEMS, 0);
	}
	for (int i = 0; i < ITEMS; i++) {
		assert_int_equal(out[i], 20423 + 1000 * i);
		assert_int_equal(nested[i], 2 * out[i] + 1001);
	}
}

static void structures_hold_local_and_private_pointers(void **state)
{
	cl_long *out = cl_test_svm(ITEMS * sizeof(*out));
	cl_kernel kernel = kernel_on(state, "pointers", out);
	assert_cl(clSetKernelArg(kernel, 1, ITEMS * sizeof(cl_int), NULL));
	cl_test_run(kernel, ITEMS, ITEMS);
	assert_memory_equal(out, ((cl_long[]){ 17, 1100, 2000, 3003 }), ITEMS * sizeof(*out));
	assert_cl_error(
	        clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ 2 }, 0, NULL, NULL),
	        CL_INVALID_WORK_GROUP_SIZE);
}

static void variables_last_from_launch_to_launch(void **state)
{
	cl_long *out = cl_test_svm(sizeof(*out));
	for (int expected = 40; expected < 42; expected++) {
		cl_test_run(kernel_on(state, "variables", out), 1, 1);
		assert_int_equal(*out, expected);
	}
}

static void images_are_sampled_and_printed(void **state)
{
	float texels[] = { 1, 2, 3, 4, 3, 6, 9, 12 }, *out = cl_test_svm(sizeof(texels));
	cl_image_desc shape = { .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 2, .image_height = 1 };
	cl_mem image = clCreateImage(cl.context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){ CL_RGBA, CL_FLOAT }, &shape,
	                             texels, NULL);
	cl_sampler sampler = clCreateSamplerWithProperties(cl.context, NULL, NULL);
	cl_kernel kernel = kernel_on(state, "images", out);
	cl_test_set(kernel, 1, cl_mem, image);
	cl_test_set(kernel, 2, cl_sampler, sampler);
	char *text = output_of(kernel, 1);
	assert_string_equal(text, "texel 2.000000,4.000000,6.000000,8.000000\n");
	assert_memory_equal(out, ((float[]){ 5, 8, 11, 14, 2, 4, 6, 8 }), sizeof(texels));
	free(text);
	assert_cl(clReleaseSampler(sampler));
	assert_cl(clReleaseMemObject(image));
}

static cl_long result_of(cl_program program, const char *name)
{
	cl_long *out = cl_test_svm(sizeof(*out));
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	cl_test_set_svm(kernel, 0, out);
	cl_test_run(kernel, 1, 1);
	assert_cl(clReleaseKernel(kernel));
	return *out;
}

static cl_long build_and_run(cl_program program)
{
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	return result_of(program, "constants");
}

static void constants_count_from_the_next_build(void **state)
{
	(void)state;
	cl_program program = clCreateProgramWithIL(cl.context, constants.data, constants.size, NULL);
	assert_int_equal(build_and_run(program), 25);
	assert_cl(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){ 2 }));
	assert_cl(clSetProgramSpecializationConstant(program, 2, 1, &(cl_uchar){ 200 }));
	assert_cl(clSetProgramSpecializationConstant(program, 3, 8, &(cl_long){ 5000000000 }));
	assert_cl(clSetProgramSpecializationConstant(program, 40, 4, &(float){ 33 }));
	assert_cl_error(clSetProgramSpecializationConstant(program, 4, 4, &(float){ 0 }), CL_INVALID_SPEC_ID);
	assert_cl_error(clSetProgramSpecializationConstant(program, 3, 4, &(float){ 0 }), CL_INVALID_VALUE);
	assert_cl_error(clSetProgramSpecializationConstant(program, 40, 4, NULL), CL_INVALID_VALUE);
	assert_int_equal(result_of(program, "constants"), 25);
	assert_int_equal(build_and_run(program), 10000000233);

	void *given_back = cl_test_svm(constants.size);
	assert_cl(clGetProgramInfo(program, CL_PROGRAM_IL, constants.size, given_back, NULL));
	assert_memory_equal(given_back, constants.data, constants.size);
	assert_cl(clReleaseProgram(program));
}

static void instructions_work_that_an_old_translator_lacks(void **state)
{
	(void)state;
	cl_program program = cl_test_spirv_program(newer_spvasm, NULL);
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	assert_int_equal(result_of(program, "newer"), 43);
}

static void a_kernel_enqueues_a_block(void **state)
{
	(void)state;
	cl_queue_properties on_device[] = { CL_QUEUE_PROPERTIES,
		                            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE |
		                                    CL_QUEUE_ON_DEVICE_DEFAULT,
		                            0 };
	cl_command_queue queue = clCreateCommandQueueWithProperties(cl.context, cl.device, on_device, NULL);
	cl_program program = cl_test_spirv_program(
	        "kernel void parent(global long *out) {"
	        "  int base = 70; size_t sizes[] = { 2, 1 };"
	        "  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, "
	        "ndrange_2D(sizes, sizes), ^(local void "
	        "*p) {"
	        "    local int *cells = (local int *)p; size_t id = get_local_id(0);"
	        "    cells[id] = base + id; barrier(CLK_LOCAL_MEM_FENCE); if (!id) *out = cells[1]; }, 8u);"
	        "}"
	        "kernel void takes_queue(queue_t queue) {}",
	        "-cl-std=CL2.0");
	if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
		fail_msg("%s", cl_test_build_log(program));
	assert_int_equal(result_of(program, "parent"), 71);
	cl_test_set(cl_test_kernel(program, "takes_queue"), 0, cl_command_queue, queue);
	assert_cl(clReleaseCommandQueue(queue));
}

static uint32_t *copy_of_constants(void)
{
	return memcpy(cl_test_svm(constants.size), constants.data, constants.size);
}

static void the_extension_takes_the_other_byte_order(void **state)
{
	(void)state;
	uint32_t *words = copy_of_constants();
	for (size_t i = 0; i < constants.size / sizeof(*words); i++)
		words[i] = bswap_32(words[i]);
	clCreateProgramWithILKHR_fn create =
	        clGetExtensionFunctionAddressForPlatform(cl.platform, "clCreateProgramWithILKHR");
	cl_program program = create(cl.context, words, constants.size, NULL);
	assert_int_equal(build_and_run(program), 25);
	assert_cl(clReleaseProgram(program));
}

static void modules_link_with_each_other_and_with_source(void **state)
{
	(void)state;
	const char *source = "extern constant int base; void add(private int *p, int n) { *p += base + n; }";
	cl_program parts[] = {
		cl_test_spirv_program("void add(private int *p, int n); long twice(int n);"
		                      "kernel void k(global long *out) { int x = 1; add(&x, 20); *out = twice(x); }",
		                      NULL),
		cl_test_spirv_program("constant int base = 300; long twice(int n) { return 2 * n; }", NULL),
		clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL),
	};
	assert_cl_error(clBuildProgram(parts[0], 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	assert_contains(cl_test_build_log(parts[0]), "twice is used but never defined");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		assert_cl(clCompileProgram(parts[i], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
	cl_program linked = clLinkProgram(cl.context, 0, NULL, NULL, ARRAY_SIZE(parts), parts, NULL, NULL, NULL);
	assert_int_equal(result_of(linked, "k"), 642);
	assert_cl(clReleaseProgram(linked));
	assert_cl(clReleaseProgram(parts[2]));
}

/* Returns the log of a build that fails, or NULL. */
static const char *failure_of(const void *module, size_t size)
{
	cl_int error;
	cl_program program = clCreateProgramWithIL(cl.context, module, size, &error);
	assert_cl(error);
	error = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
	const char *log = error ? cl_test_build_log(program) : NULL;
	assert_cl_error(error, log ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS);
	assert_cl(clReleaseProgram(program));
	return log;
}

static void assert_fails(const void *module, size_t size, const char *reason)
{
	const char *log = failure_of(module, size);
	assert_non_null(log);
	assert_contains(log, reason);
}

static void assert_text_fails(const char *text, const char *options, const char *reason)
{
	struct blob module = test_spirv(text, options);
	assert_fails(module.data, module.size, reason);
	free(module.data);
}

static void a_damaged_module_fails_with_a_reason(void **state)
{
	(void)state;
	if (cl.is_gpu)
		skip();
	for (size_t size = sizeof(uint32_t); size < constants.size; size += 58)
		assert_fails(constants.data, size, "error: the SPIR-V module is damaged: ");
	assert_fails(constants.data, constants.size - sizeof(uint32_t), "cut short");
	assert_text_fails("kernel void k(void) {}", "-target spir", "has 32-bit addresses");
	assert_text_fails("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", NULL, "Vulkan");

	/* The value that is stored comes before OpReturn and OpFunctionEnd. */
	size_t count = constants.size / sizeof(uint32_t);
	uint32_t *words = copy_of_constants();
	words[count - 3] = 0;
	assert_fails(words, constants.size, "is damaged");

	struct random random = { 1 };
	for (int i = 0; i < DAMAGED_MODULES; i++) {
		words = copy_of_constants();
		words[HEADER_WORDS + random_below(&random, count - HEADER_WORDS)] ^= 1u << random_below(&random, 6);
		const char *log = failure_of(words, constants.size);
		if (log)
			assert_contains(log, "error: the SPIR-V module");
	}
}

static void a_context_of_all_devices_builds_for_each(void **state)
{
	(void)state;
	cl_device_id devices[2];
	cl_uint count;
	assert_cl(clGetDeviceIDs(cl.platform, CL_DEVICE_TYPE_ALL, ARRAY_SIZE(devices), devices, &count));
	count = MIN(count, ARRAY_SIZE(devices));
	cl_context context = clCreateContext(NULL, count, devices, NULL, NULL, NULL);
	cl_program program = clCreateProgramWithIL(context, constants.data, constants.size, NULL);
	assert_cl(clSetProgramSpecializationConstant(program, 2, 1, &(cl_uchar){ 7 }));
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = clCreateKernel(program, "constants", NULL);
	cl_long *out = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(*out), 0);
	cl_test_set_svm(kernel, 0, out);
	for (cl_uint i = 0; i < count; i++) {
		cl_command_queue queue = clCreateCommandQueueWithProperties(context, devices[i], NULL, NULL);
		*out = 0;
		assert_cl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
		assert_cl(clFinish(queue));
		assert_int_equal(*out, 27);
		assert_cl(clReleaseCommandQueue(queue));
	}
	clSVMFree(context, out);
	assert_cl(clReleaseKernel(kernel));
	assert_cl(clReleaseProgram(program));
	assert_cl(clReleaseContext(context));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(structures_are_passed_by_value),
		cmocka_unit_test(structures_hold_local_and_private_pointers),
		cmocka_unit_test(variables_last_from_launch_to_launch),
		cmocka_unit_test(images_are_sampled_and_printed),
		cmocka_unit_test(constants_count_from_the_next_build),
		cmocka_unit_test(instructions_work_that_an_old_translator_lacks),
		cmocka_unit_test(a_kernel_enqueues_a_block),
		cmocka_unit_test(the_extension_takes_the_other_byte_order),
		cmocka_unit_test(modules_link_with_each_other_and_with_source),
		cmocka_unit_test(a_damaged_module_fails_with_a_reason),
		cmocka_unit_test(a_context_of_all_devices_builds_for_each),
	};
	return cmocka_run_group_tests(tests, set_up, tear_down);
}
