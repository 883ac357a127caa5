#include "async_copy.cl.h"
#include "tests/compiler/builtins/launch.h"

#define COUNT 101
#define GROUP_SIZE 70
#define OPTIONS "-DCOUNT=101"

static void copies_with_strides(void **state)
{
	cl_int3 *data = cl_test_svm(5 * COUNT * sizeof(*data)), *scattered = data + 3 * COUNT;
	for (int i = 0; i < 3 * COUNT; i++)
		data[i].z = i + 1;
	cl_test_run(kernel_on(state, "gather_and_scatter", data), GROUP_SIZE, GROUP_SIZE);
	for (int i = 0; i < 2 * COUNT; i++)
		assert_int_equal(scattered[i].z, i % 2 ? 0 : i / 2 * 3 + 1);
}

static void shows_a_copy_to_the_whole_group(void **state)
{
	char *data = cl_test_svm(COUNT);
	for (int i = 0; i < COUNT; i++)
		data[i] = (char)i;
	cl_test_run(kernel_on(state, "reverse", data), GROUP_SIZE, GROUP_SIZE);
	for (int i = 0; i < COUNT; i++)
		assert_int_equal(data[i], COUNT - 1 - i);
}

static int build_as_1_2(void **state)
{
	return set_up_program(state, async_copy_cl, OPTIONS);
}

static int build_as_2_0(void **state)
{
	return set_up_program(state, async_copy_cl, OPTIONS " -cl-std=CL2.0");
}

/* The two versions represent an event differently. */
int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(copies_with_strides),
		cmocka_unit_test(shows_a_copy_to_the_whole_group),
	};
	return cmocka_run_group_tests(tests, build_as_1_2, cl_test_teardown) +
	       cmocka_run_group_tests(tests, build_as_2_0, cl_test_teardown);
}
