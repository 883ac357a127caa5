#include "saturation.cl.h"
#include "tests/compiler/builtins/launch.h"

static void clamps_with_literal_operands(void **state)
{
	static const cl_uint inputs[] = { 3, 1000, UINT32_MAX - 5 };
	static const cl_uint expected[][4] = {
		{ 170, 0, 1002, 0 },
		{ 0, 223, 1999, 500 },
		{ 0, UINT32_MAX - 782, UINT32_MAX, UINT32_MAX - 505 },
	};
	cl_uint4 *values = cl_test_svm(sizeof(expected));
	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
		values[i].x = inputs[i];
	cl_test_run(kernel_on(state, "saturate", values), ARRAY_SIZE(inputs), 0);
	assert_memory_equal(values, expected, sizeof(expected));
}

static int set_up(void **state)
{
	return set_up_program(state, saturation_cl, NULL);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(clamps_with_literal_operands) };
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
