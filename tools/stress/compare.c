#include "tools/stress/compare.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "tools/cli/cli.h"
#include "tools/stress/stored_report.h"
#include "tools/supervisor/report_file.h"

#define EXIT_UNREADABLE 2 /* as for diff */
#define NAME_COLUMNS 16
#define LABEL_COLUMNS 9
#define KEY_BYTES 256

/* Rounds differ in size, and the first includes the compiler, so only a large change in a long run means anything. */
#define NOTABLE_SPEED_RATIO 2.0
#define FEWEST_TIMED_SECONDS 2.0
#define FEWEST_TIMED_ROUNDS 20

static const char usage[] =
        "Usage: tandem stress compare OLD NEW\n"
        "\n"
        "Shows what changed between two reports of --report or --json: the versions and settings, each scenario's\n"
        "result, and large changes of its speed or footprint.\n"
        "\n"
        "The exit status is 1 if something fails in NEW that did not in OLD, 2 if a report cannot be read, and else "
        "0.\n";

struct tally {
	size_t newly_failing, still_failing, fixed, otherwise_changed, unchanged;
};

/* A file's text must not steer the terminal, or pose as a further line. A column also gets a space after it. */
static void print_text(const char *text, int columns)
{
	int used = 0;
	for (; *text; text++)
		used += printf(iscntrl((unsigned char)*text) ? "\\x%02x" : "%c", (unsigned char)*text);
	if (columns)
		printf("%*s ", MAX(columns - used, 0), "");
}

static void print_value(const json_t *value)
{
	if (!value)
		fputs("(not recorded)", stdout);
	else if (json_is_null(value))
		fputs("none", stdout);
	else if (json_is_string(value))
		print_text(json_string_value(value), 0);
	else if (json_is_number(value))
		printf("%.16g", json_number_value(value));
	else
		json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
}

/* An object with the keys of both, in their order. */
static json_t *keys_of_both(json_t *old, json_t *new)
{
	json_t *keys = json_object();
	json_object_update(keys, new);
	json_object_update(keys, old);
	return keys;
}

/* Prints each value that differs, under a path such as "machine.agents.0.name". Returns whether there was one. */
static bool compare_values(const char *path, json_t *old, json_t *new)
{
	if (json_equal(old, new))
		return false;
	char inner[KEY_BYTES];
	if (json_is_object(old) && json_is_object(new)) {
		json_t *keys = keys_of_both(old, new), *either;
		const char *key;
		json_object_foreach (keys, key, either) {
			snprintf(inner, sizeof(inner), "%s%s%s", path, *path ? "." : "", key);
			compare_values(inner, json_object_get(old, key), json_object_get(new, key));
		}
		json_decref(keys);
	} else if (json_is_object(json_array_get(old, 0)) && json_is_array(new)) {
		for (size_t i = 0; i < MAX(json_array_size(old), json_array_size(new)); i++) {
			snprintf(inner, sizeof(inner), "%s.%zu", path, i);
			compare_values(inner, json_array_get(old, i), json_array_get(new, i));
		}
	} else {
		print_text(path, 0);
		fputs(": ", stdout);
		print_value(old);
		fputs(" -> ", stdout);
		print_value(new);
		putchar('\n');
	}
	return true;
}

/* Leaves in the report only what it says of the whole run. */
static json_t *take_scenarios(json_t *report)
{
	json_t *scenarios = json_incref(json_object_get(report, "scenarios"));
	json_object_del(report, "scenarios");
	return scenarios;
}

static double number_at(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

/* A scenario that is still running in a stored report has taken the run or the machine down. */
static bool fails(const json_t *object)
{
	return stored_result_is(object, VERDICT_FAILED) || stored_result_is(object, VERDICT_RUNNING);
}

static const char *result_text(const json_t *scenario)
{
	if (stored_result_is(scenario, VERDICT_RUNNING))
		return "running (it never ended)";
	return scenario ? json_string_value(json_object_get(scenario, "result")) : "absent";
}

static void print_detail(const char *label, const json_t *value)
{
	char text[KEY_BYTES];
	snprintf(text, sizeof(text), "%s:", label);
	fputs("    ", stdout);
	print_text(text, LABEL_COLUMNS);
	print_value(value);
	putchar('\n');
}

static void print_details(const char *side, const json_t *scenario)
{
	const json_t *reason = json_object_get(scenario, "reason");
	if (reason)
		print_detail(side, reason);
	if (!fails(scenario))
		return;
	double rounds = number_at(scenario, "rounds");
	printf("  %s, after %.0f round%s and %.1f s%s\n", side, rounds, rounds == 1 ? "" : "s",
	       number_at(scenario, "seconds"), json_object_get(scenario, "failure") ? ":" : " or more");
	const char *key;
	json_t *value;
	json_object_foreach (json_object_get(scenario, "failure"), key, value)
		print_detail(key, value);
}

/* In rounds a second, or 0 if the run was too short to tell. */
static double speed_of(const json_t *scenario)
{
	double rounds = number_at(scenario, "rounds"), seconds = number_at(scenario, "seconds");
	return rounds >= FEWEST_TIMED_ROUNDS && seconds >= FEWEST_TIMED_SECONDS ? rounds / seconds : 0;
}

/* Once it has settled, or 0 if the run was too short to tell. */
static double footprint_of(const json_t *scenario, const struct resource_kind *kind)
{
	return number_at(json_object_get(json_object_get(scenario, "footprint"), kind->key), "late_lowest");
}

/* Returns whether any changed by more than noise. */
static bool compare_figures(const char *name, const json_t *old, const json_t *new)
{
	double before = speed_of(old), after = speed_of(new);
	bool changed = MIN(before, after) > 0 && MAX(before, after) >= NOTABLE_SPEED_RATIO * MIN(before, after);
	if (changed) {
		print_text(name, NAME_COLUMNS);
		printf("%.1f -> %.1f rounds a second\n", before, after);
	}
	for (const struct resource_kind *kind = resource_kinds; kind < resource_kinds + RESOURCE_COUNT; kind++) {
		before = footprint_of(old, kind);
		after = footprint_of(new, kind);
		if (MIN(before, after) > 0 && MAX(before, after) > MIN(before, after) + (double)kind->slack) {
			changed = true;
			print_text(name, NAME_COLUMNS);
			printf("%.0f -> %.0f %s\n", before, after, kind->unit);
		}
	}
	return changed;
}

/* Either may be NULL. */
static void compare_scenario(const char *name, const json_t *old, const json_t *new, struct tally *tally)
{
	if (!fails(new) && !strcmp(result_text(old), result_text(new))) {
		if (compare_figures(name, old, new))
			tally->otherwise_changed++;
		else
			tally->unchanged++;
		return;
	}
	print_text(name, NAME_COLUMNS);
	printf("%s -> %s\n", result_text(old), result_text(new));
	if (!json_equal(old, new))
		print_details("old", old);
	print_details("new", new);
	if (fails(new) && fails(old))
		tally->still_failing++;
	else if (fails(new))
		tally->newly_failing++;
	else if (fails(old) && stored_result_is(new, VERDICT_PASSED))
		tally->fixed++;
	else
		tally->otherwise_changed++;
}

static int compare_reports(json_t *old_report, json_t *new_report)
{
	json_t *old = take_scenarios(old_report), *new = take_scenarios(new_report);
	if (compare_values("", old_report, new_report))
		putchar('\n');
	json_t *names = keys_of_both(old, new), *either;
	const char *name;
	struct tally tally = { 0 };
	json_object_foreach (names, name, either)
		compare_scenario(name, json_object_get(old, name), json_object_get(new, name), &tally);
	printf("%s%zu newly failing, %zu still failing, %zu fixed, %zu otherwise changed, %zu unchanged\n",
	       tally.unchanged < json_object_size(names) ? "\n" : "", tally.newly_failing, tally.still_failing,
	       tally.fixed, tally.otherwise_changed, tally.unchanged);
	json_decref(names);
	json_decref(new);
	json_decref(old);
	/* A run can also fail with no scenario to blame, as when the device is gone. */
	return tally.newly_failing || (fails(new_report) && !fails(old_report)) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_stress_compare(int argc, char **argv)
{
	static const struct option options[] = { { "help", no_argument, NULL, 'h' }, { 0 } };
	cli_set_command("stress compare");
	int option = cli_next_option(argc, argv, "h", options);
	if (option == 'h') {
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	}
	if (option != -1)
		return EXIT_USAGE;
	if (argc - optind != 2)
		return cli_usage_error("give two reports, the old one and the new one");

	json_t *old = stored_report_load(argv[optind]);
	json_t *new = stored_report_load(argv[optind + 1]);
	int status = old && new ? compare_reports(old, new) : EXIT_UNREADABLE;
	json_decref(old);
	json_decref(new);
	return status;
}
