/* tandem info, above the virtual APU so that the machine's own hardware does not matter. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/process.h"
#include "tests/support/test.h"

static struct process tandem;

static void run_info(const char *sim_option, const char *value, const char *info_option)
{
	char path[4096];
	snprintf(path, sizeof(path), "%s/bin/tandem", getenv("TEST_PREFIX"));
	process_run(&tandem, COMMAND(path, "sim", sim_option, value, "--", path, "info", info_option));
	assert_exit_status(&tandem, 0);
}

static void json_describes_the_apu(void **state)
{
	(void)state;
	run_info("--gpu", "gfx1103", "--json");
	json_t *facts = json_loads(tandem.output, 0, NULL);
	int version, available, units, system_sharing, local_bytes;
	const char *kfd, *name, *second_type;
	assert_int_equal(json_unpack(facts, "{si ss sn s{sb} s[{ss si sb si} {ss} !]}", "format_version", &version,
	                             "kfd_version", &kfd, "no_gpu_reason", "compiler", "available", &available,
	                             "agents", "name", &name, "compute_units", &units, "system_sharing",
	                             &system_sharing, "local_memory_bytes", &local_bytes, "type", &second_type),
	                 0);
	assert_int_equal(version, 1);
	assert_string_equal(kfd, "1.17");
	assert_true(available);
	assert_string_equal(name, "gfx1103");
	assert_int_equal(units, 12);
	assert_false(system_sharing);
	assert_int_equal(local_bytes, 65536);
	assert_string_equal(second_type, "cpu");
	json_decref(facts);
}

static void it_warns_where_kernels_cannot_be_stopped(void **state)
{
	(void)state;
	run_info("--gpu", "gfx700", NULL);
	assert_contains(tandem.output, "GPU agent: gfx700");
	assert_contains(tandem.output, "WARNING");
	run_info("--gpu", "gfx90c", NULL);
	assert_null(strstr(tandem.output, "WARNING"));
}

static void without_a_gpu_it_gives_the_cause_and_the_cure(void **state)
{
	(void)state;
	static const struct {
		const char *fault, *cause, *cure;
	} cases[] = {
		{ "amdgpu-missing", "amdgpu driver is not loaded", "modprobe amdgpu" },
		{ "kfd-missing", "there is no /dev/kfd", "CONFIG_HSA_AMD" },
		{ "kfd-hidden", "container", "--device /dev/kfd" },
		{ "kfd-forbidden", "this user is not in", "group" },
		{ "unknown-chip", "Tandem drives only the APUs", "use ROCr" },
	};
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		run_info("--inject", cases[i].fault, NULL);
		assert_contains(tandem.output, "CPU agent: ");
		assert_contains(tandem.output, "No GPU agent: ");
		assert_contains(tandem.output, cases[i].cause);
		assert_contains(tandem.output, cases[i].cure);
	}
}

static void a_path_need_not_be_utf8(void **state)
{
	(void)state;
	process_run(&tandem, COMMAND("sh", "-c", "XDG_CACHE_HOME=/caf\xe9 \"$TEST_PREFIX/bin/tandem\" info"));
	assert_exit_status(&tandem, 0);
	assert_contains(tandem.output, "/caf\uFFFD/tandem");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_describes_the_apu),
		cmocka_unit_test(it_warns_where_kernels_cannot_be_stopped),
		cmocka_unit_test(without_a_gpu_it_gives_the_cause_and_the_cure),
		cmocka_unit_test(a_path_need_not_be_utf8),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
