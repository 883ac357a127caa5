#include "tools/stress/repeat.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "tools/stress/virtual_apu.h"
#include "util/text.h"

/* Only $'...' can hold control characters and bytes that are not UTF-8 in a line of text. */
static void print_quoted(FILE *out, const char *word)
{
	char *text = text_as_utf8(word);
	bool is_plain = text && !strcmp(text, word);
	free(text);
	for (const char *at = word; *at; at++)
		is_plain &= !iscntrl((unsigned char)*at);
	fputs(is_plain ? "'" : "$'", out);
	for (; *word; word++) {
		if (is_plain && *word == '\'')
			fputs("'\\''", out);
		else if (is_plain || (isprint((unsigned char)*word) && !strchr("'\\", *word)))
			fputc(*word, out);
		else
			fprintf(out, "\\%03o", (unsigned char)*word);
	}
	fputc('\'', out);
}

static void write_command(char text[REPEAT_COMMAND_BYTES], const struct run *run, const struct result *result,
                          uint64_t first_round)
{
	FILE *out = fmemopen(text, REPEAT_COMMAND_BYTES, "w");
	if (!out)
		return;
	if (run->virtual_apu) {
		virtual_apu_print_command(out, run->virtual_apu);
		fputs(" -- ", out);
	}
	fputs("tandem stress", out);
	if (run->subject->platform) {
		fputs(" --platform ", out);
		print_quoted(out, run->subject->platform_name);
	}
	fprintf(out, " --device %s --seed %" PRIu64 " --only %s%s --rounds ", run->subject->is_gpu ? "gpu" : "cpu",
	        run->seed, result->scenario->name, run->destructive ? " --destructive" : "");
	if (first_round > 1)
		fprintf(out, "%" PRIu64 "-", first_round);
	fprintf(out, "%" PRIu64, MAX(first_round, result->latest_round));
	fclose(out);
}

struct repeat repeat_commands(const struct run *run, const struct result *result)
{
	struct repeat repeat = { 0 };
	write_command(repeat.all_rounds, run, result, run->first_round);
	if (result->failed_round > run->first_round)
		write_command(repeat.alone, run, result, result->failed_round);
	return repeat;
}
