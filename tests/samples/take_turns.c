/* spin_flag and hsa_dispatch. Each checks the kernel's answers itself. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

#define SPIN_FLAG "libexec/tandem/samples/spin_flag"
#define HSA_DISPATCH "libexec/tandem/samples/hsa_dispatch"

static struct process sample;

static double figure_after(const char *label)
{
	const char *found = strstr(sample.output, label);
	assert_non_null(found);
	return strtod(found + strlen(label), NULL);
}

static void prints_percentiles_from_the_best_device(void **state)
{
	process_run(&sample, COMMAND(*state, "50"));
	assert_exit_status(&sample, 0);
	assert_contains(sample.errors, test_on_gpu() ? "on the GPU device" : "on the CPU device");
	assert_int_equal(strtol(sample.output, NULL, 10), 50);
	assert_true(figure_after("p50 ") > 0);
	assert_true(figure_after("p50 ") <= figure_after("p90 "));
	assert_true(figure_after("p90 ") <= figure_after("p99 "));
	assert_true(figure_after("p99 ") <= figure_after("max "));
}

static void obeys_the_choice_of_device(void **state)
{
	process_run(&sample, COMMAND(*state, "--device", test_on_gpu() ? "cpu" : "gpu"));
	assert_exit_status(&sample, test_on_gpu() ? 0 : 1);
	assert_contains(sample.errors, test_on_gpu() ? "on the CPU device" : "there is no GPU device");

	process_run(&sample, COMMAND(*state, "--device", "fpga"));
	assert_exit_status(&sample, 2);
	assert_contains(sample.errors, "cpu or gpu, not 'fpga'");
}

static void a_code_object_for_another_chip_is_refused(void **state)
{
	(void)state;
	char path[4096];
	snprintf(path, sizeof(path), "%s/share/tandem/samples/spin_flag.gfx1036.co", getenv("TEST_PREFIX"));
	process_run(&sample, COMMAND(HSA_DISPATCH, "1", path));
	assert_exit_status(&sample, 1);
	assert_contains(sample.errors, "hsa_executable_load_agent_code_object failed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(prints_percentiles_from_the_best_device, SPIN_FLAG),
		cmocka_unit_test_prestate(prints_percentiles_from_the_best_device, HSA_DISPATCH),
		cmocka_unit_test_prestate(obeys_the_choice_of_device, SPIN_FLAG),
		cmocka_unit_test_prestate(obeys_the_choice_of_device, HSA_DISPATCH),
		cmocka_unit_test(a_code_object_for_another_chip_is_refused),
	};
	cmocka_set_test_filter(getenv("TEST_FILTER"));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
