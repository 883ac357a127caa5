#include "tools/stress/run.h"

#include <inttypes.h>
#include <stdio.h>

#include "tools/cli/cli.h"
#include "tools/stress/display.h"
#include "tools/stress/report.h"

#define EXIT_SIGNAL_BASE 128
#define WARNING_PAUSE_NS (3 * NS_PER_S)

const char *const verdict_names[VERDICT_COUNT] = {
	[VERDICT_NOT_RUN] = "not run", [VERDICT_RUNNING] = "running", [VERDICT_PASSED] = "passed",
	[VERDICT_FAILED] = "failed",   [VERDICT_SKIPPED] = "skipped", [VERDICT_INTERRUPTED] = "interrupted",
};

size_t run_count(const struct run *run, enum verdict verdict)
{
	size_t count = 0;
	for (size_t i = 0; i < run->result_count; i++)
		count += run->results[i].verdict == verdict;
	return count;
}

const char *run_repeat_command(const struct run *run, const struct result *result, char text[REPEAT_COMMAND_BYTES])
{
	const struct subject *subject = run->subject;
	char platform[2 * OPENCL_NAME_BYTES] = "";
	if (subject->platform)
		snprintf(platform, sizeof(platform), " --platform '%s'", subject->platform_name);
	uint64_t seconds = divide_up(2 * MIN(result->elapsed_ns, result->allotted_ns), NS_PER_S);
	snprintf(text, REPEAT_COMMAND_BYTES,
	         "tandem stress%s --device %s --seed %" PRIu64 " --only %s --duration %" PRIu64 "s%s", platform,
	         subject->is_gpu ? "gpu" : "cpu", run->seed, result->scenario->name, seconds,
	         run->destructive ? " --destructive" : "");
	return text;
}

static void examine(struct rig *rig)
{
	subject_examine(rig->subject);
}

static bool find_subject(struct run *run)
{
	static const struct scenario examination = { .name = "finding the device", .run = examine };
	struct result result = { .scenario = &examination };
	supervise(&result, run->subject, run->seed);
	display_clear();
	if (result.verdict == VERDICT_FAILED)
		cli_error("the driver failed when asked for its devices: %s", result.failure.seen);
	else if (result.verdict == VERDICT_PASSED && !run->subject->found)
		cli_error("%s", run->subject->text);
	return result.verdict == VERDICT_PASSED && run->subject->found;
}

static void skip_what_cannot_run(struct run *run)
{
	unsigned met = run->subject->met_needs | (run->destructive ? NEED_LEAVE_TO_RESET : 0);
	for (struct result *result = run->results; result < run->results + run->result_count; result++) {
		result->skip_reason = scenario_obstacle(result->scenario, met);
		if (result->skip_reason)
			result->verdict = VERDICT_SKIPPED;
	}
}

static void warn_of_resets(const struct run *run)
{
	bool at_risk = false;
	for (const struct result *result = run->results; result < run->results + run->result_count; result++)
		at_risk |= result->verdict != VERDICT_SKIPPED && result->scenario->needs & NEED_LEAVE_TO_RESET;
	if (!at_risk || !run->subject->is_gpu)
		return;
	cli_error("warning: this run can reset the GPU, and with it the display or the machine. Save your work; "
	          "Ctrl-C stops it");
	sleep_ns(WARNING_PAUSE_NS);
}

/* Each scenario gets an equal share of the time that is left. Returns false if the report cannot be written. */
static bool run_one(struct run *run, struct result *result, uint64_t end_ns)
{
	uint64_t now_ns = clock_now_ns();
	result->allotted_ns = (end_ns - MIN(now_ns, end_ns)) / run_count(run, VERDICT_NOT_RUN);
	result->verdict = VERDICT_RUNNING;
	if (!report_save(run)) {
		result->verdict = VERDICT_NOT_RUN;
		return false;
	}
	supervise(result, run->subject, run->seed);
	return report_save(run);
}

static int exit_status(const struct run *run, bool reported)
{
	if (run_count(run, VERDICT_FAILED) || !reported)
		return EXIT_FAILURE;
	if (interruption())
		return EXIT_SIGNAL_BASE + interruption();
	if (!run_count(run, VERDICT_PASSED))
		return cli_error("nothing ran: every scenario was skipped");
	return EXIT_SUCCESS;
}

int run_scenarios(struct run *run)
{
	uint64_t end_ns = deadline_after_ns(run->duration_ns);
	catch_interruptions();
	display_open(run->json ? stderr : stdout);
	if (!find_subject(run))
		return interruption() ? EXIT_SIGNAL_BASE + interruption() : EXIT_FAILURE;
	skip_what_cannot_run(run);
	if (!report_save(run) || !report_save_junit(run))
		return EXIT_FAILURE;
	warn_of_resets(run);

	display_heading(run);
	bool reported = true;
	for (struct result *result = run->results; result < run->results + run->result_count; result++) {
		if (result->verdict == VERDICT_NOT_RUN && reported && !interruption())
			reported = run_one(run, result, end_ns);
		if (result->verdict != VERDICT_NOT_RUN)
			display_result(run, result);
	}
	display_summary(run);
	if (run->json)
		report_print(run);
	return exit_status(run, report_save_junit(run) && reported);
}
