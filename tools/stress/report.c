#include "tools/stress/report.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli/cli.h"
#include "util/blob.h"
#include "util/config.h"

#define REPORT_FORMAT_VERSION 1

/* A driver's message may hold any bytes, and neither JSON nor XML can. */
static char printable(char byte)
{
	return byte >= ' ' && byte <= '~' ? byte : '?';
}

static json_t *message_json(const char message[MESSAGE_BYTES])
{
	char text[MESSAGE_BYTES];
	size_t length = strnlen(message, MESSAGE_BYTES);
	for (size_t i = 0; i < length; i++)
		text[i] = printable(message[i]);
	return json_stringn(text, length);
}

static json_t *footprint_json(const struct footprint *footprint)
{
	json_t *object = json_object();
	for (int i = 0; i < RESOURCE_COUNT; i++) {
		json_t *figures = json_pack("{sI sI}", "early_highest", (json_int_t)footprint->early_highest[i],
		                            "late_lowest", (json_int_t)footprint->late_lowest[i]);
		json_object_set_new(object, resource_kinds[i].key, figures);
	}
	return object;
}

static json_t *failure_json(const struct run *run, const struct result *result)
{
	char command[REPEAT_COMMAND_BYTES];
	const struct failure *failure = &result->failure;
	return json_pack("{so so so ss}", "during", message_json(failure->during), "expected",
	                 message_json(failure->expected), "seen", message_json(failure->seen), "repeat",
	                 run_repeat_command(run, result, command));
}

static json_t *result_json(const struct run *run, const struct result *result)
{
	json_t *footprint = footprint_is_conclusive(&result->footprint) ? footprint_json(&result->footprint) : NULL;
	json_t *failure = result->verdict == VERDICT_FAILED ? failure_json(run, result) : NULL;
	return json_pack("{ss ss sf sI ss* so* so*}", "name", result->scenario->name, "result",
	                 verdict_names[result->verdict], "seconds", seconds_from_ns(result->elapsed_ns), "rounds",
	                 (json_int_t)result->rounds, "reason", result->skip_reason, "footprint", footprint, "failure",
	                 failure);
}

/* The caller frees the text. The seed is a string, since JSON's numbers do not hold 64 bits. */
static char *report_text(const struct run *run)
{
	json_t *results = json_array();
	for (size_t i = 0; i < run->result_count; i++)
		json_array_append_new(results, result_json(run, &run->results[i]));
	json_t *report = json_pack("{si ss so sf sb so? so}", "format_version", REPORT_FORMAT_VERSION, "tandem_version",
	                           TANDEM_VERSION, "seed", json_sprintf("%" PRIu64, run->seed), "duration_seconds",
	                           seconds_from_ns(run->duration_ns), "destructive", run->destructive, "machine",
	                           json_loads(run->subject->text, 0, NULL), "scenarios", results);
	char *json = json_dumps(report, CLI_JSON_STYLE), *text;
	if (!json || asprintf(&text, "%s\n", json) < 0)
		text = NULL;
	free(json);
	json_decref(report);
	return text;
}

void report_print(const struct run *run)
{
	char *text = report_text(run);
	if (text)
		fputs(text, stdout);
	free(text);
}

static int sync_path(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	int error = fsync(fd) ? -errno : 0;
	close(fd);
	return error;
}

/* Returns 0 or a negative errno. */
static int replace_durably(const char *path, struct blob content)
{
	struct stat status;
	if (!stat(path, &status) && !S_ISREG(status.st_mode))
		return blob_write_file(path, content);

	char target[PATH_MAX], draft[PATH_MAX];
	if (!realpath(path, target))
		snprintf(target, sizeof(target), "%s", path);
	if (snprintf(draft, sizeof(draft), "%s.%d.new", target, getpid()) >= (int)sizeof(draft))
		return -ENAMETOOLONG;
	int error = blob_write_file(draft, content);
	if (!error)
		error = sync_path(draft);
	if (!error && rename(draft, target))
		error = -errno;
	if (error) {
		unlink(draft);
		return error;
	}
	sync_path(dirname(target)); /* not every file system can */
	return 0;
}

/* Frees `text`, which is NULL if memory ran out. */
static bool save(const char *path, char *text)
{
	int error = text ? replace_durably(path, (struct blob){ text, strlen(text) }) : -ENOMEM;
	free(text);
	if (error)
		cli_error("cannot write '%s': %s", path, strerror(-error));
	return !error;
}

bool report_save(const struct run *run)
{
	return !run->report_path || save(run->report_path, report_text(run));
}

static void put_xml(FILE *out, const char *markup, const char *text)
{
	fputs(markup, out);
	for (; *text; text++) {
		if (strchr("<>&\"", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(printable(*text), out);
	}
}

static void put_test_case(FILE *out, const struct run *run, const struct result *result)
{
	fprintf(out, "  <testcase classname=\"tandem.stress\" name=\"%s\" time=\"%.3f\">", result->scenario->name,
	        seconds_from_ns(result->elapsed_ns));
	if (result->verdict == VERDICT_FAILED) {
		char command[REPEAT_COMMAND_BYTES];
		put_xml(out, "<failure message=\"", result->failure.seen);
		put_xml(out, "\">during: ", result->failure.during);
		put_xml(out, "\nexpected: ", result->failure.expected);
		put_xml(out, "\nseen: ", result->failure.seen);
		put_xml(out, "\nrepeat: ", run_repeat_command(run, result, command));
		fputs("</failure>", out);
	} else if (result->verdict != VERDICT_PASSED) {
		put_xml(out, "<skipped message=\"",
		        result->skip_reason ? result->skip_reason : verdict_names[result->verdict]);
		fputs("\"/>", out);
	}
	fputs("</testcase>\n", out);
}

static char *junit_text(const struct run *run)
{
	char *text;
	size_t size, failed = run_count(run, VERDICT_FAILED);
	FILE *out = open_memstream(&text, &size);
	if (!out)
		return NULL;
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out, "<testsuite name=\"tandem stress\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\">\n",
	        run->result_count, failed, run->result_count - failed - run_count(run, VERDICT_PASSED));
	fprintf(out, "  <properties><property name=\"format_version\" value=\"%d\"/>", REPORT_FORMAT_VERSION);
	fprintf(out, "<property name=\"seed\" value=\"%" PRIu64 "\"/></properties>\n", run->seed);
	for (size_t i = 0; i < run->result_count; i++)
		put_test_case(out, run, &run->results[i]);
	fputs("</testsuite>\n", out);
	fclose(out);
	return text;
}

bool report_save_junit(const struct run *run)
{
	return !run->junit_path || save(run->junit_path, junit_text(run));
}
