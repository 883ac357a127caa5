/* Objects that an earlier Tandem made still link, also with new ones, and run. */
#include "fresh.cl.h"
#include "llvm19_gfx90c.bin.h"
#include "llvm19_host.bin.h"
#include "tests/support/opencl.h"

#define ITEMS 4

static cl_program stored_object(void)
{
	const unsigned char *bytes = (const unsigned char *)(cl.is_gpu ? llvm19_gfx90c_bin : llvm19_host_bin);
	size_t size = (cl.is_gpu ? sizeof(llvm19_gfx90c_bin) : sizeof(llvm19_host_bin)) - 1; /* less the NUL */
	cl_int error;
	cl_program program = clCreateProgramWithBinary(cl.context, 1, &cl.device, &size, &bytes, NULL, &error);
	assert_cl(error);
	return program;
}

static cl_program fresh_object(void)
{
	const char *source = fresh_cl;
	cl_program program = clCreateProgramWithSource(cl.context, 1, &source, NULL, NULL);
	assert_cl(clCompileProgram(program, 0, NULL, "-cl-std=CL2.0", 0, NULL, NULL, NULL, NULL));
	return program;
}

/* Releases the parts. */
static cl_program link_parts(const cl_program *parts, cl_uint count, const char *options)
{
	cl_int error;
	cl_program linked = clLinkProgram(cl.context, 0, NULL, options, count, parts, NULL, NULL, &error);
	assert_cl(error);
	for (cl_uint i = 0; i < count; i++)
		assert_cl(clReleaseProgram(parts[i]));
	return linked;
}

static void expect_results(cl_program program)
{
	int *values = cl_test_svm(ITEMS * sizeof(*values));
	for (int i = 0; i < ITEMS; i++)
		values[i] = i;
	cl_kernel kernel = cl_test_kernel(program, "older");
	cl_test_set_svm(kernel, 0, values);
	cl_test_run(kernel, ITEMS, ITEMS);
	/* The group's sum is 6 and then 30. */
	assert_memory_equal(values, ((int[ITEMS]){ 1336, 1337, 1338, 1339 }), ITEMS * sizeof(*values));
	assert_cl(clReleaseProgram(program));
}

static void links_with_a_new_object(void **state)
{
	(void)state;
	expect_results(link_parts((cl_program[]){ stored_object(), fresh_object() }, 2, NULL));
}

static void goes_into_a_new_library(void **state)
{
	(void)state;
	cl_program library = link_parts((cl_program[]){ stored_object() }, 1, "-create-library");
	expect_results(link_parts((cl_program[]){ fresh_object(), library }, 2, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(links_with_a_new_object),
		cmocka_unit_test(goes_into_a_new_library),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
