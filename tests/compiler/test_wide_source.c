/* Source reaches the compiler whole through clCreateProgramWithSource, whatever the width of its characters. */
#include <string.h>

#include "tests/support/opencl.h"

#define KERNEL "kernel void k(global int *p) { *p = sizeof(\"\u00e9\"); }\n"

static void expect_builds(cl_uint count, const void **strings, const size_t *lengths)
{
	cl_program program = clCreateProgramWithSource(cl.context, count, (const char **)strings, lengths, NULL);
	assert_cl(clBuildProgram(program, 0, NULL, "-Werror", NULL, NULL));
	int *size = cl_test_svm(sizeof(*size));
	cl_kernel kernel = cl_test_kernel(program, "k");
	cl_test_set_svm(kernel, 0, size);
	cl_test_run(kernel, 1, 1);
	assert_int_equal(*size, 3);
	assert_cl(clReleaseProgram(program));
}

static void takes_utf16_of_either_order(void **state)
{
	(void)state;
	uint16_t text[] = u"\ufeff" KERNEL;
	size_t length = sizeof(text) - sizeof(text[0]);
	expect_builds(1, (const void *[]){ text }, &length);
	for (size_t i = 0; text[i]; i++)
		text[i] = __builtin_bswap16(text[i]);
	expect_builds(1, (const void *[]){ text }, &length);
}

static void drops_closing_nuls_but_no_text(void **state)
{
	(void)state;
	static const char padded[64] = "\n", closed[] = KERNEL, split[] = KERNEL "\0kernel void more(void) {}";
	expect_builds(2, (const void *[]){ padded, closed }, (size_t[]){ sizeof(padded), sizeof(closed) });

	cl_program program =
	        clCreateProgramWithSource(cl.context, 1, (const char *[]){ split }, (size_t[]){ sizeof(split) }, NULL);
	assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
	assert_non_null(strstr(cl_test_build_log(program), "holds NUL bytes"));
	assert_cl(clReleaseProgram(program));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(takes_utf16_of_either_order),
		cmocka_unit_test(drops_closing_nuls_but_no_text),
	};
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
