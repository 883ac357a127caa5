#include "tools/supervisor/terminal.h"

#include <unistd.h>
#include <xxhash.h>

#define CLEAR_LINE "\r\033[K"
#define GREEN "\033[32m"
#define RED "\033[1;31m"
#define PLAIN "\033[m"

static FILE *out;
static bool live, coloured, row_is_shown, child_is_in_mid_line;

void terminal_open(FILE *stream)
{
	const char *terminal = getenv("TERM"), *no_colour = getenv("NO_COLOR");
	out = stream;
	live = isatty(fileno(out)) && !(terminal && !strcmp(terminal, "dumb"));
	coloured = live && !(no_colour && *no_colour);
}

void terminal_clear(void)
{
	if (row_is_shown)
		fputs(CLEAR_LINE, out);
	row_is_shown = false;
	fflush(out);
}

void terminal_child_output(const char *text, size_t bytes)
{
	/* A driver may say the same in every round. */
	static uint64_t last_hash;
	uint64_t hash = XXH64(text, bytes, 0);
	if (hash == last_hash && !child_is_in_mid_line && text[bytes - 1] == '\n')
		return;
	last_hash = hash;

	terminal_clear();
	fwrite(text, 1, bytes, stderr);
	child_is_in_mid_line = text[bytes - 1] != '\n';
}

FILE *terminal_stream(void)
{
	return out;
}

bool terminal_begin_live_row(void)
{
	if (!live || child_is_in_mid_line)
		return false;
	fputs(CLEAR_LINE, out);
	row_is_shown = true;
	return true;
}

void terminal_begin_row(void)
{
	terminal_clear();
	if (child_is_in_mid_line)
		fputc('\n', stderr);
	child_is_in_mid_line = false;
}

void terminal_print_verdict(enum verdict verdict)
{
	const char *colour = verdict == VERDICT_PASSED ? GREEN : verdict == VERDICT_FAILED ? RED : "";
	fprintf(out, "%s%-11s%s", coloured ? colour : "", verdict_names[verdict], coloured ? PLAIN : "");
}

void terminal_print_failure(const struct failure *failure)
{
	fprintf(out, "    during:   %s\n    expected: %s\n    seen:     %s\n", failure->during, failure->expected,
	        failure->seen);
}
