#include "tools/stress/run.h"

#include <stdio.h>
#include <time.h>

#include "sim/settings.h"
#include "tools/cli/cli.h"
#include "tools/stress/display.h"
#include "tools/stress/report.h"
#include "tools/stress/virtual_apu.h"
#include "tools/supervisor/terminal.h"

#define SAVE_INTERVAL_NS (5 * NS_PER_S)
#define UNREPORTED "the results could not be written"
#define WARNING_PAUSE_NS (3 * NS_PER_S)

static struct run *current_run; /* for note_progress(), which the supervisor calls with only a result */

size_t run_count(const struct run *run, enum verdict verdict)
{
	size_t count = 0;
	for (size_t i = 0; i < run->result_count; i++)
		count += run->results[i].verdict == verdict;
	return count;
}

static struct rig rig_for(const struct run *run)
{
	return (struct rig){ .subject = run->subject,
		             .seed = run->seed,
		             .rounds_left_out = run->first_round - 1,
		             .last_round = run->last_round,
		             .patience_ns = LONGEST_PATIENCE_NS };
}

static void examine(struct rig *rig)
{
	subject_examine(rig->subject);
}

static int nothing_ran(struct run *run, const char *reason, const char *message)
{
	run->reason = reason;
	cli_error("nothing ran: %s", message);
	return EXIT_NOTHING_RAN;
}

/* Returns EXIT_SUCCESS, or else the run's exit status. */
static int find_subject(struct run *run)
{
	if (!run->subject->platform && !cli_select_tandem_opencl())
		return nothing_ran(run, "there is no such device", "Tandem's OpenCL driver cannot be used");
	static const struct scenario examination = { .name = "finding the device", .run = examine };
	struct result result = { .scenario = &examination };
	supervise(&result, rig_for(run), NULL);
	terminal_clear();
	if (result.verdict == VERDICT_INTERRUPTED)
		return EXIT_SIGNAL_BASE + interruption();
	if (result.verdict == VERDICT_FAILED) {
		run->reason = "the driver failed when asked for its devices";
		cli_error("%s: %s", run->reason, result.failure.seen);
		return result.only_on_virtual_apu ? EXIT_RULE_BROKEN : EXIT_FAILURE;
	}
	return run->subject->found ? EXIT_SUCCESS : nothing_ran(run, "there is no such device", run->subject->text);
}

static void skip_what_cannot_run(struct run *run)
{
	unsigned met = run->subject->met_needs | (run->destructive ? NEED_LEAVE_TO_RESET : 0);
	for (struct result *result = run->results; result < run->results + run->result_count; result++) {
		if (!result->skip_reason)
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

static bool save(struct run *run)
{
	run->lost_report |= !report_save(run);
	run->saved_ns = clock_now_ns();
	return !run->lost_report;
}

/* If the machine goes down, the report on its disk is all that tells how far the scenario had come. */
static void note_progress(const struct result *result)
{
	if (clock_now_ns() - current_run->saved_ns >= SAVE_INTERVAL_NS)
		save(current_run);
	display_progress(result);
}

/* Each scenario gets an equal share of the time that is left. */
static void run_one(struct run *run, struct result *result, uint64_t end_ns)
{
	uint64_t now_ns = clock_now_ns();
	result->allotted_ns = (end_ns - MIN(now_ns, end_ns)) / run_count(run, VERDICT_NOT_RUN);
	result->verdict = VERDICT_RUNNING;
	if (!save(run)) {
		result->verdict = VERDICT_NOT_RUN;
		return;
	}
	supervise(result, rig_for(run), note_progress);
	save(run);
}

static bool goes_on(const struct run *run)
{
	return !run->lost_report && !interruption() && !(run->fail_fast && run_count(run, VERDICT_FAILED));
}

static int exit_status(struct run *run)
{
	size_t failed = run_count(run, VERDICT_FAILED), only_on_virtual_apu = 0;
	for (size_t i = 0; i < run->result_count; i++)
		only_on_virtual_apu += run->results[i].only_on_virtual_apu;
	if (failed) {
		run->reason = "a scenario failed";
		return failed == only_on_virtual_apu ? EXIT_RULE_BROKEN : EXIT_FAILURE;
	}
	if (run->lost_report || ferror(stdout)) {
		run->reason = UNREPORTED;
		return EXIT_FAILURE;
	}
	if (interruption())
		return EXIT_SIGNAL_BASE + interruption();
	if (run_count(run, VERDICT_PASSED))
		return EXIT_SUCCESS;
	return nothing_ran(run, "nothing ran: every scenario was skipped", "every scenario was skipped");
}

static int run_all(struct run *run)
{
	uint64_t end_ns = deadline_after_ns(run->duration_ns);
	int status = find_subject(run);
	if (status)
		return status;
	skip_what_cannot_run(run);
	warn_of_resets(run);

	display_heading(run);
	for (struct result *result = run->results; result < run->results + run->result_count; result++) {
		if (result->verdict == VERDICT_NOT_RUN && goes_on(run))
			run_one(run, result, end_ns);
		if (result->verdict != VERDICT_NOT_RUN)
			display_result(run, result);
	}
	display_summary(run);
	return exit_status(run);
}

static int fail_unreported(struct run *run)
{
	run->verdict = VERDICT_FAILED;
	run->reason = UNREPORTED;
	report_save(run);
	return EXIT_FAILURE;
}

static int run_and_report(struct run *run)
{
	catch_interruptions();
	terminal_open(run->json ? stderr : stdout);
	run->verdict = VERDICT_RUNNING;
	if (!report_open(run))
		return fail_unreported(run);

	int status = run_all(run);
	run->verdict = !status ? VERDICT_PASSED : status > EXIT_SIGNAL_BASE ? VERDICT_INTERRUPTED : VERDICT_FAILED;
	if (run->verdict == VERDICT_INTERRUPTED)
		run->reason = "a signal ended the run early";
	if (run->json && run->subject->found)
		report_print(run);
	return !fflush(stdout) && report_save(run) ? status : fail_unreported(run);
}

int run_scenarios(struct run *run)
{
	current_run = run;
	strftime(run->start_time, sizeof(run->start_time), "%FT%TZ", gmtime(&(time_t){ time(NULL) }));
	run->virtual_apu = virtual_apu_settings();
	int status = run_and_report(run);
	json_decref(run->virtual_apu);
	current_run = NULL;
	return status;
}
