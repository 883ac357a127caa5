/* The command `tandem stress`: its reports, and how it deals with what goes wrong. With the argument "long" it runs
 * only the tests that must wait for a deadline. */
#include <jansson.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/process.h"
#include "tests/support/test.h"
#include "util/blob.h"
#include "util/config.h"

#define STRESS(...) COMMAND("bin/tandem", "stress", __VA_ARGS__)
#define QUICK_STRESS "tandem stress --only rectangles --duration 0"
#define WITH_FAULT(name) "export LD_PRELOAD=" FAULTY_DRIVER " TEST_FAULT=" name "; "
#define NOTHING_RAN 125
#define REPORT "stress-report.json"
#define JUNIT "stress-junit.xml"

static struct process process;
static char folder[] = "/tmp/tandem-stress-XXXXXX";

static int enter_folder(void **state)
{
	(void)state;
	return !mkdtemp(folder) || chdir(folder);
}

static int remove_folder(void **state)
{
	(void)state;
	process_run(&process, COMMAND("find", ".", "-mindepth", "1", "-delete"));
	return rmdir(folder);
}

static const json_t *scenario_at(const json_t *report, size_t index)
{
	return json_array_get(json_object_get(report, "scenarios"), index);
}

static const char *text_at(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));
	return text ? text : "";
}

static json_int_t number_at(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

static bool report_says(size_t index, const char *result)
{
	json_t *report = json_load_file(REPORT, 0, NULL);
	bool says = !strcmp(text_at(scenario_at(report, index), "result"), result);
	json_decref(report);
	return says;
}

static void check_file_contains(const char *path, const char *part)
{
	struct blob content;
	assert_int_equal(blob_read_file(path, &content), 0);
	assert_contains((char *)content.data, part);
	free(content.data);
}

/* 0 if the command has no child. */
static pid_t scenario_process(void)
{
	char path[64];
	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", process.pid, process.pid);
	struct blob children;
	if (blob_read_file(path, &children))
		skip();
	pid_t pid = (pid_t)strtol(children.data, NULL, 10);
	free(children.data);
	return pid;
}

/* Returns the process of the first of two scenarios, once it runs. */
static pid_t start_two_scenarios(const char *duration)
{
	unlink(REPORT);
	unlink(JUNIT);
	process_start(&process,
	              STRESS("--device", "cpu", "--only", "hsa-producers,rectangles", "--seed", "7", "--duration",
	                     duration, "--report", REPORT, "--junit", JUNIT),
	              PROCESS_NO_TERMINAL);
	assert_eventually(report_says(0, "running") && scenario_process());
	assert_true(report_says(1, "not run"));
	pid_t pid = scenario_process();
	assert_true(pid > 0);
	return pid;
}

static void json_names_the_machine_and_nobody(void **state)
{
	(void)state;
	time_t before = time(NULL);
	setenv("TZ", "EAST-9", 1);
	process_run(&process,
	            STRESS("--only", "rectangles", "--duration", "100ms", "--seed", "18446744073709551615", "--json"));
	assert_exit_status(&process, 0);
	json_t *report = json_loads(process.output, 0, NULL);
	assert_non_null(report);
	assert_int_equal(json_integer_value(json_object_get(report, "format_version")), 1);
	assert_string_equal(text_at(report, "seed"), "18446744073709551615");
	assert_string_equal(text_at(report, "tandem_version"), TANDEM_VERSION);
	struct tm start = { 0 };
	assert_string_equal(strptime(text_at(report, "start_time"), "%FT%TZ", &start), "");
	assert_in_range(timegm(&start), before, time(NULL));
	assert_true(json_is_null(json_object_get(report, "virtual_apu")));
	assert_string_equal(text_at(scenario_at(report, 0), "result"), "passed");
	assert_true(json_integer_value(json_object_get(scenario_at(report, 0), "rounds")) > 0);
	assert_string_not_equal(text_at(json_object_get(report, "machine"), "linux_version"), "");
	assert_string_not_equal(text_at(json_object_get(report, "machine"), "thunk_version"), "");
	json_decref(report);

	assert_null(strstr(process.output, "\"/"));
	assert_null(strchr(process.errors, '\r'));
	assert_contains(process.errors, "1 passed, 0 failed, 0 skipped\n");
}

static void a_terminal_gets_a_live_row(void **state)
{
	(void)state;
	setenv("TERM", "xterm", 1);
	setenv("NO_COLOR", "1", 1);
	process_start(&process, STRESS("--only", "rectangles", "--duration", "0"), PROCESS_OUTPUT_ON_TERMINAL);
	process_finish(&process);
	assert_exit_status(&process, 0);
	assert_contains(process.output, "\r\033[Krectangles       running");
	assert_contains(process.output, "\r\033[Krectangles       passed");
}

static void a_crash_is_a_result(void **state)
{
	(void)state;
	kill(start_two_scenarios("4s"), SIGKILL);
	assert_eventually(report_says(1, "running"));
	kill(process.pid, SIGINT);
	process_finish(&process);
	assert_exit_status(&process, 1);
	assert_contains(process.output, "seen:     it was ended by signal 9");
	assert_contains(process.output, "repeat:   tandem stress --device cpu --seed 7 --only hsa-producers --rounds ");
	assert_true(report_says(0, "failed"));
	check_file_contains(JUNIT, "tests=\"2\" failures=\"1\"");
	check_file_contains(JUNIT, "<failure message=\"it was ended by signal 9");
}

static void a_hang_is_a_result(void **state)
{
	(void)state;
	kill(start_two_scenarios("4s"), SIGSTOP);
	process_finish(&process);
	assert_exit_status(&process, 1);
	assert_contains(process.output, "seen:     a hang");
	assert_true(report_says(1, "passed"));
}

static void an_interrupted_run_still_reports(void **state)
{
	(void)state;
	start_two_scenarios("1h");
	kill(process.pid, SIGINT);
	process_finish(&process);
	assert_exit_status(&process, 128 + SIGINT);
	assert_contains(process.output, "0 passed, 0 failed, 0 skipped, 2 not finished\n");
	assert_true(report_says(0, "interrupted"));
	check_file_contains(JUNIT, "<skipped message=\"not run\"/>");
	check_file_contains(JUNIT, "<failure message=\"a signal ended the run early\"/>");
}

static void the_report_shows_what_was_running(void **state)
{
	(void)state;
	start_two_scenarios("1h");
	kill(process.pid, SIGKILL);
	process_finish(&process);
	assert_true(report_says(0, "running"));
	check_file_contains(JUNIT, "tests=\"2\" failures=\"1\"");
	check_file_contains(JUNIT, "name=\"hsa-producers\" time=\"0.000\"><failure message=\"it never ended");
}

static void run_script(const char *script)
{
	process_run(&process, COMMAND("bash", "-c", "PATH=$TEST_PREFIX/bin:$PATH; eval \"$0\"", script));
}

static mode_t mode_of(const char *path)
{
	struct stat status;
	assert_int_equal(stat(path, &status), 0);
	return status.st_mode & ACCESSPERMS;
}

static void the_record_of_a_crash_is_kept(void **state)
{
	(void)state;
	static const char crashed[] =
	        "\uFEFF{\"format_version\":1,\"scenarios\":[{\"name\":\"kill\",\"result\":\"running\"}]}\r\n";
	assert_int_equal(blob_write_file("crash", (struct blob){ (void *)crashed, strlen(crashed) }), 0);
	run_script("chmod 600 crash; echo older >crash.1; for i in 1 2; do " QUICK_STRESS
	           " --report crash || exit; done");
	assert_exit_status(&process, 0);
	assert_contains(process.errors, "kept as 'crash.2'");
	check_file_contains("crash", "\"passed\"");
	check_file_contains("crash.1", "older");
	check_file_contains("crash.2", crashed);
	assert_int_equal(access("crash.3", F_OK), -1);
	assert_int_equal(mode_of("crash"), 0600);
	assert_int_equal(mode_of("crash.2"), 0600);
}

static void a_log_is_added_to_once(void **state)
{
	(void)state;
	run_script("echo earlier >log; for to in /dev/fd/1 log; do " QUICK_STRESS " --junit $to >>log; done; "
	           "grep -c -e '^earlier' -e '^<testsuite .*failures=\"0\"' -e '^1 passed' log; grep -c '^<?xml' log");
	assert_string_equal(process.output, "5\n2\n");
}

static void a_run_that_cannot_start_leaves_no_earlier_success(void **state)
{
	(void)state;
	run_script("for name in Tandem none; do " QUICK_STRESS " --platform $name --report " REPORT " --junit " JUNIT
	           "; done");
	assert_exit_status(&process, NOTHING_RAN);
	assert_true(report_says(0, "not run"));
	check_file_contains(REPORT, "\"result\": \"failed\"");
	check_file_contains(JUNIT, "<failure message=\"there is no such device\"/>");
}

static json_t *load_report(void)
{
	json_t *report = json_load_file(REPORT, 0, NULL);
	assert_non_null(report);
	return report;
}

static const json_t *first_failure(const json_t *report)
{
	return json_object_get(scenario_at(report, 0), "failure");
}

/* Runs the command under `key` of the report's failure, which must then fail in the same way. Returns its rounds. */
static json_int_t check_repeats(const char *setting, const json_t *report, const char *key, int status)
{
	char script[1024];
	snprintf(script, sizeof(script), "%s%s --report " REPORT, setting, text_at(first_failure(report), key));
	run_script(script);
	assert_exit_status(&process, status);
	assert_contains(process.output, text_at(first_failure(report), key));
	json_t *again = load_report();
	assert_string_equal(text_at(first_failure(again), "during"), text_at(first_failure(report), "during"));
	assert_int_equal(number_at(first_failure(again), "round"), number_at(first_failure(report), "round"));
	assert_true(json_equal(json_object_get(again, "virtual_apu"), json_object_get(report, "virtual_apu")));
	json_int_t rounds = number_at(scenario_at(again, 0), "rounds");
	json_decref(again);
	return rounds;
}

static void a_failure_repeats_by_its_round(void **state)
{
	(void)state;
	run_script(WITH_FAULT("width") "tandem stress --device cpu --seed 3 --only rectangles,event-wakes --duration "
	                               "1h --fail-fast --report " REPORT " --junit " JUNIT);
	assert_exit_status(&process, 1);
	assert_contains(process.output, "0 passed, 1 failed, 0 skipped, 1 not finished\n");
	assert_true(report_says(1, "not run"));
	json_t *report = load_report();
	json_int_t round = number_at(first_failure(report), "round");
	assert_true(round > 1);
	check_file_contains(JUNIT, text_at(first_failure(report), "alone"));
	assert_int_equal(check_repeats(WITH_FAULT("width"), report, "repeat", 1), round - 1);
	assert_int_equal(check_repeats(WITH_FAULT("width"), report, "alone", 1), 0);
	json_decref(report);

	char script[1024];
	snprintf(script, sizeof(script),
	         WITH_FAULT("width") "tandem stress --device cpu --seed 3 --only rectangles --rounds %lld", round - 1);
	run_script(script);
	assert_exit_status(&process, 0);
}

/* The three programs that `churn` holds are the one thing that a scenario keeps from round to round. */
static void a_round_has_the_same_programs_when_alone(void **state)
{
	(void)state;
	run_script(WITH_FAULT(
	        "chatter") "salts() { tandem stress --device cpu --seed 1 --only churn --rounds $1 2>&1 | grep -o "
	                   "'SALT=.' | tail -n 3 | sort; }; "
	                   "for n in 4 5 9; do diff <(salts $n) <(salts $n-$n) || exit; done; salts 1 | wc -l");
	assert_exit_status(&process, 0);
	assert_string_equal(process.output, "3\n");
}

static void rounds_and_skips_choose_what_runs(void **state)
{
	(void)state;
	process_run(&process, STRESS("--only", "rectangles,idle", "--skip", "idle,fork", "--rounds", "11-15",
	                             "--report", REPORT));
	assert_exit_status(&process, 0);
	assert_contains(process.output,
	                "idle             skipped     --skip leaves it out\n\n1 passed, 0 failed, 1 skipped");
	json_t *report = load_report();
	assert_int_equal(number_at(scenario_at(report, 0), "rounds"), 5);
	assert_int_equal(number_at(report, "first_round"), 11);
	assert_int_equal(number_at(report, "last_round"), 15);
	assert_true(json_is_null(json_object_get(report, "duration_seconds")));
	json_decref(report);

	process_run(&process, STRESS("--only", "rectangles", "--rounds", "1000000000", "--duration", "0"));
	assert_exit_status(&process, 0);
	process_run(&process, STRESS("--only", "idle", "--skip", "idle"));
	assert_exit_status(&process, NOTHING_RAN);
}

static bool report_has_rounds_so_far(void)
{
	json_t *report = json_load_file(REPORT, 0, NULL);
	bool has = !strcmp(text_at(scenario_at(report, 0), "result"), "running") &&
	           number_at(scenario_at(report, 0), "rounds");
	json_decref(report);
	return has;
}

static void the_report_shows_how_far_a_scenario_had_come(void **state)
{
	(void)state;
	start_two_scenarios("1h");
	assert_eventually(report_has_rounds_so_far());
	kill(process.pid, SIGKILL);
	process_finish(&process);
}

static void a_leak_is_judged_by_rounds(void **state)
{
	(void)state;
	run_script(WITH_FAULT("leak") "tandem stress --device cpu --seed 1 --only rectangles --rounds 150");
	assert_exit_status(&process, 1);
	assert_contains(process.output, "all through the last quarter\n    repeat:   tandem stress --device cpu --seed "
	                                "1 --only rectangles --rounds 150\n\n");
}

static void a_failure_repeats_above_the_same_virtual_apu(void **state)
{
	(void)state;
	run_script("tandem sim --gpu gfx902 --seed 9 --without svm --allow doorbell,fork --inject "
	           "late-interrupts,reset=9999 -- tandem stress --seed 1 --rounds 1 --destructive --only "
	           "faulting-kernel --report " REPORT " --junit " JUNIT);
	assert_exit_status(&process, 86);
	check_file_contains(JUNIT, "name=\"virtual_apu\" value=\"tandem sim --gpu gfx902 --driver ");
	json_t *report = load_report();
	assert_string_equal(text_at(json_object_get(report, "virtual_apu"), "gpu"), "gfx902");
	assert_contains(text_at(first_failure(report), "repeat"),
	                " --xnack off --seed 9 --without svm --inject reset=9999,late-interrupts --allow doorbell,fork "
	                "-- tandem stress ");
	assert_int_equal(check_repeats("", report, "repeat", 86), number_at(scenario_at(report, 0), "rounds"));
	json_decref(report);
}

static void a_broken_rule_fails_its_scenario(void **state)
{
	(void)state;
	run_script("tandem sim -- tandem stress --seed 1 --rounds 50 --destructive --only rectangles,faulting-kernel "
	           "--report " REPORT " --junit " JUNIT);
	assert_exit_status(&process, 86);
	assert_true(report_says(0, "passed"));
	assert_true(report_says(1, "failed"));
	check_file_contains(JUNIT, "failures=\"1\"");
	json_t *report = load_report();
	assert_in_range(number_at(scenario_at(report, 1), "rounds"), 1, 49);
	json_decref(report);
}

/* The platform has a device that can do nothing, so a scenario fails on it. */
static void check_platform_name(const char *name, const char *in_json, const char *in_xml)
{
	setenv("TEST_PLATFORM_NAME", name, true);
	run_script("OCL_ICD_VENDORS=" NAMED_PLATFORM " " QUICK_STRESS " --platform odd --report " REPORT
	           " --junit " JUNIT);
	assert_exit_status(&process, 1);
	check_file_contains(JUNIT, in_xml);
	json_t *report = json_load_file(REPORT, 0, NULL);
	assert_string_equal(text_at(json_object_get(report, "machine"), "platform"), in_json);
	process_run(&process, COMMAND("bash", "-c", "tandem() { printf %s \"$3\"; }; eval \"$0\"",
	                              text_at(json_object_get(scenario_at(report, 0), "failure"), "repeat")));
	assert_string_equal(process.output, name);
	json_decref(report);
}

static void a_platform_keeps_its_name(void **state)
{
	(void)state;
	check_platform_name("odd's <Größe> $(x)", "odd's <Größe> $(x)", "odd's &#60;Größe&#62; $(x)");
	check_platform_name("odd\xae\\'\n\x01", "odd\uFFFD\\'\n\x01", "odd\uFFFD\\'&#10;\uFFFD");
}

static void a_gpu_is_put_at_risk_only_on_request(void **state)
{
	(void)state;
	char tandem[PATH_MAX];
	snprintf(tandem, sizeof(tandem), "%s/bin/tandem", getenv("TEST_PREFIX"));
	process_run(&process, COMMAND(tandem, "sim", "--", tandem, "stress", "--only", "hung-kernel,kill-spinning"));
	assert_exit_status(&process, NOTHING_RAN);
	assert_contains(process.output,
	                "hung-kernel      skipped     it can reset a GPU, and so needs --destructive\n");
	assert_contains(process.errors, "nothing ran");
}

static void check_refusal(const char *const *command, int status, const char *message)
{
	process_run(&process, command);
	assert_exit_status(&process, status);
	assert_contains(process.errors, message);
	assert_string_equal(process.output, "");
}

static void mistakes_are_explained(void **state)
{
	(void)state;
	check_refusal(STRESS("--only", "atomic"), 2, "did you mean 'atomics'?");
	check_refusal(STRESS("--duration", "soon"), 2, "--duration must be a time");
	check_refusal(STRESS("--skip", "atomic"), 2, "--skip cannot be 'atomic'");
	static const char *const rounds[] = {
		"", "0", "-3", "3-", "0-3", "4-3", "1-2-3", "1e3", "9223372036854775808"
	};
	for (size_t i = 0; i < sizeof(rounds) / sizeof(*rounds); i++)
		check_refusal(STRESS("--rounds", rounds[i]), 2, "--rounds must be a count");
	check_refusal(STRESS("atomics"), 2, "unexpected argument 'atomics'");
	check_refusal(STRESS("--platform", "no such"), NOTHING_RAN, "no OpenCL platform matches 'no such'");
	check_refusal(STRESS("--report", "missing/report.json"), 1, "cannot write 'missing/report.json'");
	check_refusal(STRESS("--report", "both", "--junit", "./both"), 1, "name the same file");
	check_refusal(STRESS("--junit", "."), 1, "cannot write '.': Is a directory");
}

static void the_list_marks_the_destructive(void **state)
{
	(void)state;
	process_run(&process, STRESS("--list"));
	assert_exit_status(&process, 0);
	assert_contains(process.output, "kill             A process is killed with commands in flight\n");
	assert_contains(process.output, "kill-spinning    A process is killed while its kernel spins (destructive)\n");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest slow[] = {
		cmocka_unit_test(a_hang_is_a_result),
		cmocka_unit_test(the_report_shows_how_far_a_scenario_had_come),
		cmocka_unit_test(a_leak_is_judged_by_rounds),
	};
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_names_the_machine_and_nobody),
		cmocka_unit_test(a_terminal_gets_a_live_row),
		cmocka_unit_test(a_crash_is_a_result),
		cmocka_unit_test(an_interrupted_run_still_reports),
		cmocka_unit_test(the_report_shows_what_was_running),
		cmocka_unit_test(the_record_of_a_crash_is_kept),
		cmocka_unit_test(a_log_is_added_to_once),
		cmocka_unit_test(a_run_that_cannot_start_leaves_no_earlier_success),
		cmocka_unit_test(a_failure_repeats_by_its_round),
		cmocka_unit_test(a_round_has_the_same_programs_when_alone),
		cmocka_unit_test(rounds_and_skips_choose_what_runs),
		cmocka_unit_test(a_failure_repeats_above_the_same_virtual_apu),
		cmocka_unit_test(a_broken_rule_fails_its_scenario),
		cmocka_unit_test(a_platform_keeps_its_name),
		cmocka_unit_test(a_gpu_is_put_at_risk_only_on_request),
		cmocka_unit_test(mistakes_are_explained),
		cmocka_unit_test(the_list_marks_the_destructive),
	};
	if (argc > 1 && !strcmp(argv[1], "long"))
		return cmocka_run_group_tests(slow, enter_folder, remove_folder);
	return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
