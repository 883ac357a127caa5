#include "tools/stress/display.h"

#include <inttypes.h>

#include "tools/stress/repeat.h"
#include "tools/supervisor/terminal.h"
#include "util/config.h"

#define KIB_PER_MIB 1024.0

void display_heading(const struct run *run)
{
	FILE *out = terminal_stream();
	fprintf(out, "%s, %s: seed %" PRIu64, run->subject->platform_name, run->subject->device_name, run->seed);
	if (run->last_round)
		fprintf(out, ", rounds %" PRIu64 " to %" PRIu64, run->first_round, run->last_round);
	if (run->duration_ns != NO_DEADLINE)
		fprintf(out, ", %g s", seconds_from_ns(run->duration_ns));
	fprintf(out, "\ntandem " TANDEM_VERSION ", started %s%s\n\n", run->start_time,
	        run->virtual_apu ? " above the virtual APU" : "");
	fprintf(out, "%-16s %-11s %8s %9s %8s %7s %5s\n", "scenario", "result", "seconds", "rounds", "MiB", "threads",
	        "fds");
}

static void print_row(const struct result *result)
{
	FILE *out = terminal_stream();
	fprintf(out, "%-16s ", result->scenario->name);
	terminal_print_verdict(result->verdict);
	fputc(' ', out);
	if (result->verdict == VERDICT_SKIPPED) {
		fputs(result->skip_reason, out);
		return;
	}
	fprintf(out, "%8.1f %9" PRIu64, seconds_from_ns(result->elapsed_ns), result->rounds);
	const uint64_t *figures = result->footprint.latest;
	if (figures[RESOURCE_MEMORY])
		fprintf(out, " %8.1f %7" PRIu64 " %5" PRIu64, (double)figures[RESOURCE_MEMORY] / KIB_PER_MIB,
		        figures[RESOURCE_THREADS], figures[RESOURCE_DESCRIPTORS]);
}

void display_progress(const struct result *result)
{
	if (!terminal_begin_live_row())
		return;
	print_row(result);
	fflush(terminal_stream());
}

void display_result(const struct run *run, const struct result *result)
{
	FILE *out = terminal_stream();
	terminal_begin_row();
	print_row(result);
	fputc('\n', out);
	if (result->verdict == VERDICT_FAILED) {
		terminal_print_failure(&result->failure);
		if (result->failed_round)
			fprintf(out, "    round:    %" PRIu64 "\n", result->failed_round);
		struct repeat repeat = repeat_commands(run, result);
		fprintf(out, "    repeat:   %s\n", repeat.all_rounds);
		if (*repeat.alone)
			fprintf(out, "    alone:    %s\n", repeat.alone);
	}
	fflush(out);
}

void display_summary(const struct run *run)
{
	FILE *out = terminal_stream();
	fprintf(out, "\n%zu passed, %zu failed, %zu skipped", run_count(run, VERDICT_PASSED),
	        run_count(run, VERDICT_FAILED), run_count(run, VERDICT_SKIPPED));
	size_t unfinished = run_count(run, VERDICT_INTERRUPTED) + run_count(run, VERDICT_NOT_RUN);
	if (unfinished)
		fprintf(out, ", %zu not finished", unfinished);
	fputc('\n', out);
	fflush(out);
}
