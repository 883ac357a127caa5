/* The command `tandem selftest`: the step that it blames for each fault, and its report. */
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/test.h"
#include "util/blob.h"

#define REPORT "report.json"
#define SELFTEST_WITH(fault, ...)                                                                                      \
	COMMAND("bin/tandem", "sim", "--inject", fault, "--", "tandem", "selftest", __VA_ARGS__)

static struct process process;
static char folder[] = "/tmp/tandem-selftest-XXXXXX";

static int enter_folder(void **state)
{
	(void)state;
	char *path;
	if (asprintf(&path, "%s/bin:%s", getenv("TEST_PREFIX"), getenv("PATH")) < 0)
		return -1;
	setenv("PATH", path, 1);
	free(path);
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
	(void)state;
	process_run(&process, COMMAND("find", ".", "-mindepth", "1", "-delete"));
	return rmdir(folder);
}

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

static bool report_says(const char *path, const char *name, const char *result)
{
	json_t *report = json_load_file(path, 0, NULL), *step;
	size_t index;
	bool says = false;
	json_array_foreach(json_object_get(report, "steps"), index, step) says |=
	        !strcmp(text_at(step, "name"), name) && !strcmp(text_at(step, "result"), result);
	json_decref(report);
	return says;
}

static void check_nothing_personal(const char *path)
{
	struct blob content;
	assert_int_equal(blob_read_file(path, &content), 0);
	const char *prefix = getenv("TEST_PREFIX"); /* which holds the cache too */
	assert_true(prefix && !strstr(content.data, prefix));
	assert_null(strstr(content.data, "/tmp/"));
	free(content.data);
}

static void without_a_gpu_it_tests_the_cpu_and_says_so(void **state)
{
	(void)state;
	process_run(&process, SELFTEST_WITH("amdgpu-missing", "--report", REPORT));
	assert_exit_status(&process, 0);
	assert_contains(process.output, "on the CPU device");
	assert_contains(process.output, "steps passed.\nNo GPU was tested: there is no /dev/kfd");
	assert_contains(process.output, "dispatch-latency median");
	assert_contains(process.output, "flag-latency     median");
	check_nothing_personal(REPORT);

	json_t *report = json_load_file(REPORT, 0, NULL), *step;
	assert_int_equal(json_integer_value(json_object_get(report, "format_version")), 1);
	assert_string_equal(text_at(report, "result"), "passed");
	assert_contains(text_at(report, "no_gpu_reason"), "amdgpu driver is not loaded");
	assert_string_equal(text_at(json_object_get(report, "machine"), "device_type"), "cpu");
	size_t index, measured = 0;
	json_array_foreach(json_object_get(report, "steps"), index, step)
	{
		assert_string_equal(text_at(step, "result"), "passed");
		measured += json_real_value(json_object_get(json_object_get(step, "latency"), "median_ns")) > 0;
	}
	assert_int_equal(measured, 2);
	json_decref(report);

	process_run(&process, SELFTEST_WITH("amdgpu-missing", "--device", "gpu"));
	assert_exit_status(&process, 1);
	assert_contains(process.output, "The step 'driver' failed");
}

static void check_blame(const char *path, const char *blamed, const char *seen)
{
	check_nothing_personal(path);
	json_t *report = json_load_file(path, 0, NULL), *step;
	assert_string_equal(text_at(report, "result"), "failed");
	assert_string_equal(text_at(report, "failed_step"), blamed);
	assert_true(json_is_true(json_object_get(report, "virtual_apu")));
	assert_string_not_equal(text_at(json_object_get(report, "machine"), "linux_version"), "");
	const char *others = "passed";
	size_t index;
	json_array_foreach(json_object_get(report, "steps"), index, step)
	{
		if (strcmp(text_at(step, "name"), blamed) != 0) {
			assert_string_equal(text_at(step, "result"), others);
			continue;
		}
		const json_t *failure = json_object_get(step, "failure");
		assert_string_not_equal(text_at(failure, "expected"), "");
		assert_contains(text_at(failure, "seen"), seen);
		assert_string_not_equal(text_at(failure, "try"), "");
		others = "not run";
	}
	json_decref(report);
}

static void each_fault_fails_its_own_step(void **state)
{
	(void)state;
	static const struct {
		const char *name, *step, *seen;
		bool waits; /* for a deadline, and so goes on beside the others */
	} faults[] = {
		{ "kfd-forbidden", "driver", "/dev/kfd", false },
		{ "page-fault", "kernel", "a memory fault", false },
		{ "reset", "kernel", "was reset", false },
		{ "lost-scratch", "scratch", "it is ", false },
		{ "torn-atomics", "atomics", "an update was lost or wrong", false },
		{ "zero-timestamps", "timestamps", "0.000 ms apart", false },
		{ "page-fault=2", "atomics", "a memory fault", true },
		{ "lost-doorbells", "barrier", "it is 1", true },
		{ "lost-interrupts", "interrupt", "slept until its timeout", true },
		{ "stale-flags", "flag-to-kernel", "", true }, /* either side may give up first */
	};
	static struct process runs[ARRAY_SIZE(faults)];
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		if (faults[i].waits)
			process_start(&runs[i], SELFTEST_WITH(faults[i].name, "--report", faults[i].name),
			              PROCESS_NO_TERMINAL);
	}
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		if (faults[i].waits)
			process_finish(&runs[i]);
		else
			process_run(&runs[i], SELFTEST_WITH(faults[i].name, "--report", faults[i].name));
		char verdict[64];
		snprintf(verdict, sizeof(verdict), "The step '%s' failed", faults[i].step);
		assert_contains(runs[i].output, verdict);
		assert_contains(runs[i].output, "GPU was tested: ");
		assert_contains(runs[i].output, "    try:      ");
		assert_exit_status(&runs[i], 1);
		check_blame(faults[i].name, faults[i].step, faults[i].seen);
	}
}

/* The step that it is in takes long, since its packet never completes. */
static void stop_in_a_step(int signal)
{
	unlink(REPORT);
	process_start(&process, SELFTEST_WITH("lost-doorbells", "--report", REPORT), PROCESS_NO_TERMINAL);
	assert_eventually(report_says(REPORT, "barrier", "running"));
	kill(process.pid, signal);
	process_finish(&process);
	assert_exit_status(&process, 128 + signal);
}

static void the_record_of_a_crash_is_kept(void **state)
{
	(void)state;
	stop_in_a_step(SIGKILL);
	process_run(&process, SELFTEST_WITH("kfd-missing", "--report", REPORT));
	assert_contains(process.errors, "is kept as '" REPORT ".1'");
	assert_true(report_says(REPORT, "driver", "failed"));
	assert_true(report_says(REPORT ".1", "memory", "passed"));
	assert_true(report_says(REPORT ".1", "barrier", "running"));
}

static void a_signal_ends_it_in_order(void **state)
{
	(void)state;
	stop_in_a_step(SIGTERM);
	assert_true(report_says(REPORT, "barrier", "interrupted"));
	assert_true(report_says(REPORT, "interrupt", "not run"));
}

static void no_step_runs_without_its_report(void **state)
{
	(void)state;
	process_run(&process, COMMAND("bin/tandem", "selftest", "--report", "missing/report"));
	assert_exit_status(&process, 1);
	assert_contains(process.errors, "cannot write 'missing/report'");
	assert_null(strstr(process.output, "driver"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(without_a_gpu_it_tests_the_cpu_and_says_so),
		cmocka_unit_test(each_fault_fails_its_own_step),
		cmocka_unit_test(the_record_of_a_crash_is_kept),
		cmocka_unit_test(a_signal_ends_it_in_order),
		cmocka_unit_test(no_step_runs_without_its_report),
	};
	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
