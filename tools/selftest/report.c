#include "tools/selftest/report.h"

#include "tools/cli/cli.h"
#include "tools/selftest/steps.h"
#include "tools/supervisor/report_file.h"
#include "tools/supervisor/terminal.h"
#include "util/config.h"

#define SELFTEST_FORMAT_VERSION 1

/* NULL if a real GPU is tested, or none has been looked for yet. */
static const char *why_no_gpu(const struct selftest *test)
{
	const struct subject *subject = test->subject;
	if (subject->no_gpu_reason[0])
		return subject->no_gpu_reason;
	if (!subject->found)
		return NULL;
	if (!subject->is_gpu)
		return "--device cpu asked for the CPU device";
	return test->on_virtual_apu ? "this is the virtual APU, and its latencies are no GPU's speed" : NULL;
}

static void print_row(const struct result *result)
{
	printf("%-17s", result->scenario->name);
	terminal_print_verdict(result->verdict);
}

void selftest_show_progress(const struct result *result)
{
	if (!terminal_begin_live_row())
		return;
	print_row(result);
	fflush(stdout);
}

static void print_heading(const struct selftest *test)
{
	const struct subject *subject = test->subject;
	printf("Tandem " TANDEM_VERSION " on the %s%s device (%s)\n\n",
	       subject->is_gpu && test->on_virtual_apu ? "virtual " : "", subject->is_gpu ? "GPU" : "CPU",
	       subject->device_name);
}

void selftest_show_step(const struct selftest *test, size_t index)
{
	const struct result *result = &test->results[index];
	terminal_begin_row();
	if (index == 0 && result->verdict == VERDICT_PASSED)
		print_heading(test);
	print_row(result);
	printf(" %s\n", result->scenario->summary);
	if (result->verdict == VERDICT_FAILED) {
		terminal_print_failure(&result->failure);
		printf("    try:      %s\n", steps[index].advice);
	}
	fflush(stdout);
}

static const struct result *failed_step(const struct selftest *test)
{
	for (const struct result *result = test->results; result < test->results + step_count; result++) {
		if (result->verdict == VERDICT_FAILED)
			return result;
	}
	return NULL;
}

static void print_latencies(const struct selftest *test)
{
	for (const struct result *result = test->results; result < test->results + step_count; result++) {
		const struct latency *latency = &result->latency;
		if (latency->samples)
			printf("%-17smedian %.2f us, 99th percentile %.2f us, of %u\n", result->scenario->name,
			       latency->median_ns / NS_PER_US, latency->p99_ns / NS_PER_US, latency->samples);
	}
	putchar('\n');
}

void selftest_show_summary(const struct selftest *test)
{
	const struct result *failed = failed_step(test);
	putchar('\n');
	if (test->verdict == VERDICT_PASSED) {
		print_latencies(test);
		printf("All %zu steps passed.\n", step_count);
	} else if (failed) {
		printf("The step '%s' failed, and the later ones did not run.\n", failed->scenario->name);
	} else {
		puts("The test ended before its last step.");
	}

	const char *reason = why_no_gpu(test);
	if (reason)
		printf("No %sGPU was tested: %s.\n", test->subject->is_gpu ? "real " : "", reason);
	if (!failed && (reason || test->verdict != VERDICT_PASSED))
		return;
	if (test->report_path)
		puts("Please attach the report to an issue, whatever the result.");
	else
		puts("Please run this with --report FILE, and attach that to an issue, whatever the result.");
}

static json_t *step_json(const struct step *step, const struct result *result)
{
	json_t *failure = NULL, *latency = NULL;
	if (result->verdict == VERDICT_FAILED) {
		failure = failure_json(&result->failure);
		json_object_set_new(failure, "try", json_string(step->advice));
	}
	if (result->latency.samples)
		latency = json_pack("{sf sf si}", "median_ns", result->latency.median_ns, "p99_ns",
		                    result->latency.p99_ns, "samples", (int)result->latency.samples);
	return json_pack("{ss ss sf so* so*}", "name", step->scenario.name, "result", verdict_names[result->verdict],
	                 "seconds", seconds_from_ns(result->elapsed_ns), "failure", failure, "latency", latency);
}

bool selftest_save(struct selftest *test)
{
	const struct result *failed = failed_step(test);
	json_t *results = json_array();
	for (size_t i = 0; i < step_count; i++)
		json_array_append_new(results, step_json(&steps[i], &test->results[i]));
	char *text = report_file_text(json_pack(
	        "{ss si ss ss ss* sb so* so? so}", "command", "selftest", "format_version", SELFTEST_FORMAT_VERSION,
	        "tandem_version", TANDEM_VERSION, "result", verdict_names[test->verdict], "failed_step",
	        failed ? failed->scenario->name : NULL, "virtual_apu", test->on_virtual_apu, "no_gpu_reason",
	        cli_json_text(why_no_gpu(test)), "machine", subject_machine(test->subject), "steps", results));
	bool saved = report_file_save(&test->report_path, text, test->verdict != VERDICT_RUNNING);
	free(text);
	return saved;
}
