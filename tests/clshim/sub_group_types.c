/* The arithmetic of sub-groups in each type, which on a GPU takes other instructions for a whole wave than for a part.
 */
#include <stdlib.h>
#include <string.h>

#include "sub_group_types.cl.h"
#include "tests/support/opencl.h"

#define GROUPS 3
#define MAX_LANES 64

static void every_type_agrees_with_a_loop(void **state)
{
	(void)state;
	static const char *const kernels[] = { "try_char",  "try_int",  "try_uint",  "try_long",
		                               "try_ulong", "try_half", "try_float", "try_double" };
	static const cl_uint periods[] = { 1000, 3 }; /* of the lanes that stay out */
	cl_program program = cl_test_program(sub_group_types_cl, "-cl-std=CL3.0");
	int32_t *numbers = cl_test_svm(sizeof(int32_t[GROUPS * MAX_LANES]));
	uint32_t *failures = cl_test_svm(sizeof(uint32_t[GROUPS * MAX_LANES]));
	unsigned seed = 1;
	for (int i = 0; i < GROUPS * MAX_LANES; i++)
		numbers[i] = (rand_r(&seed) % 2 ? 1 : -1) * (i % 13 == 5 ? 2 : 1);

	for (size_t k = 0; k < ARRAY_SIZE(kernels); k++) {
		cl_kernel kernel = cl_test_kernel(program, kernels[k]);
		size_t width;
		assert_cl(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
		                                  sizeof(size_t), &(size_t){ MAX_LANES }, sizeof(width), &width, NULL));
		cl_test_set_svm(kernel, 0, failures);
		cl_test_set_svm(kernel, 1, numbers);
		for (size_t p = 0; p < ARRAY_SIZE(periods); p++) {
			size_t items = GROUPS * width - 5;
			memset(failures, 1, items * sizeof(*failures));
			cl_test_set(kernel, 2, cl_uint, periods[p]);
			cl_test_run(kernel, items, width);
			for (size_t i = 0; i < items; i++)
				if (failures[i])
					fail_msg("%s, period %u: work-item %zu", kernels[k], periods[p], i);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(every_type_agrees_with_a_loop) };
	return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}
