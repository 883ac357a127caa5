#include "tools/stress/display.h"

#include <inttypes.h>
#include <unistd.h>
#include <xxhash.h>

#define CLEAR_LINE "\r\033[K"
#define GREEN "\033[32m"
#define RED "\033[1;31m"
#define PLAIN "\033[m"
#define KIB_PER_MIB 1024.0

static FILE *out;
static bool live, coloured, row_is_shown, child_is_in_mid_line;

void display_open(FILE *stream)
{
	const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");
	out = stream;
	live = isatty(fileno(out)) && !(terminal && !strcmp(terminal, "dumb"));
	coloured = live && !(no_colour && *no_colour);
}

void display_clear(void)
{
	if (row_is_shown)
		fputs(CLEAR_LINE, out);
	row_is_shown = false;
	fflush(out);
}

void display_child_output(const char *text, size_t bytes)
{
	/* A driver may say the same in every round. */
	static uint64_t last_hash;
	uint64_t hash = XXH64(text, bytes, 0);
	if (hash == last_hash && !child_is_in_mid_line && text[bytes - 1] == '\n')
		return;
	last_hash = hash;

	display_clear();
	fwrite(text, 1, bytes, stderr);
	child_is_in_mid_line = text[bytes - 1] != '\n';
}

void display_heading(const struct run *run)
{
	fprintf(out, "%s, %s: seed %" PRIu64 ", %g s\n\n", run->subject->platform_name, run->subject->device_name,
	        run->seed, seconds_from_ns(run->duration_ns));
	fprintf(out, "%-16s %-11s %8s %9s %8s %7s %5s\n", "scenario", "result", "seconds", "rounds", "MiB", "threads",
	        "fds");
}

static void print_row(const struct result *result)
{
	const char *colour = result->verdict == VERDICT_PASSED ? GREEN : result->verdict == VERDICT_FAILED ? RED : "";
	fprintf(out, "%-16s %s%-11s%s ", result->scenario->name, coloured ? colour : "", verdict_names[result->verdict],
	        coloured ? PLAIN : "");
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
	if (!live || result->verdict != VERDICT_RUNNING || child_is_in_mid_line)
		return;
	fputs(CLEAR_LINE, out);
	print_row(result);
	fflush(out);
	row_is_shown = true;
}

void display_result(const struct run *run, const struct result *result)
{
	display_clear();
	if (child_is_in_mid_line)
		fputc('\n', stderr);
	child_is_in_mid_line = false;
	print_row(result);
	fputc('\n', out);
	if (result->verdict == VERDICT_FAILED) {
		char command[REPEAT_COMMAND_BYTES];
		const struct failure *failure = &result->failure;
		fprintf(out, "    during:   %s\n    expected: %s\n    seen:     %s\n    repeat:   %s\n",
		        failure->during, failure->expected, failure->seen, run_repeat_command(run, result, command));
	}
	fflush(out);
}

void display_summary(const struct run *run)
{
	fprintf(out, "\n%zu passed, %zu failed, %zu skipped", run_count(run, VERDICT_PASSED),
	        run_count(run, VERDICT_FAILED), run_count(run, VERDICT_SKIPPED));
	size_t unfinished = run_count(run, VERDICT_INTERRUPTED) + run_count(run, VERDICT_NOT_RUN);
	if (unfinished)
		fprintf(out, ", %zu not finished", unfinished);
	fputc('\n', out);
	fflush(out);
}
