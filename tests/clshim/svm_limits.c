/* Calls that are given too little SVM, or none. */
#include "tests/support/opencl.h"

#define SVM_BYTES 64

static const cl_mem_flags ways_to_give_memory[] = { CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR };

static void expect_outcome(cl_mem mem, const cl_int *error, cl_int expected)
{
	assert_cl_error(*error, expected);
	if (expected == CL_SUCCESS)
		assert_cl(clReleaseMemObject(mem));
}

static void a_buffer_must_end_within_its_allocation(void **state)
{
	(void)state;
	char *svm = cl_test_svm(SVM_BYTES);
	for (size_t i = 0; i < ARRAY_SIZE(ways_to_give_memory); i++) {
		cl_mem_flags flags = ways_to_give_memory[i];
		cl_int error;
		expect_outcome(clCreateBuffer(cl.context, flags, SVM_BYTES, svm, &error), &error, CL_SUCCESS);
		expect_outcome(clCreateBuffer(cl.context, flags, SVM_BYTES + 1, svm, &error), &error,
		               CL_INVALID_BUFFER_SIZE);
		expect_outcome(clCreateBuffer(cl.context, flags, SVM_BYTES, svm + 1, &error), &error,
		               CL_INVALID_BUFFER_SIZE);
	}
}

static void an_image_must_end_within_its_allocation(void **state)
{
	(void)state;
	char *svm = cl_test_svm(SVM_BYTES);
	cl_image_format format = { CL_R, CL_UNORM_INT8 };
	for (size_t i = 0; i < ARRAY_SIZE(ways_to_give_memory); i++) {
		for (size_t rows = 1; rows <= 2; rows++) {
			cl_image_desc desc = { CL_MEM_OBJECT_IMAGE2D, SVM_BYTES, .image_height = rows };
			cl_int error;
			expect_outcome(clCreateImage(cl.context, ways_to_give_memory[i], &format, &desc, svm, &error),
			               &error, rows == 1 ? CL_SUCCESS : CL_INVALID_IMAGE_SIZE);
		}
	}
}

static void a_kernel_takes_the_empty_list_of_pointers(void **state)
{
	(void)state;
	cl_kernel kernel = cl_test_kernel(cl_test_program("kernel void k(void) {}", NULL), "k");
	assert_cl(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, NULL));
	assert_cl_error(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), NULL),
	                CL_INVALID_VALUE);
	assert_cl_error(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 0, NULL),
	                CL_INVALID_VALUE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_buffer_must_end_within_its_allocation),
		cmocka_unit_test(an_image_must_end_within_its_allocation),
		cmocka_unit_test(a_kernel_takes_the_empty_list_of_pointers),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
