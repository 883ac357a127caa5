#include "tools/supervisor/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/cli/cli.h"
#include "util/blob.h"
#include "util/text.h"

#define JUNIT_UNFINISHED "<property name=\"result\" value=\"running\"/>"

json_t *failure_json(const struct failure *failure)
{
	return json_pack("{so so so}", "during", cli_json_text(failure->during), "expected",
	                 cli_json_text(failure->expected), "seen", cli_json_text(failure->seen));
}

char *report_file_text(json_t *report)
{
	char *json = json_dumps(report, CLI_JSON_STYLE), *text;
	if (!json || asprintf(&text, "%s\n", json) < 0)
		text = NULL;
	free(json);
	json_decref(report);
	return text;
}

json_t *report_file_parse(const char *text, size_t bytes, json_error_t *error)
{
	size_t start = text_mark_bytes(text);
	return json_loadb(text + start, bytes - start, JSON_DECODE_INT_AS_REAL, error);
}

bool stored_result_is(const json_t *object, enum verdict verdict)
{
	const char *result = json_string_value(json_object_get(object, "result"));
	return result && !strcmp(result, verdict_names[verdict]);
}

/* Not every stress report of version 1 has a result for the whole run. */
static bool json_is_unfinished(struct blob file)
{
	json_t *report = report_file_parse(file.data, file.size, NULL);
	const json_t *results = json_object_get(report, "scenarios");
	bool is_unfinished = stored_result_is(report, VERDICT_RUNNING);
	for (size_t i = 0; i < json_array_size(results); i++)
		is_unfinished |= stored_result_is(json_array_get(results, i), VERDICT_RUNNING);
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
	if (json_is_unfinished(old) || strstr(old.data, JUNIT_UNFINISHED))
		error = keep_copy(*path, status.st_mode, old);
	free(old.data);
	return check_saved(*path, error);
}

bool report_file_open(const char **path)
{
	bool is_open = prepare(path);
	if (!is_open)
		*path = NULL;
	return is_open;
}

bool report_file_save(const char **path, char *text, bool is_final)
{
	bool is_stream = *path && path_is_stream(*path);
	if (!*path || (is_stream && !is_final))
		return true;
	bool saved = check_saved(*path, text ? blob_replace_file(*path, (struct blob){ text, strlen(text) }) : -ENOMEM);
	if (!saved || is_stream)
		*path = NULL;
	return saved;
}

bool report_files_collide(const char *first, const char *second)
{
	struct stat a, b;
	return first && second && !path_is_stream(second) && !stat(first, &a) && !stat(second, &b) &&
	       is_same_file(&a, &b);
}
