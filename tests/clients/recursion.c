/* An OpenCL binary from another compiler, whose kernel recurses. */
#include "recursion.co.h"
#include "tests/support/opencl.h"

static void the_kernel_has_room_for_its_stack(void **state)
{
	(void)state;
	int numbers[] = { 0, 1, 5, 10 };
	const int expected[] = { 0, 1, 5, 55 };
	const unsigned char *binary = (const unsigned char *)recursion_co;
	size_t bytes = sizeof(recursion_co) - 1;
	cl_program program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &bytes, &binary, NULL, NULL);
	assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	cl_kernel kernel = cl_test_kernel(program, "recurse");
	cl_mem buffer = cl_test_buffer(CL_MEM_COPY_HOST_PTR, sizeof(numbers), numbers);
	cl_test_set(kernel, 0, cl_mem, buffer);
	cl_test_run(kernel, ARRAY_SIZE(numbers), ARRAY_SIZE(numbers));
	cl_test_read(buffer, numbers, sizeof(numbers));
	assert_memory_equal(numbers, expected, sizeof(expected));
	assert_cl(clReleaseProgram(program));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(the_kernel_has_room_for_its_stack) };
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
