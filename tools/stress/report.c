#include "tools/stress/report.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli/cli.h"
#include "tools/stress/junit.h"
#include "util/blob.h"
#include "util/config.h"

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
	return json_pack("{so so so so}", "during", cli_json_text(failure->during), "expected",
	                 cli_json_text(failure->expected), "seen", cli_json_text(failure->seen), "repeat",
	                 cli_json_text(run_repeat_command(run, result, command)));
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
	json_t *report = json_pack(
	        "{si ss so sf sb ss so* so? so}", "format_version", REPORT_FORMAT_VERSION, "tandem_version",
	        TANDEM_VERSION, "seed", json_sprintf("%" PRIu64, run->seed), "duration_seconds",
	        seconds_from_ns(run->duration_ns), "destructive", run->destructive, "result",
	        verdict_names[run->verdict], "reason", cli_json_text(run->reason), "machine",
	        run->subject->found ? json_loads(run->subject->text, 0, NULL) : json_object(), "scenarios", results);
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

static bool says_running(const json_t *object)
{
	const char *result = json_string_value(json_object_get(object, "result"));
	return result && !strcmp(result, verdict_names[VERDICT_RUNNING]);
}

/* Not every report of version 1 has a result for the whole run. */
static bool report_is_unfinished(const char *text)
{
	json_t *report = json_loads(text, 0, NULL);
	const json_t *results = json_object_get(report, "scenarios");
	bool is_unfinished = says_running(report);
	for (size_t i = 0; i < json_array_size(results); i++)
		is_unfinished |= says_running(json_array_get(results, i));
	json_decref(report);
	return is_unfinished;
}

/* Under the first free name PATH.1, PATH.2 and so on. Returns 0 or a negative errno. */
static int keep_copy(const char *path, mode_t mode, struct blob content)
{
	char copy[PATH_MAX];
	int fd = -1;
	for (unsigned number = 1; fd < 0; number++) {
		if (snprintf(copy, sizeof(copy), "%s.%u", path, number) >= (int)sizeof(copy))
			return -ENAMETOOLONG;
		fd = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & ACCESSPERMS);
		if (fd < 0 && errno != EEXIST)
			return -errno;
	}
	int error = blob_write_fd(fd, content);
	if (!error && fsync(fd))
		error = -errno;
	close(fd);
	if (error)
		unlink(copy);
	else
		cli_error("'%s' is the record of a run that never ended, so it is kept as '%s'", path, copy);
	return error;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_open_as(const struct stat *file, int fd)
{
	struct stat status;
	return !fstat(fd, &status) && is_same_file(file, &status);
}

static bool check_saved(const char *path, int error)
{
	if (error)
		cli_error("cannot write '%s': %s", path, strerror(-error));
	return !error;
}

static bool prepare(const char **path)
{
	struct stat status;
	if (!*path)
		return true;
	if (stat(*path, &status))
		return !path_is_stream(*path) || check_saved(*path, -ENOENT);
	/* Replacing the file that our output goes to would lose that output. */
	if (is_open_as(&status, STDOUT_FILENO))
		*path = "/proc/self/fd/1";
	else if (is_open_as(&status, STDERR_FILENO))
		*path = "/proc/self/fd/2";
	/* Writing nothing shows that a stream can be written, but would end the input of a named pipe's reader. */
	if (path_is_stream(*path))
		return S_ISFIFO(status.st_mode) || check_saved(*path, blob_replace_file(*path, (struct blob){ "", 0 }));

	struct blob old;
	int error = blob_read_file(*path, &old);
	if (error)
		return check_saved(*path, error);
	if (report_is_unfinished(old.data) || junit_is_unfinished(old.data))
		error = keep_copy(*path, status.st_mode, old);
	free(old.data);
	return check_saved(*path, error);
}

/* A file that has failed is given up, and so is a stream that has had its text. */
static bool save(const struct run *run, const char **path, char *(*make_text)(const struct run *run))
{
	bool is_stream = *path && path_is_stream(*path);
	if (!*path || (is_stream && run->verdict == VERDICT_RUNNING))
		return true;
	char *text = make_text(run);
	bool saved = check_saved(*path, text ? blob_replace_file(*path, (struct blob){ text, strlen(text) }) : -ENOMEM);
	free(text);
	if (!saved || is_stream)
		*path = NULL;
	return saved;
}

bool report_save(struct run *run)
{
	bool saved = save(run, &run->report_path, report_text);
	return save(run, &run->junit_path, junit_text) && saved;
}

bool report_open(struct run *run)
{
	bool has_report = prepare(&run->report_path), has_junit = prepare(&run->junit_path);
	if (!has_report)
		run->report_path = NULL;
	if (!has_junit)
		run->junit_path = NULL;
	if (!has_report || !has_junit || !report_save(run))
		return false;
	struct stat report, junit;
	if (!run->report_path || !run->junit_path || path_is_stream(run->junit_path) ||
	    stat(run->report_path, &report) || stat(run->junit_path, &junit) || !is_same_file(&report, &junit))
		return true;
	cli_error("--report and --junit name the same file");
	return false;
}
