#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "printf.cl.h"
#include "tests/compiler/builtins/launch.h"
#include "tests/compiler/builtins/output.h"

#define WORK_ITEMS 200

static void formats_every_kind_of_value(void **state)
{
	int *seven = cl_test_svm(sizeof(*seven));
	*seven = 7;
	char *output = output_of(kernel_on(state, "formats", seven), 1);
	assert_string_equal(output, "plain 100%\n"
	                            "-7    +7 7   | 010 0XFF -1 65535 -9223372036854775808 h\n"
	                            "3.50 1.000000e+10 0.5 0x1p+0 INF\n"
	                            "fa,7 -1,0,7 7,7,7,7 7.0,0.5 1e+100,7\n"
	                            "  abc|ab   ||ok|    2.0\n"
	                            "chosen at run time\n");
	free(output);
}

static void keeps_each_call_whole(void **state)
{
	int *statuses = cl_test_svm(WORK_ITEMS * sizeof(*statuses));
	char *output = output_of(kernel_on(state, "from_every_work_item", statuses), WORK_ITEMS);
	assert_int_equal(strlen(output), WORK_ITEMS * strlen("<000>"));
	for (int i = 0; i < WORK_ITEMS; i++) {
		char wanted[16];
		snprintf(wanted, sizeof(wanted), "<%03d>", i);
		assert_non_null(strstr(output, wanted));
		assert_int_equal(statuses[i], 1);
	}
	free(output);
}

static int set_up(void **state)
{
	return set_up_program(state, printf_cl, "-w");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formats_every_kind_of_value),
		cmocka_unit_test(keeps_each_call_whole),
	};
	return cmocka_run_group_tests(tests, set_up, cl_test_teardown);
}
