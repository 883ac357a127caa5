#include "tools/stress/junit.h"

#include <inttypes.h>
#include <stdio.h>

#include "tools/stress/repeat.h"
#include "tools/stress/virtual_apu.h"
#include "util/config.h"
#include "util/text.h"

#define NEVER_ENDED "it never ended: the run was killed, or the machine went down"

static void put_xml(FILE *out, const char *markup, const char *bytes)
{
	fputs(markup, out);
	char *text = text_as_utf8(bytes);
	for (const char *at = text; at && *at; at++) {
		bool is_no_character = !strncmp(at, "\xef\xbf\xbe", 3) || !strncmp(at, "\xef\xbf\xbf", 3);
		if (strchr("<>&\"\t\n\r", *at))
			fprintf(out, "&#%d;", *at);
		else if ((unsigned char)*at < ' ' || is_no_character) /* XML has no way to write these */
			fputs(TEXT_REPLACEMENT, out);
		else
			fputc(*at, out);
		at += is_no_character ? 2 : 0;
	}
	free(text);
}

static void put_property(FILE *out, const char *name, const char *value)
{
	fprintf(out, "<property name=\"%s", name);
	put_xml(out, "\" value=\"", value);
	fputs("\"/>", out);
}

static void begin_test_case(FILE *out, const char *name, uint64_t elapsed_ns)
{
	fprintf(out, "  <testcase classname=\"tandem.stress\" name=\"%s\" time=\"%.3f\">", name,
	        seconds_from_ns(elapsed_ns));
}

static void put_outcome(FILE *out, const char *element, const char *message)
{
	fprintf(out, "<%s", element);
	put_xml(out, " message=\"", message);
	fputs("\"/>", out);
}

static void put_test_case(FILE *out, const struct run *run, const struct result *result)
{
	begin_test_case(out, result->scenario->name, result->elapsed_ns);
	if (result->verdict == VERDICT_FAILED) {
		struct repeat repeat = repeat_commands(run, result);
		put_xml(out, "<failure message=\"", result->failure.seen);
		put_xml(out, "\">during: ", result->failure.during);
		put_xml(out, "\nexpected: ", result->failure.expected);
		put_xml(out, "\nseen: ", result->failure.seen);
		if (result->failed_round)
			fprintf(out, "\nround: %" PRIu64, result->failed_round);
		put_xml(out, "\nrepeat: ", repeat.all_rounds);
		if (*repeat.alone)
			put_xml(out, "\nalone: ", repeat.alone);
		fputs("</failure>", out);
	} else if (result->verdict == VERDICT_RUNNING) {
		put_outcome(out, "failure", NEVER_ENDED);
	} else if (result->verdict != VERDICT_PASSED) {
		put_outcome(out, "skipped", result->skip_reason ? result->skip_reason : verdict_names[result->verdict]);
	}
	fputs("</testcase>\n", out);
}

char *junit_text(const struct run *run)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return NULL;
	size_t failed = run_count(run, VERDICT_FAILED) + run_count(run, VERDICT_RUNNING);
	bool blames_run = !failed && run->verdict != VERDICT_PASSED;
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out, "<testsuite name=\"tandem stress\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\"",
	        run->result_count + blames_run, failed + blames_run,
	        run->result_count - failed - run_count(run, VERDICT_PASSED));
	/* JUnit's schema has no place for the zone. */
	fprintf(out, " timestamp=\"%.*s\">\n", (int)strcspn(run->start_time, "Z"), run->start_time);
	fprintf(out, "  <properties><property name=\"format_version\" value=\"%d\"/>", REPORT_FORMAT_VERSION);
	fprintf(out, "<property name=\"seed\" value=\"%" PRIu64 "\"/>", run->seed);
	put_property(out, "tandem_version", TANDEM_VERSION);
	put_property(out, "start_time", run->start_time);
	if (run->virtual_apu) {
		fputs("<property name=\"virtual_apu\" value=\"", out);
		virtual_apu_print_command(out, run->virtual_apu);
		fputs("\"/>", out);
	}
	put_property(out, "result", verdict_names[run->verdict]);
	put_property(out, "platform", run->subject->platform_name);
	put_property(out, "device", run->subject->device_name);
	fputs("</properties>\n", out);
	for (size_t i = 0; i < run->result_count; i++)
		put_test_case(out, run, &run->results[i]);
	if (blames_run) {
		begin_test_case(out, "run", 0);
		put_outcome(out, "failure", run->reason ? run->reason : NEVER_ENDED);
		fputs("</testcase>\n", out);
	}
	fputs("</testsuite>\n", out);
	fclose(out);
	return text;
}
