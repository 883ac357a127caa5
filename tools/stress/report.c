#include "tools/stress/report.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>

#include "tools/cli/cli.h"
#include "tools/stress/junit.h"
#include "tools/stress/repeat.h"
#include "tools/supervisor/report_file.h"
#include "util/config.h"

/* NULL for round 0, which is none. */
static json_t *round_json(uint64_t round)
{
	return round ? json_integer((json_int_t)round) : NULL;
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

static json_t *repeatable_failure_json(const struct run *run, const struct result *result)
{
	struct repeat repeat = repeat_commands(run, result);
	json_t *failure = failure_json(&result->failure);
	json_object_update_new(failure, json_pack("{so* ss ss*}", "round", round_json(result->failed_round), "repeat",
	                                          repeat.all_rounds, "alone", *repeat.alone ? repeat.alone : NULL));
	return failure;
}

static json_t *result_json(const struct run *run, const struct result *result)
{
	json_t *footprint = footprint_is_conclusive(&result->footprint) ? footprint_json(&result->footprint) : NULL;
	json_t *failure = result->verdict == VERDICT_FAILED ? repeatable_failure_json(run, result) : NULL;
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
	json_t *duration = run->duration_ns == NO_DEADLINE ? NULL : json_real(seconds_from_ns(run->duration_ns));
	json_t *report =
	        json_pack("{si ss ss so so? so so? sb sb ss so* sO? so? so}", "format_version", REPORT_FORMAT_VERSION,
	                  "tandem_version", TANDEM_VERSION, "start_time", run->start_time, "seed",
	                  json_sprintf("%" PRIu64, run->seed), "duration_seconds", duration, "first_round",
	                  round_json(run->first_round), "last_round", round_json(run->last_round), "destructive",
	                  run->destructive, "fail_fast", run->fail_fast, "result", verdict_names[run->verdict],
	                  "reason", cli_json_text(run->reason), "virtual_apu", run->virtual_apu, "machine",
	                  subject_machine(run->subject), "scenarios", results);
	return report_file_text(report);
}

void report_print(const struct run *run)
{
	char *text = report_text(run);
	if (text)
		fputs(text, stdout);
	free(text);
}

static bool save(const struct run *run, const char **path, char *text)
{
	bool saved = report_file_save(path, text, run->verdict != VERDICT_RUNNING);
	free(text);
	return saved;
}

bool report_save(struct run *run)
{
	bool saved = save(run, &run->report_path, report_text(run));
	return save(run, &run->junit_path, junit_text(run)) && saved;
}

bool report_open(struct run *run)
{
	bool has_report = report_file_open(&run->report_path), has_junit = report_file_open(&run->junit_path);
	if (!has_report || !has_junit || !report_save(run))
		return false;
	if (!report_files_collide(run->report_path, run->junit_path))
		return true;
	cli_error("--report and --junit name the same file");
	return false;
}
