#include "tools/stress/run.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "sim/settings.h"
#include "tools/cli/cli.h"
#include "tools/stress/display.h"
#include "tools/stress/report.h"
#include "tools/supervisor/terminal.h"
#include "util/text.h"

#define QUOTED_BYTES (4 * OPENCL_NAME_BYTES + 4)
#define UNREPORTED "the results could not be written"
#define WARNING_PAUSE_NS (3 * NS_PER_S)

size_t run_count(const struct run *run, enum verdict verdict)
{
	size_t count = 0;
	for (size_t i = 0; i < run->result_count; i++)
		count += run->results[i].verdict == verdict;
	return count;
}

/* For the shell. Only $'...' can hold control characters and bytes that are not UTF-8 in a line of text. */
static void quote(const char *word, char quoted[QUOTED_BYTES])
{
	char *text = text_as_utf8(word);
	bool is_plain = text && !strcmp(text, word);
	free(text);
	for (const char *at = word; *at; at++)
		is_plain &= !iscntrl((unsigned char)*at);
	char *end = stpcpy(quoted, is_plain ? "'" : "$'");
	for (; *word; word++) {
		if (is_plain && *word == '\'')
			end = stpcpy(end, "'\\''");
		else if (is_plain || (isprint((unsigned char)*word) && !strchr("'\\", *word)))
			*end++ = *word;
		else
			end += snprintf(end, sizeof("\\ooo"), "\\%03o", (unsigned char)*word);
	}
	stpcpy(end, "'");
}

const char *run_repeat_command(const struct run *run, const struct result *result, char text[REPEAT_COMMAND_BYTES])
{
	const struct subject *subject = run->subject;
	char platform[QUOTED_BYTES] = "";
	if (subject->platform)
		quote(subject->platform_name, platform);
	uint64_t seconds = divide_up(2 * MIN(result->elapsed_ns, result->allotted_ns), NS_PER_S);
	snprintf(text, REPEAT_COMMAND_BYTES,
	         "tandem stress%s%s --device %s --seed %" PRIu64 " --only %s --duration %" PRIu64 "s%s",
	         subject->platform ? " --platform " : "", platform, subject->is_gpu ? "gpu" : "cpu", run->seed,
	         result->scenario->name, seconds, run->destructive ? " --destructive" : "");
	return text;
}

static struct rig rig_for(const struct run *run)
{
	return (struct rig){ .subject = run->subject, .seed = run->seed, .patience_ns = LONGEST_PATIENCE_NS };
}

static void examine(struct rig *rig)
{
	subject_examine(rig->subject);
}

/* Returns EXIT_SUCCESS, or else the run's exit status. */
static int find_subject(struct run *run)
{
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
	if (run->subject->found)
		return EXIT_SUCCESS;
	run->reason = "there is no such device";
	return cli_error("%s", run->subject->text);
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
	supervise(result, rig_for(run), display_progress);
	return report_save(run);
}

static int exit_status(struct run *run, bool reported)
{
	size_t failed = run_count(run, VERDICT_FAILED), only_on_virtual_apu = 0;
	for (size_t i = 0; i < run->result_count; i++)
		only_on_virtual_apu += run->results[i].only_on_virtual_apu;
	if (failed) {
		run->reason = "a scenario failed";
		return failed == only_on_virtual_apu ? EXIT_RULE_BROKEN : EXIT_FAILURE;
	}
	if (!reported || ferror(stdout)) {
		run->reason = UNREPORTED;
		return EXIT_FAILURE;
	}
	if (interruption())
		return EXIT_SIGNAL_BASE + interruption();
	if (run_count(run, VERDICT_PASSED))
		return EXIT_SUCCESS;
	run->reason = "nothing ran: every scenario was skipped";
	return cli_error("%s", run->reason);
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
	bool reported = true;
	for (struct result *result = run->results; result < run->results + run->result_count; result++) {
		if (result->verdict == VERDICT_NOT_RUN && reported && !interruption())
			reported = run_one(run, result, end_ns);
		if (result->verdict != VERDICT_NOT_RUN)
			display_result(run, result);
	}
	display_summary(run);
	return exit_status(run, reported);
}

static int fail_unreported(struct run *run)
{
	run->verdict = VERDICT_FAILED;
	run->reason = UNREPORTED;
	report_save(run);
	return EXIT_FAILURE;
}

int run_scenarios(struct run *run)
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
