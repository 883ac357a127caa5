#include "tools/stress/stored_report.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "tools/cli/cli.h"
#include "tools/stress/run.h"
#include "tools/supervisor/report_file.h"
#include "util/text.h"

#define LARGEST_REPORT_MIB 1
#define BLANKS " \t\r\n"
#define NO_REPORT "is not a JSON report of tandem stress"

/* `text` starts with a brace. A cut inside a word or a character looks like any other mistake to the parser. */
static bool is_cut_short(const char *text, const json_error_t *error)
{
	enum json_error_code code = json_error_code(error);
	if (code == json_error_premature_end_of_input)
		return true;
	size_t length = strlen(text);
	while (strchr(BLANKS, text[length - 1]))
		length--;
	return code != json_error_end_of_input_expected && text[length - 1] != '}';
}

static void explain_syntax(const char *path, const char *text, size_t bytes, const json_error_t *error)
{
	const char *start = text + text_mark_bytes(text);
	start += strspn(start, BLANKS);
	if (start == text + bytes)
		cli_error("'%s' is empty", path);
	else if (!strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2))
		cli_error("'%s' is in UTF-16; save it as UTF-8", path);
	else if (*start == '<')
		cli_error("'%s' is XML; give the JSON of --report or --json, not the file of --junit", path);
	else if (*start != '{')
		cli_error("'%s' " NO_REPORT, path);
	else if (is_cut_short(start, error))
		cli_error("'%s' is truncated: it ends in the middle of its JSON", path);
	else
		cli_error("'%s' is damaged: its JSON is wrong at line %d, column %d", path, error->line, error->column);
}

/* The limit also ends a file that never would, such as a device. */
static json_t *load_json(const char *path)
{
	static char text[(LARGEST_REPORT_MIB << 20) + 1];
	FILE *file = fopen(path, "re");
	size_t bytes = file ? fread(text, 1, sizeof(text), file) : 0;
	json_t *json = NULL;
	if (!file || ferror(file)) {
		cli_error("cannot read '%s': %s", path, strerror(errno));
	} else if (bytes == sizeof(text)) {
		cli_error("'%s' " NO_REPORT ": it has more than %d MiB", path, LARGEST_REPORT_MIB);
	} else {
		json_error_t error;
		text[bytes] = '\0';
		json = report_file_parse(text, bytes, &error);
		if (!json)
			explain_syntax(path, text, bytes, &error);
	}
	if (file)
		fclose(file);
	return json;
}

static bool has_known_format(const char *path, const json_t *report)
{
	double version = json_number_value(json_object_get(report, "format_version"));
	bool has_scenarios = json_is_array(json_object_get(report, "scenarios"));
	if (version > REPORT_FORMAT_VERSION)
		cli_error("'%s' %s from a newer Tandem: its format has version %g, and this one reads up to version %d",
		          path, has_scenarios ? "is" : NO_REPORT ", or is", version, REPORT_FORMAT_VERSION);
	else if (version < 1 || !has_scenarios)
		cli_error("'%s' " NO_REPORT ": it has no %s", path,
		          has_scenarios ? "valid \"format_version\"" : "list of \"scenarios\"");
	else
		return true;
	return false;
}

static bool has_known_result(const json_t *object)
{
	bool is_known = false;
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		is_known |= stored_result_is(object, verdict);
	return is_known;
}

/* Tandem 0.1.0 stored none for the whole run. */
static enum verdict result_of_run(const json_t *scenarios)
{
	static const enum verdict gravest_first[] = { VERDICT_RUNNING, VERDICT_FAILED, VERDICT_INTERRUPTED,
		                                      VERDICT_NOT_RUN, VERDICT_PASSED };
	for (const enum verdict *verdict = gravest_first; verdict < gravest_first + ARRAY_SIZE(gravest_first);
	     verdict++) {
		for (size_t i = 0; i < json_array_size(scenarios); i++) {
			if (stored_result_is(json_array_get(scenarios, i), *verdict))
				return *verdict == VERDICT_NOT_RUN ? VERDICT_INTERRUPTED : *verdict;
		}
	}
	return VERDICT_FAILED; /* nothing ran */
}

static bool index_scenarios(const char *path, json_t *report)
{
	json_t *list = json_object_get(report, "scenarios"), *by_name = json_object();
	for (size_t i = 0; i < json_array_size(list); i++) {
		json_t *scenario = json_array_get(list, i);
		const char *name = json_string_value(json_object_get(scenario, "name"));
		if (!name || json_object_get(by_name, name) || !has_known_result(scenario)) {
			cli_error("'%s' is damaged: scenario %zu lacks a name of its own or a known result", path,
			          i + 1);
			json_decref(by_name);
			return false;
		}
		json_object_set(by_name, name, scenario);
	}
	if (!json_object_get(report, "result"))
		json_object_set_new(report, "result", json_string(verdict_names[result_of_run(list)]));
	json_object_set_new(report, "scenarios", by_name);
	return true;
}

json_t *stored_report_load(const char *path)
{
	json_t *report = load_json(path);
	if (report && has_known_format(path, report) && index_scenarios(path, report))
		return report;
	json_decref(report);
	return NULL;
}
